"""What `shim install` was told. It is kept beside the shims, and read by every check."""

from __future__ import annotations

import os

from kronicle_shims.errors import KronicleError
from kronicle_shims.files import make_folders, read, write_atomic
from kronicle_shims.front import jsonlite
from kronicle_shims.front.locations import settings_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

DEFAULT_TIMEOUT = 10.0


class Settings:
    """Each attribute is a key of the file. Keys that a later release added are kept as they are."""

    def __init__(self) -> None:
        self.mode = "deny"  # or "warn"
        self.on_timeout = "allow"  # or "deny"
        self.on_error = "allow"  # or "deny"
        self.pending_actors: list[str] = []
        self.all_readers = False
        self.world: list[str] = []  # Phrases such as "make release".
        self.local: list[str] = []  # Phrases for what is never checked.
        self.unknown = "allow"  # or "check": what becomes of a program that nothing knows.
        self.commands: list[str] = []  # Empty: the tools with rules that exist.
        self.added: list[str] = []  # Shimmed besides those.
        self.dropped: list[str] = []  # Never shimmed.
        self.windows = False
        self.git_hooks: list[str] = []  # The paths of the pre-push hooks that were installed.
        self.fetch_seconds = 0  # 0: never fetch.
        self.data_dir = ""
        self.store = ""  # The URL of a shared ledger, without its password.
        self.kronicle = ""  # The command's path, for advice to a caller that lacks it on PATH.
        self.user_folders: dict[str, str] = {}


def timeout_in(env: Mapping[str, str]) -> float:
    text = env.get("KRONICLE_SHIM_TIMEOUT", "").strip().removesuffix("s")
    try:
        seconds = float(text or DEFAULT_TIMEOUT)
    except ValueError:
        seconds = 0
    if not 0 < seconds < 86400:
        raise KronicleError(f"KRONICLE_SHIM_TIMEOUT is not a number of seconds; using {DEFAULT_TIMEOUT:g}.")
    return seconds


def load(shim_dir: str) -> Settings | None:
    """None if nothing was ever installed in `shim_dir`."""
    path = settings_file(shim_dir)
    settings = Settings()
    try:
        stored = jsonlite.loads(read(path).decode())
        if not isinstance(stored, dict):
            raise ValueError("not a JSON object")
        for key, default in vars(settings).items():
            if type(stored.get(key, default)) is not type(default):
                raise ValueError(f"`{key}` has the wrong type")
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError) as error:
        raise KronicleError(
            f"cannot read {path}: {error}. Delete it, and run `kronicle shim install` again."
        ) from None
    vars(settings).update(stored)
    return settings


def save(shim_dir: str, settings: Settings) -> None:
    path = settings_file(shim_dir)
    make_folders(os.path.dirname(path))
    write_atomic(path, jsonlite.dumps(vars(settings)).encode() + b"\n", 0o644)
