import sys

import click

from kronicle_shims import times
from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.hindsight import (
    at_option,
    line,
    looking,
    say_diffs,
    say_line,
    since_option,
    whose_option,
)
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.gate.context import Context
from kronicle_shims.hindsight import documents_then, timeline
from kronicle_shims.hindsight.documents_then import DocumentThen
from kronicle_shims.hindsight.revisions import FirstSeen
from kronicle_shims.hindsight.snapshot import take_snapshot
from kronicle_shims.hindsight.timeline import TimelineEntry, Window
from kronicle_shims.text.display import count

_COLOURS = {"refused": "red", "warned": "yellow", timeline.RAN_UNCHECKED: "yellow", "allowed": "green"}
_WIDEST_ACTOR = 44  # A host's name and a UUID.


@click.command(
    short_help="Show changes, reads and decisions in order.",
    epilog="Example: kronicle timeline --since 2h --actor agent-a",
)
@at_option
@since_option
@whose_option
@click.option(
    "--limit",
    "-n",
    type=click.IntRange(0),
    metavar="N",
    default=500,
    help="The newest N; 0 for all. Default: 500.",
)
@json_option
@with_context(actor=False)
def command(
    context: Context, since: str | None, at: str | None, actor: str | None, limit: int, as_json: bool
) -> None:
    """Show changes, reads and decisions in order; with --at, the documents then."""
    window = Window.parse(since, at, actor)
    with looking(context) as session, take_snapshot(session) as snapshot:
        first_seen = FirstSeen(snapshot.decisions())
        found = timeline.timeline(snapshot, window, first_seen, min(limit, sys.maxsize) or None)
        documents = documents_then.documents_at(snapshot, window.until, actor, first_seen) if at else []
    for notice in snapshot.notices:
        warn(notice)
    if as_json:
        listed = {"entries": [entry.as_json() for entry in found.entries], "more": found.more}
        then = {"at": times.iso(window.until), "documents": [item.as_json() for item in documents]}
        emit_json({**listed, **(then if at else {})})
        return
    if found.more:
        say("[cut: there are earlier entries; `--limit 0` shows all]")
    _show_entries(found.entries, context.cwd)
    if at:
        say(f"\n{count(len(documents), 'document')} as of {times.iso(window.until)}.")
    for item in documents:
        _show_document(snapshot.label(item.document), item, actor)


def _show_entries(entries: list[TimelineEntry], cwd: str) -> None:
    if not entries:
        say("Nothing was recorded in that time.")
    width = min(_WIDEST_ACTOR, max((len(entry.actor) for entry in entries), default=0))
    for entry in entries:
        who, what = line(f"{entry.actor or '?':{width}}"), line(f"{entry.what:13}")
        rest = line(entry.subject + (f" ({entry.detail})" if entry.detail else ""))
        click.echo(f"{line(entry.at)}  {who}  {click.style(what, fg=_COLOURS.get(entry.what))}  {rest}")
        if entry.revision and not entry.revision.is_first:
            say_diffs(entry.revision.changes, cwd)


def _show_document(label: str, item: DocumentThen, actor: str | None) -> None:
    notes = [f"revision {item.version.payload['revision']}"]
    if actor:
        notes.append(f"{actor} had read revision {item.read_revision}")
    if item.changed_by:
        notes.append(f"its next change was found on disk at {item.changed_by}, and may be older")
    say_line(f"==> {label} ({'; '.join(notes)}) <==")
    say(item.version.payload["markdown"].rstrip("\n") + "\n")
