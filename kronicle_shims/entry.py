"""Where every process starts. A check or a host's hook tries the front, and imports the rest only if it must.

That is why each import of the ordinary program stands in a function here.
"""

import gc
import sys

from kronicle_shims.errors import KronicleError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import NoReturn

    from kronicle_shims.front.hook import Agent, HookProcess
    from kronicle_shims.front.request import Request


def main() -> None:
    """The `kronicle` command."""
    name, words = sys.argv[1:2], sys.argv[2:]
    if name == ["pulse"]:
        _pulse(words)
    elif name == ["hook"] and words and words[1:] in ([], ["--team"]) and not words[0].startswith("-"):
        _hook(words[0], None, is_team=len(words) > 1)
    from kronicle_shims.cli.main import run

    run()


def launched(shim_dir: str) -> None:
    """Called by the launcher that an install writes. Launchers of every release depend on this signature.

    launch.py check shim|pre-push TOOL ARG...    exits 76 (run) or 77 (refused); anything else is a fault
    launch.py hook HOST                          the host's JSON is on stdin
    """
    gc.disable()  # The process ends in milliseconds, and collecting would take one of them.
    name, subject, *argv = sys.argv[1:]
    if name == "hook":
        _hook(subject, shim_dir)
    else:
        _check_for_script(shim_dir, subject, argv)


def _check_for_script(shim_dir: str, layer: str, argv: list[str]) -> None:
    from kronicle_shims.front import check, locations, request, settings

    try:
        installed = settings.load(shim_dir)
    except KronicleError as error:
        sys.stderr.write(f"kronicle: {error}\n")
        installed = None
    if installed is None:
        sys.exit(2)
    locations.adopt_user_folders(installed.user_folders)
    check.run(request.Request(argv, layer, installed), check.SCRIPT_RUN, _git_alias, _masked, _check_in_full)


def _pulse(words: list[str]) -> None:
    """It returns for what click must explain."""
    from kronicle_shims.front import check

    try:
        plain = check.plain_pulse(words)
        request = plain and check.pulse_request(*plain)
    except KronicleError:
        return
    if plain and request and "--json" in plain[0]:
        _check_in_full(request, 0, as_json=True)
    elif request:
        check.run(request, 0, _git_alias, _masked, _check_in_full)


def _hook(host: str, shim_dir: str | None, *, is_team: bool = False) -> None:
    from kronicle_shims.front import hook

    hook.run(host, shim_dir, _follow_line, _hook_in_full, is_team=is_team)


def _follow_line(agent: "Agent") -> bool:
    from kronicle_shims.front.shell import line

    return line.follow(agent, _git_alias, _all_pass)


def _all_pass(requests: "list[Request]") -> bool:
    """They are logged only if all pass, since the full check would log them again."""
    from kronicle_shims.front import check

    entries = [
        entry for request in requests if (entry := check.passing(request, _git_alias, _masked)) is not None
    ]
    if len(entries) < len(requests):
        return False
    for request, entry in zip(requests, entries, strict=True):
        check.record(request, entry)
    return True


def _hook_in_full(process: "HookProcess") -> None:
    """Only a session's start needs the host's settings, and the rules for what it loads."""
    from kronicle_shims.front.payload import START
    from kronicle_shims.hosts import hook, respond

    if process.envelope and process.envelope.kind == START:
        from kronicle_shims.hosts import start

        hook.finish(process, start.StartResponder)
    hook.finish(process, respond.Responder)


def _check_in_full(request: "Request", success: int, *, as_json: bool = False) -> "NoReturn":
    from kronicle_shims.gate import process

    process.run(request, success, as_json=as_json)


def _masked(argv: list[str]) -> str:
    from kronicle_shims.secrets import masking

    return masking.shown_command(argv)


def _git_alias(name: str, options: "Sequence[str]", cwd: str, env: "Mapping[str, str]") -> str | None:
    from kronicle_shims.git import aliases

    return aliases.look_up(name, options, cwd, env)
