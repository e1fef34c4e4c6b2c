import json

import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import Recording, emit_json, say, warn
from kronicle_shims.gate import read_pending
from kronicle_shims.gate.context import Context
from kronicle_shims.gate.findings import Question
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.refusal import shown_path
from kronicle_shims.ledger import lookup
from kronicle_shims.ledger.lookup import Opened
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.secrets.masking import mask
from kronicle_shims.text.display import count, safe


@click.command(epilog="Example: kronicle read docs/deploy.md")
@click.argument("names", nargs=-1, metavar="[PATH|SLUG]...")
@click.option("--pending", is_flag=True, help="Read what has changed since you read it, about 8 KB a call.")
@json_option
@with_context()
def command(context: Context, names: tuple[str, ...], pending: bool, as_json: bool) -> None:
    """Print documents and record that you read them. A file that is new to kronicle becomes tracked."""
    if pending == bool(names):
        raise click.UsageError("Either name a path or slug, or pass --pending.")
    if pending:
        _read_pending(context, as_json)
    else:
        _read_whole(context, names, as_json)


def _read_whole(context: Context, names: tuple[str, ...], as_json: bool) -> None:
    actor = context.reader().actor_id
    with context.open(create=True) as workspace:
        opened = [lookup.open_document(workspace, name, context.cwd) for name in names]
        printed = _as_json(actor, opened) if as_json else _as_text(opened, context.cwd)
        click.echo(printed)
        is_sure = read_pending.fits(workspace, actor, len(printed.encode(errors="replace")))
        with Recording():
            read_pending.record_whole(workspace, actor, opened, "read", is_sure=is_sure)
        if not is_sure:
            warn(read_pending.MAY_BE_CUT.format("`kronicle read --pending`"))


def _as_json(actor: str, opened: list[Opened]) -> str:
    listed = [{"doc_slug": item.slug, "path": item.path or None, "text": mask(item.text)} for item in opened]
    return json.dumps({"actor_id": actor, "documents": listed})


def _as_text(opened: list[Opened], cwd: str) -> str:
    parts = []
    for item in opened:
        if len(opened) > 1:
            parts.append(f"==> {shown_path(item.path, cwd) or item.slug} <==")
        parts.append(item.text.removesuffix("\n"))
    return "\n".join(map(safe, parts))


def _read_pending(context: Context, as_json: bool) -> None:
    caller = context.reader()
    workspace = context.open_for_pending()
    if workspace is None:
        _show(caller.actor_id, read_pending.PendingPage(), as_json)
        return
    with workspace:
        pending = context.pending(workspace, caller, Renew.ALWAYS)
        reading = read_pending.next_page(pending, context.cwd)
        _show(caller.actor_id, reading, as_json)
        for notice in filter(None, (*pending.notices, pending.policy_error)):
            warn(notice)
        if reading.sections and read_pending.is_diverted(workspace, caller.actor_id):
            warn("this line may hide some of the page. If a change stays pending, run the command alone.")
        elif reading.sections:
            with Recording():
                read_pending.record(workspace, reading.sections)
            if not (reading.remaining or as_json):
                # Catching up can uncover more, as when a link now leads to a file that changed upstream.
                later = collect(workspace, Question(caller, pending.scope), partial=True)
                _say_remaining(len(later.changes()))


def _show(actor: str, reading: read_pending.PendingPage, as_json: bool) -> None:
    if as_json:
        emit_json({"actor_id": actor, "text": reading.text, "remaining": reading.remaining})
    elif not reading.sections:
        say("Nothing is pending.")
    else:
        click.echo(reading.text, nl=bool(reading.remaining))
        _say_remaining(reading.remaining)


def _say_remaining(number: int) -> None:
    if number:
        verb = "remains" if number == 1 else "remain"
        say(f"{count(number, 'more change')} {verb}. Run the same command again.")
