"""Catches a reader up, a page at a time: the changed sections as they are now, and nothing else."""

from collections.abc import Sequence
from typing import NamedTuple

from kronicle_shims.text.align import Edit
from kronicle_shims.text.blocks import Block, is_respaced, source
from kronicle_shims.text.hunks import excerpt, next_instalment, size
from kronicle_shims.text.view import View, absorb, changes, compare, pending_edits

# With fewer bytes left than this, a large block waits for the next page.
_LEAST_ROOM = 1000


class Page(NamedTuple):
    """`view` has learnt what `text` shows, and `remaining` changes are still pending for it."""

    text: str
    view: View
    remaining: int


class _Section:
    """A heading and the blocks before the next one, with their pending edits. No `blocks`: it is gone."""

    def __init__(self, path: tuple[str, ...], blocks: range) -> None:
        self.path = path
        self.blocks = blocks
        self.edits: list[Edit] = []


class _Sheet:
    """A page being written, and what its reader will know."""

    def __init__(self, old: Sequence[Block], current: Sequence[Block], budget: int) -> None:
        self.old = old
        self.blocks = list(current)
        self.budget = self.room = budget
        self.paragraphs: list[str] = []
        self.shown: set[int] = set()
        self.told: set[int] = set()

    def fits(self, paragraphs: list[str]) -> bool:
        return _size(paragraphs) <= self.room

    def write(self, paragraphs: list[str], edits: list[Edit]) -> None:
        self.paragraphs += paragraphs
        self.room -= _size(paragraphs)
        self.shown.update(edit.new for edit in edits if edit.new is not None)
        self.told.update(edit.old for edit in edits if edit.new is None and edit.old is not None)


def next_page(view: View, current: Sequence[Block], markdown: bool, budget: int) -> Page:
    """About `budget` bytes at most, but never nothing while something is pending."""
    alignment = compare(view, current, markdown)
    edits = pending_edits(view, alignment)
    if not edits:
        return Page("", view, 0)
    sheet = _Sheet(view.blocks, current, budget)
    for section in _changed_sections(view.blocks, current, edits):
        if not _write_whole(sheet, section) and not _write_changes(sheet, section):
            break
    learnt = absorb(view, alignment, sheet.blocks, sheet.shown, sheet.told)
    return Page("\n\n".join(sheet.paragraphs) + "\n", learnt, len(changes(learnt, current, markdown)))


def _changed_sections(old: Sequence[Block], current: Sequence[Block], edits: list[Edit]) -> list[_Section]:
    starts = [at for at, block in enumerate(current) if not at or block.kind == "heading"]
    stops = [*starts[1:], len(current)]
    sections = [_Section(current[at].path, range(at, stop)) for at, stop in zip(starts, stops, strict=False)]
    by_block = [section for section in sections for _ in section.blocks]
    by_path: dict[tuple[str, ...], _Section] = {}
    for section in sections:
        # Of two sections with one path, neither is known to be where a removed block was.
        by_path[section.path] = _Section(section.path, range(0)) if section.path in by_path else section
    changed = []
    for edit in edits:
        if edit.new is not None:
            section = by_block[edit.new]
        else:
            path = _before(old, edit).path
            section = by_path.setdefault(path, _Section(path, range(0)))
        if not section.edits:
            changed.append(section)
        section.edits.append(edit)
    return changed


def _write_whole(sheet: _Sheet, section: _Section) -> bool:
    blocks = sheet.blocks[section.blocks.start : section.blocks.stop]
    if not blocks or sum(len(block.content) for block in blocks) > sheet.room:
        return False
    notes = {edit.new: _notes(sheet, edit) for edit in section.edits if edit.new is not None}
    paragraphs = [_title(section, "as it is now")]
    for at, block in zip(section.blocks, blocks, strict=True):
        paragraphs.append("\n".join([*notes.get(at, ()), source(block)]))
    paragraphs += [_removal(sheet, edit) for edit in section.edits if edit.new is None]
    if not sheet.fits(paragraphs):
        return False
    sheet.write(paragraphs, section.edits)
    sheet.shown.update(section.blocks)
    return True


def _write_changes(sheet: _Sheet, section: _Section) -> bool:
    """False once the page is full."""
    title = [_title(section, "changes only")]
    for edit in section.edits:
        paragraphs = [*title, _removal(sheet, edit) if edit.new is None else _block(sheet, edit, edit.new)]
        if sheet.fits(paragraphs) or (edit.new is None and not sheet.paragraphs):
            sheet.write(paragraphs, [edit])
        elif (
            edit.new is None
            or (sheet.paragraphs and (_size(paragraphs) <= sheet.budget or sheet.room < _LEAST_ROOM))
            or not _write_large(sheet, title, edit, edit.new)
        ):
            return False
        title = []
    return True


def _write_large(sheet: _Sheet, title: list[str], edit: Edit, at: int) -> bool:
    """Prints what the reader does not have of a block larger than a page. False if more of it is to come."""
    block = sheet.blocks[at]
    old = "" if edit.old is None else sheet.old[edit.old].content
    notes = _notes(sheet, edit)
    if edit.change in ("moved", "reordered") or old == block.content:
        note = f"[line {block.first_line}, a long block whose text you have read: {excerpt(source(block))}]"
        sheet.write([*title, "\n".join([*notes, note])], [edit])
        return True
    instalment = next_instalment(old, block.content, block.first_line, sheet.room - _size(title + notes))
    sheet.write([*title, "\n".join([*notes, instalment.text])], [edit])
    sheet.blocks[at] = Block(block.kind, block.level, block.path, instalment.known)
    return instalment.known == block.content


def _title(section: _Section, extent: str) -> str:
    return f"[{_path(section.path)}: {extent}]"


def _path(path: tuple[str, ...]) -> str:
    return " › ".join(map(excerpt, path)) or "top level"


def _block(sheet: _Sheet, edit: Edit, at: int) -> str:
    block = sheet.blocks[at]
    return "\n".join([f"[line {block.first_line}, {edit.change}]", *_notes(sheet, edit), source(block)])


def _notes(sheet: _Sheet, edit: Edit) -> list[str]:
    """What the current text of a block cannot tell by itself: that it used to be somewhere else."""
    if edit.old is None or edit.new is None:
        return []
    old, new = sheet.old[edit.old], sheet.blocks[edit.new]
    if edit.change == "reordered":
        place = f"after: {excerpt(source(sheet.blocks[edit.new - 1]))}" if edit.new else "first"
        return [f"[now comes {place}]"]
    if is_respaced(old, new):
        return [f"[the blank line before this {'is new' if new.is_loose else 'was removed'}]"]
    return [f"[was under {_path(old.path)}]"] if old.path != new.path and old.kind != "heading" else []


def _removal(sheet: _Sheet, edit: Edit) -> str:
    return f"[removed: {excerpt(source(_before(sheet.old, edit))) or 'blank lines'}]"


def _before(old: Sequence[Block], edit: Edit) -> Block:
    assert edit.old is not None
    return old[edit.old]


def _size(paragraphs: list[str]) -> int:
    return sum(size(paragraph) + len("\n\n") for paragraph in paragraphs)
