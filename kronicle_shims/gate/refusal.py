"""What a check says on stderr."""

import os
from typing import NamedTuple

from kronicle_shims.front import identity, locations
from kronicle_shims.front.hosts import facts
from kronicle_shims.front.log import quoted
from kronicle_shims.front.request import HOST, PRE_PUSH, Request
from kronicle_shims.gate.causes import changed, unread
from kronicle_shims.gate.change import Change, Origin, What
from kronicle_shims.gate.decide import Outcome, Reason, Verdict
from kronicle_shims.gate.findings import Pending
from kronicle_shims.gate.scope import Scope, inside
from kronicle_shims.git.projects import own_git_dir
from kronicle_shims.secrets.masking import shown_command
from kronicle_shims.store.address import without_password
from kronicle_shims.text.display import escape_controls, safe

MAX_BYTES = 7500  # Hosts cut longer output, and the advice at the end must survive.
_IN_THE_FILE = (changed.NAME, unread.NAME)  # The causes that a read of the file itself clears.
_COLOURS = {"[-": "\x1b[31m[-", "-]": "-]\x1b[0m", "{+": "\x1b[32m{+", "+}": "+}\x1b[0m"}


class Line(NamedTuple):
    """The shell line that a host's hook stops along with the command. `text` has its secrets masked."""

    text: str
    hides_folder: bool


def text(
    request: Request,
    pending: Pending | None,
    verdict: Verdict,
    *,
    brief: bool = False,
    colour: bool = False,
    line: Line | None = None,
) -> str:
    """ "" when there is nothing to say. `brief` leaves out the diffs, which can be slow."""
    notices = "".join(f"kronicle: {_line(notice)}\n" for notice in _notices(request, pending, verdict)[:6])
    if line and line.text == shown_command(request.argv) and not line.hides_folder:
        line = None
    opening, extent = _opening(request, verdict, line), _extent(request, line)
    if verdict.reason != Reason.PENDING or pending is None:
        return _without_diffs(opening, verdict) + extent + notices
    changes = [] if brief else pending.changes()
    count = "something you relied on has" if not changes else _things(len(changes))
    if changes and pending.suspects:
        count = f"at least {count}"
    opening = f"{opening}: {count} changed.\n{extent}\n"
    advice = "Read the current text, then run the command again if it is still right:"
    if verdict.decision != Outcome.DENY:
        advice = "Read the current text:"
    elif line:
        advice = "Read the current text first, alone in its own call. Then repeat the whole line if it is still right:"
    closing = f"\n{advice}\n" + "".join(f"  {command}\n" for command in read_commands(request, pending))
    closing = _offer_of_read_tool(request, pending) + closing
    room = MAX_BYTES - _size(opening + closing + notices)
    names = _names(pending, request.folder()) if brief or pending.suspects else ""
    body = diffs(changes, request.folder(), room - _size(names), colour=colour) if changes else ""
    return opening + body + names + closing + notices


def diffs(changes: list[Change], cwd: str, room: int, *, colour: bool = False) -> str:
    """At most `room` bytes, with any cut marked."""
    limit = max(240, min(2000, room // (2 * len(changes))))
    body = ""
    for number, change in enumerate(changes):
        entry = _entry(change, cwd, limit)
        if _size(body + entry) > room - 60:
            entry = _entry(change, cwd, 100)
        if _size(body + entry) > room - 60:
            body += f"[cut: {len(changes) - number:,} more]\n"
            break
        body += _coloured(entry) if colour else entry
    return body


def read_commands(request: Request, pending: Pending) -> list[str]:
    """What clears it, pasted as it stands in the caller's folder."""
    flags = _place_flags(request, pending)
    caller = pending.caller
    owners = [item.reader.owner for item in pending.stale] + [item.reader.owner for item in pending.suspects]
    command = f"{_own_command(request)} read --pending{flags}"
    return [
        command + (f" --actor {quoted(owner)}" if caller.explicit or owner != caller.actor_id else "")
        for owner in list(dict.fromkeys(owners or caller.actor_ids))[:8]
    ]


def label(origin: Origin, cwd: str) -> str:
    return shown_path(origin.path, cwd) if origin.path else origin.title or origin.slug


def shown_path(path: str, cwd: str) -> str:
    return os.path.relpath(path, cwd) if inside(path, cwd) and cwd != os.sep else path


def _offer_of_read_tool(request: Request, pending: Pending) -> str:
    """It needs no permission, and works where a sandbox keeps `kronicle read` from recording."""
    actor = pending.caller.actor_id
    tool = (host := identity.host_of(actor, request.env, request.store_folder())) and facts(host).get(
        "read_tool"
    )
    paths = [
        shown_path(stale.source.path, request.folder())
        for stale in pending.stale
        if stale.source and stale.origin.cause in _IN_THE_FILE and stale.origin.actor_id == actor
    ]
    names = list(dict.fromkeys(paths))
    listed = _line(", ".join(names[:8]), 800)
    return (
        f"\nYou can also open {'it' if len(names) == 1 else 'these'} with your {tool} tool: {listed}\n"
        if tool and names
        else ""
    )


def _opening(request: Request, verdict: Verdict, line: Line | None) -> str:
    if line:
        return f"kronicle: did NOT run `{_line(line.text, 600)}`"
    command = f"`{_line(shown_command(request.argv, 300))}`" if request.argv else "the command"
    return (
        f"kronicle: did NOT run {command}"
        if verdict.decision == Outcome.DENY
        else f"kronicle: running {command} anyway"
    )


def _extent(request: Request, line: Line | None) -> str:
    if line is None:
        return ""
    command = _line(shown_command(request.argv, 300))
    extent = f"None of that line ran. All of it was stopped because of `{command}`.\n"
    if line.hides_folder:
        extent += (
            "The line does not spell out that command's folder, and no shim would see it, so it was checked "
            f"in {_line(request.folder(), 300)}. If it acts elsewhere, write that folder out.\n"
        )
    return extent


def _without_diffs(opening: str, verdict: Verdict) -> str:
    if verdict.reason in (Reason.LOCAL, Reason.CLEAR, Reason.NO_READS, Reason.APPROVED):
        return ""
    detail = _line(verdict.detail, 1500)
    if verdict.reason == Reason.FROZEN:
        lines = "".join(f"  {_line(freeze.describe())}\n" for freeze in verdict.freezes[:8])
        return f"{opening}: world-changing commands are frozen.\n\n{lines}\n{detail}\n"
    status = {Reason.TIMED_OUT: "the check TIMED OUT, so it was NOT checked: ", Reason.BAD_POLICY: ""}
    return f"{opening}: {status.get(verdict.reason, 'it was NOT checked: ')}{detail}\n"


def _notices(request: Request, pending: Pending | None, verdict: Verdict) -> list[str]:
    if pending is None or verdict.reason in (Reason.DAMAGED, Reason.GONE):
        return []
    cwd, notices = request.folder(), list(pending.notices)
    if verdict.reason == Reason.NOT_CHECKED:  # The opening has named these.
        named = [found.text for found in pending.unchecked if found.why in verdict.detail]
        notices = [notice for notice in notices if notice not in named]
    if verdict.approver:
        notices.append(f"passing a freeze once, approved by {verdict.approver}.")
    if verdict.reason == Reason.PENDING and verdict.detail:
        notices.append(f"the check was cut short, so the rest was NOT checked: {verdict.detail}")
    if verdict.reason == Reason.NO_READS and (verdict.detail or pending.has_documents):
        fix = "Read documents with `kronicle read PATH`, or run `kronicle setup` for an agent."
        notices.append(
            f"NOT guarded: {verdict.detail or f'{pending.caller.actor_id} has no recorded reads. {fix}'}"
        )
    if unsaid := pending.advisory + (pending.stale if verdict.reason == Reason.BAD_POLICY else []):
        names = _some([label(stale.origin, cwd) for stale in unsaid])
        notices.append(f"warning: {names} changed since you read it. See `kronicle read --pending`.")
    if pending.elsewhere:
        names = _some([label(stale.origin, cwd) for stale in pending.elsewhere])
        notices.append(
            f"warning: in another project, {names} changed since you read it. That blocks nothing here."
        )
    return notices


def _entry(change: Change, cwd: str, limit: int) -> str:
    origin = change.origin
    place = " › ".join([_line(label(origin, cwd), 300), *(_line(name, 80) for name in change.heading_path)])
    what = {What.UNREAD: "not read yet", What.DERIVED: "stale"}.get(change.what, change.what.value)
    if change.old_heading_path is not None:
        what += f", was under {_line(' › '.join(change.old_heading_path), 120) or 'no heading'}"
    note = f"; {_line(origin.note, 200)}" if origin.note else ""
    lines = escape_controls(change.diff(limit)).split("\n")
    return f"{place} ({what}{note})\n" + "".join(f"  {line}\n" for line in lines)


def _names(pending: Pending, cwd: str) -> str:
    names = [label(stale.origin, cwd) for stale in pending.stale]
    names += [shown_path(probe.path, cwd) or probe.reliance.document.slug for probe in pending.suspects]
    rest = "there was no time for the diff"
    if pending.suspects:
        rest = f"{len(pending.suspects):,} more documents differ, and were not compared"
    return f"{_line(_some(names), 1000)}\n[cut: {rest}]\n"


def _place_flags(request: Request, pending: Pending) -> str:
    flags = ""
    target = pending.scope
    own_folder = _own_folder(request)
    if not own_folder or _roots(Scope(own_folder)) != _roots(target):
        roots = [*_roots(target), *(probe.reliance.read.root for probe in pending.probes if target.projects)]
        folder = next((root for root in roots if root and own_git_dir(root)), target.folder)
        flags += f" --cwd {quoted(folder if os.path.isdir(folder) else os.sep)}"
    if request.store_folder() != locations.data_dir():
        flags += f" --data-dir {quoted(request.store_folder())}"
    if request.store_url() not in ("", locations.store_url()):
        flags += f" --store {quoted(without_password(request.store_url()))}"
    return flags


def _own_folder(request: Request) -> str:
    """Where the advice will be pasted, if that is known: git runs its hook in the repository."""
    try:
        return "" if request.layer == PRE_PUSH else request.folder() if request.layer == HOST else os.getcwd()
    except OSError:  # It has been deleted.
        return ""


def _roots(scope: Scope) -> list[str]:
    return [project.root for project in scope.projects]


def _own_command(request: Request) -> str:
    name = "kronicle.exe" if os.name == "nt" else "kronicle"
    on_path = not request.may_lack_kronicle and any(
        os.access(os.path.join(entry, name), os.X_OK)
        for entry in os.environ.get("PATH", "").split(os.pathsep)
    )
    return "kronicle" if on_path or not request.settings.kronicle else quoted(request.settings.kronicle)


def _things(number: int) -> str:
    return "1 thing you relied on has" if number == 1 else f"{number:,} things you relied on have"


def _some(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def _line(words: str, limit: int = 450) -> str:
    line = safe(words).replace("\n", "\\n").encode(errors="backslashreplace")
    return line.decode() if len(line) <= limit else line[:limit].decode(errors="ignore") + " [cut]"


def _coloured(entry: str) -> str:
    for mark, painted in _COLOURS.items():
        entry = entry.replace(mark, painted)
    return entry + "\x1b[0m"


def _size(words: str) -> int:
    return len(words.encode(errors="replace"))
