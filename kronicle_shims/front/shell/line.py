"""A shell tool's line: its commands, which of them the hook checks, and whether the front can answer for it."""

from __future__ import annotations

import os

from kronicle_shims.front import action
from kronicle_shims.front.hook import Agent
from kronicle_shims.front.payload import BEFORE_TOOL
from kronicle_shims.front.rules import points_at
from kronicle_shims.front.rules.table import LOCAL, tool_name
from kronicle_shims.front.shell.commands import EXPANDING, SimpleCommand, simple_commands

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kronicle_shims.front.request import Request
    from kronicle_shims.front.rules.classify import Aliases, Classification
    from kronicle_shims.front.settings import Settings

_MOVERS = ("cd", "pushd", "popd", "chdir", "-location", "sl ")
_TERSE = ("cd", "export", "popd", "pushd", "pwd", "set", "true")
_ELSEWHERE = "x/" * 16  # Deep, so that a `..` after it does not lead back.


def follow(agent: Agent, aliases: Aliases, all_pass: Callable[[list[Request]], bool]) -> bool:
    """False for "don't know"."""
    commands = commands_of(agent)
    if agent.will_print_markdown():
        return False
    if not points_at.are_known(commands, **agent.targets):
        return False
    checked = to_check(agent, commands, aliases)
    start_call(agent, commands, checked)
    return not checked or all_pass([agent.request(command) for command in checked])


def commands_of(agent: Agent) -> list[SimpleCommand]:
    event = agent.event
    if event.mcp_tool:
        return [SimpleCommand([event.mcp_tool], event.cwd, {})]
    return simple_commands(event.command, starting_folder(agent), in_powershell=event.in_powershell)


def starting_folder(agent: Agent) -> str:
    event, call = agent.event, agent.call
    # After the tool, such a host reports the folder that the line left its shell in.
    moved = event.facts.get("cwd_follows_shell") and event.mentions(_MOVERS)
    if event.kind == BEFORE_TOOL or (event.has_cwd and not moved):
        return event.cwd
    if call.is_running:
        return call.cwd
    commands = simple_commands(event.command, event.cwd, in_powershell=event.in_powershell)
    if moved and commands and not os.path.isdir(commands[-1].cwd):  # No hook saw where it began.
        descent = commands[-1].cwd.removeprefix(event.cwd)
        return event.cwd.removesuffix(descent)
    return event.cwd


def to_check(agent: Agent, commands: list[SimpleCommand], aliases: Aliases) -> list[SimpleCommand]:
    """Those that are not local. Where the line hides the verb or the folder, only the shim can tell.

    If no shim will run, what the line does show has to do: the other choice is no check at all.
    """
    return [
        command
        for command in commands
        if judge(agent.settings, command, aliases).label != LOCAL
        and not (
            leaves_open(agent.settings, command, agent.event.cwd, aliases) and _meets_shim(agent, command)
        )
    ]


def judge(settings: Settings, command: SimpleCommand, aliases: Aliases) -> Classification:
    env = {**os.environ, **command.env}
    return action.judge(command.argv, command.cwd, env, settings, aliases, named=False)


def leaves_open(settings: Settings, command: SimpleCommand, start: str, aliases: Aliases) -> bool:
    """Of a folder outside `start` that the line has yet to make, as a clone does, the project is not known."""
    folder = judge(settings, command, aliases).target
    is_unmade = not (os.path.isdir(folder) or folder.startswith(os.path.join(start, "")))
    return is_unmade or _hides_verb(command) or hides_folder(settings, command, aliases)


def avoids_path(command: SimpleCommand) -> bool:
    """Whether its program is found in some other way than on the shell's own PATH."""
    return (
        command.other_path or "PATH" in map(str.upper, command.env) or bool(os.path.dirname(command.argv[0]))
    )


def start_call(agent: Agent, commands: list[SimpleCommand], checked: list[SimpleCommand]) -> None:
    """Notes the programs that will ask who is calling, and whether ours can know what the model gets of it."""
    own = [command for command in commands if tool_name(command.argv[0]) == "kronicle"]
    agent.start_call([tool_name(command.argv[0]) for command in checked + own])
    reads = [command for command in own if command.argv[1:2] == ["read"]]
    # A host's cap is for the output of the whole line.
    agent.call.diverts_read = bool(reads) and any(
        (command.piped or command.redirected) if command in reads else _may_print_much(command)
        for command in commands
    )
    if agent.call.diverts_read:
        agent.call.cap = 0
    elif reads:
        agent.call.cap = agent.event.cap // len(reads)


def hides_folder(settings: Settings, command: SimpleCommand, aliases: Aliases) -> bool:
    """Whether it would act somewhere else if what the line leaves open had another value."""
    if not (command.unexpanded or command.cwd_is_guess or command.env):
        return False

    other = str.maketrans(dict.fromkeys(EXPANDING, _ELSEWHERE))
    argv = [word.translate(other) for word in command.argv] if command.unexpanded else command.argv
    cwd = os.path.join(command.cwd, _ELSEWHERE) if command.cwd_is_guess else command.cwd
    env = {name: value.translate(other) for name, value in command.env.items()}
    otherwise = judge(settings, SimpleCommand(argv, cwd, env), aliases)
    return otherwise.target != judge(settings, command, aliases).target


def _may_print_much(command: SimpleCommand) -> bool:
    if command.piped or any(name not in ("2", "/dev/stderr") for name in command.outputs):
        return False
    if command.argv[0] == "echo":
        return command.unexpanded and any("(" in word or "`" in word for word in command.argv)
    return command.argv[0] not in _TERSE and command.argv[:2] != ["kronicle", "pending"]


def _hides_verb(command: SimpleCommand) -> bool:
    verb = "".join(command.argv[1:2])
    return command.unexpanded and "$" in verb and not verb.startswith("-")


def _meets_shim(agent: Agent, command: SimpleCommand) -> bool:
    event, program = agent.event, command.argv[0]
    if avoids_path(command):
        return False
    if not any(os.path.isfile(os.path.join(agent.shim_dir, program + end)) for end in ("", ".cmd")):
        return False
    # Setup cannot put the shims on these shells' PATH, so they have the host's, as this process does.
    inherits = event.in_powershell or event.facts.get("shell_inherits_path")
    return not inherits or os.path.realpath(agent.shim_dir) in map(os.path.realpath, os.get_exec_path())
