"""Errors that a user can act on. The message is one line, with the cause and the fix."""

# A hook that finds these words in the output of `kronicle read` knows that a sandbox stopped it.
NOT_RECORDED = "cannot record this read"


def how_to_install(extra: str = "") -> str:
    """Never by name: no package index has kronicle, so a name could fetch a stranger's package."""
    source = f'".[{extra}]"' if extra else "."
    return f"go to an up-to-date clone of the kronicle source, and run `pipx install --force {source}` there"


class KronicleError(Exception):
    """Bad usage or failed I/O. `code` is the stable name that JSON and MCP clients see."""

    exit_code = 2
    code = "invalid_params"

    def __init__(self, message: str, *, code: str | None = None, **details: object) -> None:
        super().__init__(message)
        self.code = code or self.code
        self.details = details


class Refused(KronicleError):
    """A check failed, or a write was turned down."""

    exit_code = 1
    code = "refused"


class PolicyError(Refused):
    code = "invalid_policy"


class StoreDamaged(Refused):
    code = "store_damaged"


class StoreTooNew(KronicleError):
    code = "store_too_new"


class StoreMissing(KronicleError):
    code = "store_missing"


class StoreGone(StoreMissing):
    """There was a store here, so its absence is a fault."""

    code = "store_gone"


class StoreReadOnly(KronicleError):
    code = "store_read_only"


class StoreBusy(KronicleError):
    """The store stayed locked, or its server did not answer. Trying again may work."""

    code = "store_busy"
