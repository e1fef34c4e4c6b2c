"""Which of the changes that came during an actor's tool call are its own. The rest stay pending."""

import os
from collections.abc import Callable, Iterator
from functools import partial

from kronicle_shims import globs, inputs
from kronicle_shims.gate.causes import branches, changed, unread, worktree
from kronicle_shims.gate.causes.changed import NewText
from kronicle_shims.gate.change import Comparison, What, compare
from kronicle_shims.gate.findings import OwnChange, Stale
from kronicle_shims.gate.own_changes.blocks import EditedPlaces
from kronicle_shims.gate.own_changes.call import ToolCall
from kronicle_shims.gate.own_changes.words import Typed
from kronicle_shims.git import history
from kronicle_shims.git.run import GitFailed
from kronicle_shims.ledger import file_text, tracked_files
from kronicle_shims.ledger.file_text import Unreadable
from kronicle_shims.ledger.readers.record_read import view_of_read
from kronicle_shims.ledger.readers.unrecorded import EDIT
from kronicle_shims.secrets.masking import redact
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text import view as views
from kronicle_shims.text.blocks import Block


def judged(stale: Stale, call: ToolCall | None, key: bytes) -> Iterator[Stale | OwnChange]:
    """What is left of it, after each part that is the actor's own."""
    if not (call and stale.changes and stale.origin.path and stale.reader.actor.actor_id == call.actor):
        yield stale
    elif stale.changes[0].what is What.MISSING:
        yield from _of_missing(stale, call, key)
    elif stale.origin.cause == unread.NAME and _is_moved_here(stale, call):
        yield stale.excused()  # The read of its old name answers for it.
    elif isinstance(stale.remedy, NewText):
        view = _view_after(stale, stale.remedy.comparison, call, key)
        yield from [stale] if view is None else _knowing(stale, stale.remedy, view, key)
    else:
        yield stale


def _is_moved_here(stale: Stale, call: ToolCall) -> bool:
    lost = (
        item.read.path for item in stale.reader.relied if item.read.path and not inputs.exists(item.read.path)
    )
    places = filter(None, (_found_among(call.line.places_of(path) or [], path) for path in lost))
    return os.path.realpath(stale.origin.path) in map(os.path.realpath, places)


def _of_missing(stale: Stale, call: ToolCall, key: bytes) -> Iterator[Stale | OwnChange]:
    places = call.line.places_of(stale.origin.path)
    if places is None or stale.changes[0].digest in call.behind or inputs.exists(stale.origin.path):
        yield stale
        return
    told = OwnChange(stale.reliance, partial(_record_loss, stale))
    if not places:
        yield from (told, stale.excused())
        return
    try:
        source = file_text.load(_found_among(places, stale.origin.path), key)
    except Unreadable:  # Nothing would guard it any more, and the actor must hear of that.
        yield stale
        return
    if isinstance(stale.remedy, worktree.LossHere):
        known = stale.remedy.probe.reliance
        yield told
    else:
        assert stale.reliance
        known = stale.reliance
    comparison = compare(view_of_read(known), source.text, source.is_markdown)
    # As `plan.md.bak` it is cut into other blocks.
    if source.is_markdown != known.document.is_markdown and not compare(
        comparison.view, source.text, known.document.is_markdown
    ).changes(stale.origin):
        comparison = comparison._replace(view=views.whole_view(comparison.blocks))
    remedy = NewText(comparison, moved_from=stale.origin.path)
    origin = stale.origin._replace(cause=changed.NAME, path=source.path, note="")
    moved = stale._replace(
        origin=origin, changes=remedy.comparison.changes(origin), remedy=remedy, source=source
    )
    view = _view_after(moved, remedy.comparison, call, key) if moved.changes else None
    if view is None:
        view = views.learn(remedy.comparison.view, remedy.comparison.blocks, (), source.is_markdown)
    yield from _knowing(moved, remedy, view, key)


def _found_among(places: list[str], path: str) -> str:
    """Where a place is a pattern, the file must be its only match, or the only one that has kept its name."""
    for place in places:
        found = [place] if inputs.is_file(place) else globs.files_matching(place)
        named = [each for each in found if os.path.basename(path) in os.path.basename(each)]
        same = [each for each in named if os.path.basename(path) == os.path.basename(each)]
        for likely in (found, named, same):
            if len(likely) == 1:
                return likely[0]
    return ""


def _view_after(stale: Stale, comparison: Comparison, call: ToolCall, key: bytes) -> views.View | None:
    """None if the call changed nothing in this file."""
    path, line = stale.origin.path, call.line
    # An edit tool's changes are recorded exactly, but only against the very copy that it edited.
    is_edited = os.path.realpath(path) in call.edited
    is_written = line.writes(path) or (is_edited and stale.origin.cause == worktree.NAME)
    typed = Typed(redact(call.typed, key) if is_written else "")
    if is_written and (typed.holds_whole(comparison.text) or line.prints_whole(path, comparison.text)):
        return views.whole_view(comparison.blocks)
    if stale.origin.cause == unread.NAME:
        return None
    may_be_formatted = comparison.markdown and (call.may_format or is_edited) and not line.restores(path)
    edits = views.changes(comparison.view, comparison.blocks, comparison.markdown)
    earlier = [
        edit for edit, change in zip(edits, stale.changes, strict=True) if change.digest in call.behind
    ]
    if len(earlier) == len(edits) or not (is_written or may_be_formatted):
        return None
    try:
        differences = EditedPlaces(comparison, earlier, _brought_by_git(stale, line.commits, key))
    except (GitFailed, OSError):
        return None
    if is_written:
        differences.take_typed(typed, only_appended=not is_edited and line.only_appends(path))
    if may_be_formatted:
        differences.take_formatted()
    return differences.learned() if differences.own else None


def _brought_by_git(
    stale: Stale, has_committed: bool, key: bytes
) -> Callable[[Block | None, Block | None], bool]:
    """Tells whether a block's change is one that a pull, a merge or a switch has made since the read."""
    brought: set[tuple[bool, str]] = set()  # Whether a block came or went, and its text.
    committed: set[tuple[bool, str]] = set()
    if file := branches.in_git(stale, key):
        for move in file.changed_by():
            # A rebase repeats the commits that were made here.
            is_local = move.is_commit or "(pick)" in move.message
            start = move.old if is_local else file.read_at or move.old
            end = move.new if is_local else history.brought_by(file.checkout.root, move)
            before, after = ({block.content for block in file.blocks_at(commit)} for commit in (start, end))
            (committed if is_local else brought).update((text in after, text) for text in before ^ after)
    if has_committed:  # The line may have merged its own commit.
        brought -= committed
    return lambda old, new: (
        (True, new.content) in brought if new else bool(old and (False, old.content) in brought)
    )


def _knowing(stale: Stale, remedy: NewText, view: views.View, key: bytes) -> Iterator[Stale | OwnChange]:
    yield OwnChange(stale.reliance, partial(_record_text, stale, remedy, view))
    comparison = remedy.comparison._replace(view=view)
    changes = comparison.changes(stale.origin)
    left = stale._replace(changes=changes, remedy=remedy._replace(comparison=comparison))
    yield branches.unless_older(left, key) if changes else stale.excused()


def _record_text(stale: Stale, remedy: NewText, view: views.View, workspace: Workspace) -> None:
    assert stale.source
    is_all_own = not views.changes(view, remedy.comparison.blocks, remedy.comparison.markdown)
    tracked_files.track(workspace.local, stale.source, stale.reader.owner, own=is_all_own)
    remedy.record(stale, view, workspace, EDIT)
    if stale.document and stale.document.path != stale.source.real_path:
        tracked_files.refresh(workspace, [stale.document])


def _record_loss(stale: Stale, workspace: Workspace) -> None:
    stale.remedy.show(stale, 0).record(workspace, EDIT)
    tracked_files.refresh(workspace, filter(None, [stale.document]))
