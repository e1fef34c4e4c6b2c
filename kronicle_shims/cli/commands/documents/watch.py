import contextlib
import os
import time

import click

from kronicle_shims import globs
from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.errors import KronicleError, StoreBusy, StoreMissing
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.gate.context import Context
from kronicle_shims.hosts.loading.launch import launch_of
from kronicle_shims.ledger import documents
from kronicle_shims.ledger.watch import Watcher
from kronicle_shims.text.display import count

_POLL_SECONDS = 0.3


@click.command(epilog="Example: kronicle watch docs/runbooks")
@click.argument("paths", nargs=-1)
@click.option("--list", "only_list", is_flag=True, help="Print the files that would be watched, and stop.")
@json_option
@with_context()
def command(context: Context, paths: tuple[str, ...], only_list: bool, as_json: bool) -> None:
    """Add changes to the ledger as files are saved. The gate does not need it.

    With no PATH it watches the instruction files and tracked files that apply here.
    """
    if as_json and not only_list:
        raise click.UsageError("--json goes with --list.")
    for path in paths:
        if not os.path.exists(context.path(path)):
            raise KronicleError(f"{path} does not exist. Check the path.", code="invalid_source")
    listed = _wanted(context, paths)
    if as_json:
        emit_json({"paths": listed})
    elif only_list:
        say("\n".join(listed) or "There is nothing to watch.")
    else:
        warn(f"watching {count(len(listed), 'file')}. Ctrl-C stops.")
        with contextlib.suppress(KeyboardInterrupt):
            _watch(context, paths)


def _watch(context: Context, paths: tuple[str, ...]) -> None:
    with context.open(create=True) as workspace:
        watcher = Watcher(workspace, context.reader().actor_id, lambda: _wanted(context, paths))
        while True:
            with contextlib.suppress(StoreBusy):  # The next look tries again.
                for line in watcher.look():
                    say(line)
            time.sleep(_POLL_SECONDS)


def _wanted(context: Context, paths: tuple[str, ...]) -> list[str]:
    if paths:
        found = [file for path in paths for file in globs.named_by(context.path(path))]
    else:
        launches = [launch_of(host, context.cwd) for host in HOSTS]
        found = [path for launch in launches for path in (*launch.project, *launch.user)] + _tracked_here(
            context
        )
    return sorted(set(map(os.path.realpath, found)))


def _tracked_here(context: Context) -> list[str]:
    scope = context.scope()
    try:
        with context.open(read_only=True) as workspace:
            tracked = documents.select(workspace.local, "state = ?", (documents.TRACKED,))
    except StoreMissing:
        return []
    return [document.path for document in tracked if scope.covers(document.project)]
