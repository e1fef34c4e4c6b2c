"""What the three kinds of purge have in common."""

import os
from collections.abc import Callable, Collection, Sequence
from typing import Any

from kronicle_shims.hashing import fingerprint
from kronicle_shims.ledger.events import Event
from kronicle_shims.ledger.purge import record
from kronicle_shims.store.base import Store
from kronicle_shims.text import viewcode
from kronicle_shims.text.blocks import Block

Fields = dict[str, Any]


class Cleaner:
    """Says what becomes of each event and read of one store. It writes nothing, and computes no hash again.

    A cleaned version has as many blocks as before, unless `view` says otherwise: reads name them by place.
    """

    kind = ""
    text = ""  # The one text that must go wherever it stands, if there is one.
    spares_live_reads = False

    def __init__(self) -> None:
        self.key = os.urandom(32)  # It is never stored, so a marker says nothing of its text.
        self.compared_with_files: set[int] = set()  # Puts that keep the hash of their source file.

    def is_in(self, text: str) -> bool:
        """Whether the text of a purged document's file or output would bring back what is purged."""
        return bool(text.strip()) and not record.has_only_markers(text)

    def look_at(self, stores: Sequence[Store]) -> None:
        """Comes first, in the transactions in which the stores are cleaned."""

    def prepare(self, store: Store) -> None:
        """Comes before each store's events."""

    def event(self, event: Event) -> Fields:
        """Called for each in order. `event.fields` is not changed."""
        raise NotImplementedError

    def block(self, doc_id: str, block: Block) -> Block:
        """For a block that a read holds apart from its version."""
        raise NotImplementedError

    def view(self, doc_id: str, seq: int, code: str) -> str:
        return viewcode.with_own_blocks(code, lambda block: self.block(doc_id, block))

    def value(self, value: Any, name: str = "") -> Any:
        """For any other JSON value, which stands under that name."""
        return value

    def marker(self, text: str) -> str:
        if not text or record.MARKER.fullmatch(text):
            return text
        return f"{record.MARKER_START}{fingerprint(text.encode(errors='surrogatepass'), self.key)[:12]}]"


def mapped(value: Any, change: Callable[[str, str], str], spared: Collection[str], name: str = "") -> Any:
    """A copy of a JSON value. `change` gets each string, and the name of its field unless that is `spared`."""
    if name in spared:
        return value
    if isinstance(value, str):
        return change(value, name)
    if isinstance(value, list):
        return [mapped(item, change, spared, name) for item in value]
    if isinstance(value, dict):
        return {key: mapped(item, change, spared, key) for key, item in value.items()}
    return value


def block_of(payload: Fields) -> Block:
    return Block(payload["kind"], payload["level"], tuple(payload["heading_path"]), payload["content"])


def with_block(payload: Fields, block: Block) -> Fields:
    return {**payload, "content": block.content, "heading_path": list(block.path)}


def reworded(block: Block, path: list[str], content: str) -> Block:
    return Block(block.kind, block.level, tuple(path), content, is_loose=block.is_loose)
