import time
from collections.abc import Iterator

import click
from rich.console import Group, RenderableType
from rich.live import Live
from rich.table import Table

from kronicle_shims import times
from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import dir_option, json_option
from kronicle_shims.cli.output import emit_json
from kronicle_shims.cli.tables import cell, console, decisions_table, hosts_lines, table
from kronicle_shims.front.log import quoted
from kronicle_shims.gate.context import Context
from kronicle_shims.gate.decide import Outcome
from kronicle_shims.gate.refusal import label
from kronicle_shims.health.machines import DAYS
from kronicle_shims.health.status import ShimStatus, gather
from kronicle_shims.text.display import count
from kronicle_shims.text.moments import parse_moment

_REFRESH_SECONDS = 2
_MOST_REFUSALS = 30


@click.command(
    short_help="Show what is guarded, who is blocked, and what to fix.",
    epilog="Example: kronicle shim status --all --watch",
)
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Show live actors in every project, and the last day's refusals.",
)
@click.option("--watch", is_flag=True, help="Keep the page live, until Ctrl-C.")
@dir_option
@json_option
@with_context()
def command(context: Context, everything: bool, watch: bool, as_json: bool) -> int:
    """Show the shims, hooks and store, who is blocked, and how to fix each problem."""
    if watch and as_json:
        raise click.UsageError("--watch is for people, and --json prints one object. Give one of them.")
    status = gather(context, everything=everything)
    if as_json:
        emit_json(status.as_json())
    elif watch:
        _watch(context, status)
    else:
        console().print(_page(status))
    return 0 if status.shims.installed else 1


def _watch(context: Context, status: ShimStatus) -> None:
    screen = console()
    try:
        with Live(console=screen, auto_refresh=False, screen=screen.is_terminal) as live:
            while True:
                if screen.is_terminal:
                    live.update(_page(status), refresh=True)
                else:
                    screen.print(_page(status))
                time.sleep(_REFRESH_SECONDS)
                status = gather(context, everything=status.everything)
    except KeyboardInterrupt:
        pass


def _page(status: ShimStatus) -> Group:
    # The live page is cut at the screen's height, so with --all the actors come first.
    parts = (
        [*_activity(status), *_install(status)]
        if status.everything
        else [*_install(status), *_activity(status)]
    )
    for fix in dict.fromkeys(problem.command for problem in status.problems):
        parts += [cell(f"Problem: {each.message}", "red") for each in status.problems if each.command == fix]
        parts.append(cell(f"  {fix}", "bold"))
    if note := status.shims.note:
        parts.append(cell(f"Note: {note.message} {note.fix}"))
    return Group(hosts_lines(status.hosts), *parts)


def _install(status: ShimStatus) -> Iterator[RenderableType]:
    if not status.shims.installed:
        yield cell(f"No shims are installed in {status.shim_dir}. Run `kronicle shim install`.", "yellow")
    else:
        tools = table(
            f"Shims in {status.shim_dir} ({status.settings.mode} mode)", "tool", "real binary", "on this PATH"
        )
        for tool in status.shims.tools:
            loses = f"NOT guarded: {tool.winner} wins" if tool.winner else "NOT guarded: not on PATH"
            state = cell("the shim wins", "green") if tool.active else cell(loses, "red")
            state = cell("no", "dim") if status.shims.note else state
            tools.add_row(cell(tool.tool), cell(tool.real or "not found"), state)
        yield tools
    if status.shims.git_hooks:
        hooks = table("Git hooks", "path", "state")
        for hook in status.shims.git_hooks:
            hooks.add_row(cell(hook.path), cell(hook.detail, "green" if hook.active else "red"))
        yield hooks
    stores = table("Store", "where", "head")
    for where, head in ((status.data_dir, status.head), (status.store_url, status.shared_head)):
        if where:
            stores.add_row(
                cell(where), cell(f"seq {head.seq}, {head.hash[:12]}") if head else cell("none", "red")
            )
    yield stores


def _activity(status: ShimStatus) -> Iterator[RenderableType]:
    if status.machines:
        yield _machines(status)
    if status.actors:
        yield _actors(status)
    elif status.head:
        yield cell("No actor is live.\n" if status.everything else "Nobody is blocked here.\n", "green")
    if status.freezes:
        frozen = table("Freezes", "project", "reason", "to lift it")
        for freeze in status.freezes:
            where = freeze.project.root if freeze.project else "everywhere"
            frozen.add_row(cell(where), cell(freeze.describe(), "red"), cell(f"kronicle thaw {freeze.seq}"))
        yield frozen
    if status.refusals:
        title = f"{count(len(status.refusals), 'refusal')} in the last day"
        yield decisions_table(title, status.refusals[:_MOST_REFUSALS][::-1])
    elif status.decisions:
        yield decisions_table("Last decisions", status.decisions[::-1])


def _machines(status: ShimStatus) -> Table:
    shown = table(f"Machines, in the last {DAYS} days", "machine", "version", "mode", "last check", "by")
    for each in status.machines:
        shown.add_row(
            cell(each.machine),
            cell(f"{each.version} (behind)", "red") if each.behind else cell(each.version),
            cell(each.mode, "yellow" if each.mode == Outcome.WARN else ""),
            cell(times.ago(parse_moment(each.last_check))),
            cell(each.actor_id),
        )
    return shown


def _actors(status: ShimStatus) -> Table:
    shown = table(
        "Live actors" if status.everything else "Blocked here",
        "actor",
        "active",
        "blocked by",
        "it should run",
    )
    for actor in status.actors:
        causes = [f"{label(stale.origin, status.cwd)} ({stale.origin.cause})" for stale in actor.blocked_by]
        more = [f"and {len(causes) - 5} more"] if len(causes) > 5 else []
        shown.add_row(
            cell(actor.actor_id),
            cell(times.ago(actor.active_at) if actor.active_at else "never"),
            cell("\n".join(causes[:5] + more), "red") if causes else cell("nothing", "green"),
            cell(f"kronicle read --pending --actor {quoted(actor.actor_id)}" if causes else ""),
        )
    return shown
