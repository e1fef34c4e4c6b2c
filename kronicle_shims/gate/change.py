"""A change as a reader is told of it, and the comparison of two texts that gives changes. No I/O."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from kronicle_shims.hashing import seal
from kronicle_shims.secrets.masking import mask
from kronicle_shims.text import view as views
from kronicle_shims.text.align import Edit
from kronicle_shims.text.blocks import Block, is_respaced, source, split
from kronicle_shims.text.diff import likely_typo, word_diff
from kronicle_shims.text.view import View

MOST_LISTED = 500  # Changes in one JSON answer.


class What(StrEnum):
    CHANGED = "changed"
    MOVED = "moved"
    REORDERED = "reordered"
    REMOVED = "removed"
    ADDED = "added"
    MISSING = "missing"
    UNREAD = "unread"
    DERIVED = "derived"


# In JSON a change has kronicle-lite's words: (kind, change).
_JSON_WORDS = {
    What.CHANGED: ("supersession", "superseded"),
    What.MOVED: ("supersession", "moved"),
    What.REORDERED: ("supersession", "moved"),
    What.REMOVED: ("tombstone", "tombstoned"),
    What.ADDED: ("added", "added"),
    What.MISSING: ("tombstone", "missing"),
    What.UNREAD: ("added", "added"),
    What.DERIVED: ("derived", "superseded"),
}


class Origin(NamedTuple):
    """Which document a change is in, and whose read it concerns. `note` explains `cause` to a person."""

    cause: str
    slug: str
    path: str = ""  # Empty for a stored document.
    actor_id: str = ""
    note: str = ""
    is_instruction: bool = False
    title: str = ""  # For a command's output, the name that it is known by.


class Change(NamedTuple):
    origin: Origin
    what: What
    heading_path: tuple[str, ...]
    old_text: str | None
    new_text: str | None
    old_heading_path: tuple[str, ...] | None = None

    @property
    def is_removal(self) -> bool:
        return self.what in (What.REMOVED, What.MISSING)

    @property
    def key(self) -> tuple[object, ...]:
        """The same for every reader who is behind on this change."""
        return self.origin.slug, self.what.value, self.heading_path, self.old_text, self.new_text

    @property
    def digest(self) -> str:
        return seal(self.key)

    def diff(self, limit: int) -> str:
        return word_diff(mask(self.old_text or ""), mask(self.new_text or ""), limit)

    def as_json(self) -> dict[str, object]:
        origin = self.origin
        kind, change = _JSON_WORDS[self.what]
        old, new = (text and mask(text) for text in (self.old_text, self.new_text))
        fields: dict[str, object] = {
            "kind": "instruction" if origin.is_instruction else kind,
            "change": change,
            "severity": "safety" if self.is_removal else "behavioral",
            "doc_slug": origin.slug,
            "path": origin.path or None,
            "heading_path": [mask(heading) for heading in self.heading_path],
            "old_text": old,
            "new_text": new,
            "diff": self.diff(2000),
            "actor_id": origin.actor_id,
            "cause": origin.cause,
            "note": mask(origin.note) or None,
        }
        if self.old_heading_path is not None:
            fields["old_heading_path"] = [mask(heading) for heading in self.old_heading_path]
        if self.what is What.CHANGED and old and new and likely_typo(old, new):
            fields["hint"] = "likely_typo"
        return fields


class Comparison(NamedTuple):
    """What a reader knows, beside a text and the blocks that it is cut into."""

    view: View
    text: str
    markdown: bool
    blocks: list[Block]

    def changes(self, origin: Origin) -> tuple[Change, ...]:
        return tuple(
            self._change(origin, edit) for edit in views.changes(self.view, self.blocks, self.markdown)
        )

    def _change(self, origin: Origin, edit: Edit) -> Change:
        old = None if edit.old is None else self.view.blocks[edit.old]
        new = None if edit.new is None else self.blocks[edit.new]
        path = next(block.path for block in (new, old) if block)
        change = Change(
            origin, What(edit.change), path, old.content if old else None, new.content if new else None
        )
        if old and new and old.level != new.level:  # A heading's bare text would hide that.
            change = change._replace(old_text=source(old), new_text=source(new))
        if old and new and is_respaced(old, new) and old.content == new.content:
            change = change._replace(old_text=_spaced(old), new_text=_spaced(new))
        if old and new and old.path != new.path and (change.what is What.MOVED or new.kind != "heading"):
            change = change._replace(old_heading_path=old.path)
        return change


def compare(view: View, text: str, markdown: bool) -> Comparison:
    return Comparison(view, text, markdown, split(text, markdown))


def distinct(of_each_read: Iterable[Sequence[Change]]) -> list[Change]:
    """Removals first. What several readers are behind on alike is listed once."""
    listed: list[Change] = []
    known: set[tuple[object, ...]] = set()
    for changes in of_each_read:
        listed += [change for change in changes if change.key not in known]
        known.update(change.key for change in changes)
    return sorted(listed, key=lambda change: not change.is_removal)


def _spaced(block: Block) -> str:
    return f"\n{block.content}" if block.is_loose else block.content
