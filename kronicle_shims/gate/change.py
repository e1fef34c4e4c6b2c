"""What pending consists of: a view of a document, beside what the document says now. No I/O."""

from __future__ import annotations

from kronicle_shims.front.secrets.masking import mask
from kronicle_shims.gate.policy import is_instruction_file
from kronicle_shims.text import view as views
from kronicle_shims.text.blocks import is_respaced, split
from kronicle_shims.text.blocks import source as written
from kronicle_shims.text.diff import likely_typo, word_diff

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from kronicle_shims.gate.readers import Reader
    from kronicle_shims.ledger.documents import Document
    from kronicle_shims.ledger.reads import Reliance
    from kronicle_shims.ledger.sources import Source
    from kronicle_shims.text.align import Edit
    from kronicle_shims.text.blocks import Block
    from kronicle_shims.text.view import View

CHANGED = "changed"
GONE = "gone"  # Deleted, moved away or unreadable.
UNREAD = "unread"  # Required, or a new instruction file.
UPSTREAM = "upstream"
DERIVED = "derived"  # The text is the same, but what it was derived from has changed.

# In JSON a change has kronicle-lite's words: (kind, change).
_JSON_WORDS = {
    "changed": ("supersession", "superseded"),
    "moved": ("supersession", "moved"),
    "reordered": ("supersession", "moved"),
    "removed": ("tombstone", "tombstoned"),
    "added": ("added", "added"),
    "missing": ("tombstone", "missing"),
    "unread": ("added", "added"),
    "derived": ("derived", "superseded"),
}


class Stale:
    """One document that one reader is behind on. `note` explains the cause to a person."""

    def __init__(self, cause: str, reader: Reader, reliance: Reliance | None, path: str, slug: str) -> None:
        self.cause, self.reader, self.reliance, self.path, self.slug = cause, reader, reliance, path, slug
        self.note = ""
        self.source: Source | None = None  # The file that `text` is from.
        self.text = ""
        self.markdown = True
        self.view = views.empty_view()
        self.current: list[Block] = []
        self.changes: list[Change] = []
        # What to remember once it has been shown: a blob's id, or sources' states.
        self.marks: list[str] = []
        # The checkout's copy, where it may be harmless only by the upstream text that this one replaces.
        self.merged: Stale | None = None

    def compare(self, view: View, text: str, markdown: bool) -> None:
        self.view, self.text, self.markdown = view, text, markdown
        self.current = split(text, markdown)
        self.changes = [self._change(edit) for edit in views.changes(view, self.current, markdown)]

    @property
    def document(self) -> Document | None:
        return self.reliance.document if self.reliance else None

    @property
    def is_shared(self) -> bool:
        return bool(self.reliance and self.reliance.store.shared)

    @property
    def is_advisory(self) -> bool:
        return bool(self.reliance and self.reliance.read.advisory)

    def _change(self, edit: Edit) -> Change:
        old = None if edit.old is None else self.view.blocks[edit.old]
        new = None if edit.new is None else self.current[edit.new]
        # A heading's bare text would hide a change of level.
        show = written if old and new and old.level != new.level else _content
        path = next(block.path for block in (new, old) if block)
        change = Change(self, edit.change, path, show(old) if old else None, show(new) if new else None)
        if old and new and is_respaced(old, new) and old.content == new.content:
            change.old_text, change.new_text = (
                f"\n{b.content}" if b.is_loose else b.content for b in (old, new)
            )
        if old and new and old.path != new.path and (edit.change == "moved" or new.kind != "heading"):
            change.old_heading_path = old.path
        return change


class Change:
    """`what` is changed, moved, reordered, removed, added, missing, unread or derived."""

    __slots__ = ("heading_path", "new_text", "old_heading_path", "old_text", "stale", "what")

    def __init__(
        self,
        stale: Stale,
        what: str,
        heading_path: tuple[str, ...],
        old_text: str | None,
        new_text: str | None,
    ) -> None:
        self.stale, self.what, self.heading_path = stale, what, heading_path
        self.old_text, self.new_text = old_text, new_text
        self.old_heading_path: tuple[str, ...] | None = None

    @property
    def is_removal(self) -> bool:
        return self.what in ("removed", "missing")

    def diff(self, limit: int) -> str:
        return word_diff(mask(self.old_text or ""), mask(self.new_text or ""), limit)

    def as_json(self) -> dict[str, object]:
        stale = self.stale
        kind, change = _JSON_WORDS[self.what]
        old, new = (text and mask(text) for text in (self.old_text, self.new_text))
        fields: dict[str, object] = {
            "kind": "instruction" if is_instruction_file(stale.path, stale.document) else kind,
            "change": change,
            "severity": "safety" if self.is_removal else "behavioral",
            "doc_slug": stale.slug,
            "path": stale.path or None,
            "heading_path": [mask(heading) for heading in self.heading_path],
            "old_text": old,
            "new_text": new,
            "diff": self.diff(2000),
            "actor_id": stale.reader.actor.actor_id,
            "cause": stale.cause,
            "note": mask(stale.note) or None,
        }
        if self.old_heading_path is not None:
            fields["old_heading_path"] = [mask(heading) for heading in self.old_heading_path]
        if self.what == "changed" and old and new and likely_typo(old, new):
            fields["hint"] = "likely_typo"
        return fields


def distinct_changes(found: Iterable[Stale]) -> list[Change]:
    """Removals first. What several readers are behind on alike is listed once."""
    first_reporter: dict[tuple[object, ...], Stale] = {}
    changes = []
    for stale in found:
        for change in stale.changes:
            key = (stale.slug, change.what, change.heading_path, change.old_text, change.new_text)
            if first_reporter.setdefault(key, stale) is stale:
                changes.append(change)
    return sorted(changes, key=lambda change: not change.is_removal)


def _content(block: Block) -> str:
    return block.content
