"""Which of a file's upstream edits are news to a reader."""

from collections.abc import Sequence

from kronicle_shims.gate.causes.upstream.copies import Copy
from kronicle_shims.gate.change import Comparison
from kronicle_shims.ledger.readers.reads import Reliance
from kronicle_shims.ledger.readers.record_read import view_of_read
from kronicle_shims.text import view as views
from kronicle_shims.text.align import align
from kronicle_shims.text.blocks import Block, split
from kronicle_shims.text.view import View


def behind(copy: Copy, base_text: str, text: str, shown: list[Reliance]) -> Comparison:
    """Starts from the upstream text that the reader was last shown, or else from the merge base.

    An edit that the reader's own copy already has, such as one that it pushed itself, is no news.
    """
    if copy.reliance:
        own, markdown = view_of_read(copy.reliance), copy.reliance.document.is_markdown
    else:
        assert copy.unread
        own, markdown = views.whole_view(copy.unread.blocks), copy.unread.markdown
    base, current = split(base_text, markdown), split(text, markdown)
    last = max(shown, key=lambda item: item.read.read_id, default=None)
    if last and copy.is_covered_by(last.read):
        start = view_of_read(last)
    else:
        start = _as_far_as_known(own, base, markdown)
        start = _with_own_edits(start, view_of_read(last), current, markdown) if last else start
    since = base if last and copy.was_read_before(last.read) else None
    return Comparison(_with_own_edits(start, own, current, markdown, since), text, markdown, current)


def since_base(own: View, base: list[Block], current: list[Block], markdown: bool) -> View:
    """A view from which `current` differs by its edits since `base`, but for those that `own` has too."""
    return _with_own_edits(_as_far_as_known(own, base, markdown), own, current, markdown)


def _as_far_as_known(own: View, base: list[Block], markdown: bool) -> View:
    seen = [own.whole] * len(base)
    for edit in align(own.blocks, base, markdown):
        if edit.old is not None and edit.new is not None:
            seen[edit.new] = own.seen[edit.old]
    return views.View(base, seen, own.whole)


def _with_own_edits(
    start: View, own: View, current: list[Block], markdown: bool, since: list[Block] | None = None
) -> View:
    """With `since`, only what `own` has changed in those blocks counts: the rest has been overtaken."""
    if since is None and own.whole and not views.changes(own, current, markdown):
        return own
    has = {_identity(block) for block, seen in zip(own.blocks, own.seen, strict=True) if seen}
    has -= set(map(_identity, since or ()))
    edits = views.changes(start, current, markdown)
    removed = [edit.old for edit in edits if edit.old is not None and edit.new is None]
    dropped = {
        index
        for index in removed
        if not _has_any_form(own.blocks, start.blocks[index])
        and (since is None or _has_any_form(since, start.blocks[index]))
    }
    known = {
        edit.new
        for edit in edits
        if edit.new is not None and edit.change != "reordered" and _identity(current[edit.new]) in has
    }
    kept = [index for index in range(len(start.blocks)) if index not in dropped]
    without = views.View([start.blocks[i] for i in kept], [start.seen[i] for i in kept], start.whole)
    return views.learn(without, current, known, markdown)


def _has_any_form(blocks: Sequence[Block], block: Block) -> bool:
    words = block.content.split()
    return any(other.content.split() == words for other in blocks if other.kind == block.kind)


def _identity(block: Block) -> tuple[object, ...]:
    return block.kind, block.level, block.path, block.content
