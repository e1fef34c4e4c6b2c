"""Every kind of source whose truth is a command's output."""

from typing import Protocol

from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.outputs import defined, targets
from kronicle_shims.ledger.outputs.source import NoOutput, OutputSource


class Kind(Protocol):
    """A module of this folder. Both functions may raise NoOutput."""

    def of_document(self, data_dir: str, document: Document) -> OutputSource: ...

    def named(self, data_dir: str, name: str, cwd: str) -> OutputSource | None: ...


KINDS: dict[str, Kind] = {
    defined.KIND: defined,
    targets.KIND: targets,
}


def of_document(data_dir: str, document: Document) -> OutputSource:
    """Raises NoOutput."""
    kind = KINDS.get(document.source_kind)
    if kind is None:
        raise NoOutput("this release does not know its kind of source. Upgrade kronicle")
    return kind.of_document(data_dir, document)


def named(data_dir: str, name: str, cwd: str) -> OutputSource | None:
    """Raises NoOutput."""
    return next(filter(None, (kind.named(data_dir, name, cwd) for kind in KINDS.values())), None)
