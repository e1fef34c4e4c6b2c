"""What every source of outputs offers, and an output as the ledger holds it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from kronicle_shims.errors import KronicleError
from kronicle_shims.ledger import documents, versions
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.readers import reads
from kronicle_shims.store.base import Store

AUTHOR = "command"  # The actor of each version, since nobody knows who changed what a command prints.


class NoOutput(KronicleError):
    """The message is a clause that says why. It never quotes the command, or its stderr."""

    code = "invalid_source"


class OutputSource(Protocol):
    @property
    def slug(self) -> str: ...

    @property
    def title(self) -> str: ...

    @property
    def details(self) -> dict[str, Any]:
        """For the chain. Its `source` has the `kind`, and all that the kind needs to find this source again."""

    @property
    def commands(self) -> Sequence[str]:
        """Phrases for the commands that it may gate. None stand for all."""

    @property
    def max_age(self) -> int | None:
        """How many milliseconds an output is good for. None if `state` alone decides."""

    def state(self, key: bytes) -> str:
        """A digest of what its output rests on here, read through `inputs`. Another state needs a new run."""

    def run(self, timeout: float) -> str:
        """Raises NoOutput."""

    def gates(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], changed: Sequence[str]) -> bool:
        """For a command that `commands` name. `changed` are the lines that the caller has not read, if known."""


class Output(NamedTuple):
    """`text` has its secrets redacted."""

    source: OutputSource
    text: str

    def chain(self, store: Store) -> Document:
        """Makes the ledger hold this text. To a release that knows no such truth, it is a stored document."""
        source = self.source
        details = {**source.details, "truth": documents.FROM_COMMAND}
        # A check compares a read with the last output, not with the chain.
        with store.affecting():
            previous = documents.by_slug(store, source.slug)
            version = versions.Version(source.slug, source.title, self.text, details)
            document = versions.commit(store, previous, version, AUTHOR)
            if previous and previous.project != document.project:
                reads.rescope(store, document)
            return document
