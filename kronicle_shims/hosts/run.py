"""`kronicle run`: guarding an agent that has no hooks."""

import os
import shutil
import sys
from collections.abc import Sequence

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import calls
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.front.request import HOST, Request
from kronicle_shims.gate import context
from kronicle_shims.hosts.loading.launch import launch_of, launch_of_any
from kronicle_shims.hosts.record.launch import record_launch
from kronicle_shims.hosts.settings.path import AGENT_SHELL, ensure_shims
from kronicle_shims.hosts.signals import run_child
from kronicle_shims.ledger.readers import sessions
from kronicle_shims.store.workspace import Workspace


class CommandNotFound(KronicleError):
    exit_code = 127


class CommandNotRunnable(KronicleError):
    exit_code = 126


def run_guarded(argv: Sequence[str], actor: str | None) -> int:
    """The command's exit code or, if a signal ended it, minus that signal."""
    name = os.path.basename(argv[0]).removesuffix("-agent")
    actor = calls.valid_actor(f"run:{os.urandom(6).hex()}" if actor is None else actor)
    if not shutil.which(argv[0]):
        if os.path.dirname(argv[0]) and os.path.exists(argv[0]):
            raise CommandNotRunnable(f"{argv[0]}: cannot be run. Name an executable file.")
        raise CommandNotFound(f"{argv[0]}: command not found. Check the name and PATH.")
    request = Request([], HOST, None)
    request.is_local_only = True
    shim_dir, cwd = request.shim_folder(), os.getcwd()
    ensure_shims(shim_dir)
    data_dir = request.store_folder()
    with context.open_store(request, create=True) as workspace:
        record_launch(workspace, actor, launch_of(name, cwd) if name in HOSTS else launch_of_any(cwd), cwd)
    if name not in HOSTS:  # It has no hooks to take the name with, and a host that it starts must not.
        call = calls.Call(actor)
        call.session, call.heard = "run", times.now()
        calls.save(data_dir, call)
    path = [shim_dir, *(entry for entry in os.get_exec_path() if entry != shim_dir)]
    # A new agent starts afresh, even below a shim or another agent.
    env = {
        name: value for name, value in os.environ.items() if name not in ("KRONICLE_SHIM_HOPS", AGENT_SHELL)
    }
    env |= {"KRONICLE_ACTOR": actor, "PATH": os.pathsep.join(path)}
    try:
        return run_child(argv, shutil.which(argv[0], path=env["PATH"]) or argv[0], env)
    finally:
        _end(data_dir, actor)


def _end(data_dir: str, actor: str) -> None:
    try:
        with Workspace(data_dir) as workspace:
            sessions.end(workspace, actor)
    except KronicleError as error:  # The command's exit code matters more.
        print(f"kronicle: {error}", file=sys.stderr)
