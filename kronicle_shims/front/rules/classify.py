"""The one classifier. Where a tool's rules leave a doubt, the command is world-changing.

A program that nothing knows is a class of its own, unsure, since checking all of those would stop local work.
What only some commands need is imported where it is used.
"""

from __future__ import annotations

import os

from kronicle_shims.front.rules.phrases import phrases_for
from kronicle_shims.front.rules.table import (
    LOCAL,
    UNSURE,
    WORLD,
    has_rules,
    load_program,
    load_tool,
    names,
    tool_name,
)
from kronicle_shims.front.rules.target import locate
from kronicle_shims.front.rules.verbs import Reading, read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

    from kronicle_shims.front.shell.commands import SimpleCommand

    # From an alias's name, git's own options, the folder and the environment, to what it stands for.
    Aliases = Callable[[str, Sequence[str], str, Mapping[str, str]], str | None]

_DEEPEST = 12  # Aliases and inner commands can loop.


class Classification:
    """`words` are the tool and its verbs by their proper names, or only the tool when they are in doubt."""

    __slots__ = ("git_dir", "inner", "rule", "target", "unsure", "words", "world")

    def __init__(self, world: bool, rule: str, target: str, git_dir: str, words: tuple[str, ...]) -> None:
        self.world = world
        self.unsure = False
        self.rule = rule
        self.target = target
        self.git_dir = git_dir
        self.words = words
        self.inner: list[tuple[Sequence[str], Classification]] = []  # What it runs that is not local.

    @property
    def label(self) -> str:
        return WORLD if self.world else UNSURE if self.unsure else LOCAL

    def relabel(self, label: str, reason: str = "") -> Classification:
        self.world, self.unsure = label == WORLD, label == UNSURE
        self.rule = f"{self.rule.partition(':')[0]}:{reason}" if reason else self.rule
        return self


class _Call:
    """The circumstances of a command. One that is run by another has no `aliases`, since that may change them."""

    __slots__ = ("aliases", "cwd", "depth", "env", "local", "world")

    def __init__(self, cwd: str, env: Mapping[str, str], world: Sequence[str], local: Sequence[str]) -> None:
        self.cwd, self.env = cwd, env
        self.world, self.local = world, local
        self.depth = 0
        self.aliases: Aliases | None = None

    def deeper(self, cwd: str, env: Mapping[str, str], aliases: Aliases | None = None) -> _Call:
        call = _Call(cwd, {**self.env, **env}, self.world, self.local)
        call.depth, call.aliases = self.depth + 1, aliases
        return call


def classify(
    argv: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    world: Sequence[str],
    aliases: Aliases,
    *,
    local: Sequence[str] = (),
    named: bool = True,
) -> Classification:
    """`world` and `local` hold the user's own phrases, such as "just release".

    A program is `named` if the user asked for it to be checked. With no rule file and no phrase, every call is.
    """
    call = _Call(os.path.abspath(cwd), env, world, local)
    call.aliases = aliases
    result = _classify(argv or [""], call)
    name = result.words[0]
    if not named or result.world or result.rule.endswith(":local-phrase") or load_tool(name):
        return result
    if phrases_for(name, None, world):
        return result.relabel(LOCAL, "no-phrase")
    return Classification(True, f"{name}:no-rules", call.cwd, "", (name,))


def matches(phrase: str, argv: Sequence[str], classification: Classification) -> bool:
    """Does "terraform" or "kubectl apply" name this command, or one that it runs? When in doubt, it does."""
    if any(matches(phrase, *inner) for inner in classification.inner):
        return True
    name, *verbs = classification.words
    for wanted in phrases_for(name, load_tool(name), [phrase]):
        if not wanted.verbs:
            return wanted.rest_is_in(argv[1:])
        same_verbs = all(a == b for a, b in zip(verbs, wanted.verbs, strict=False))
        # An alias can hide the other words too.
        return same_verbs and (not verbs or verbs[0] not in argv or wanted.rest_is_in(argv[1:]))
    return False


def _classify(argv: Sequence[str], call: _Call) -> Classification:
    name, words = tool_name(argv[0]), argv[1:]
    if tool := load_tool(name):
        reading = read(tool, words)
        result, verbs = _judge_tool(reading, call), reading.names()
    else:
        result, verbs = _judge_program(argv, call), []

    def longest(phrases: Sequence[str]) -> int:
        covering = (phrase for phrase in phrases_for(name, tool, phrases) if phrase.covers(verbs, words))
        return max(map(len, covering), default=0)

    checked = longest(call.world)
    if longest(call.local) > checked and not result.rule.endswith(":unsure"):
        return result.relabel(LOCAL, "local-phrase")
    return result.relabel(WORLD, "phrase") if checked and not result.world else result


def _judge_tool(reading: Reading, call: _Call) -> Classification:
    result = _judge(reading, call)
    if not result.world and (supplied := _with_environment(reading, call)):
        supplied.places = reading.places
        again = _judge(supplied, call)
        result = again if again.world else result
    return result


def _judge_program(argv: Sequence[str], call: _Call) -> Classification:
    """One without a rule file."""
    from kronicle_shims.front.rules import programs

    name = tool_name(argv[0])
    result = Classification(False, name, call.cwd, "", (name,))
    if programs.is_plain(argv[0]):
        return result.relabel(LOCAL, "plain")
    if call.depth > _DEEPEST:
        return result.relabel(WORLD, "unsure")
    if (usual := programs.usual_name(argv[0])) not in (name, ""):
        meant = [*usual.split(), *argv[1:]]
        return _running(result, [(meant, _classify(meant, call.deeper(call.cwd, {})))])
    if rules := load_program(name):
        return _judge(read(rules, argv[1:]), call)
    return _judge_by_words(argv, result, call)


def _judge_by_words(argv: Sequence[str], result: Classification, call: _Call) -> Classification:
    from kronicle_shims.front.rules import programs

    result.relabel(*programs.judge(argv, call.env))
    if result.label != LOCAL and (carried := programs.carried_command(argv)):
        inner = _classify(carried, call.deeper(call.cwd, {}))
        # That it launches anything is a guess, to which no second one is added.
        if inner.world and not inner.rule.endswith((":unknown", ":unsure")):
            return _running(result, [(carried, inner)])
    return result


def _judge(reading: Reading, call: _Call) -> Classification:
    verb = reading.verb
    runs, default = verb.text("runs"), verb.text("class")
    if reading.harmless == "help" and "help-anywhere" in reading.syntax:
        return _verdict(reading, call, LOCAL, "help")
    if reading.unsure or call.depth > _DEEPEST:
        return _verdict(reading, call, WORLD, "unsure")
    if reading.operand is not None and not runs and not default:
        return _judge_alias(reading, call) or _verdict(reading, call, WORLD, "unknown")
    if reading.harmless and not verb.is_always_local():
        return _verdict(reading, call, LOCAL, reading.harmless)
    if reading.has("world_if"):
        return _verdict(reading, call, *(_harmless_write(reading, call) or (WORLD, "flag")))
    if reading.has("unsure_if"):
        return _verdict(reading, call, UNSURE, "flag")
    return _judge_operands(reading, call)


def _judge_operands(reading: Reading, call: _Call) -> Classification:
    verb = reading.verb
    runs, default = verb.text("runs"), verb.text("class")
    if lines := _inner_lines(reading):
        return _judge_inner(lines, reading, call)
    if runs == "verbs":
        return _judge_by_words(
            [reading.tool.name, *reading.scanner.words], _verdict(reading, call, LOCAL), call
        )
    if reading.operand is None:
        default = verb.text("bare") or default
    elif runs in ("script", "targets"):
        return _verdict(reading, call, WORLD if _is_named_for_the_world(reading, call) else LOCAL, "name")
    if default == WORLD and (harmless := _harmless_write(reading, call)):
        return _verdict(reading, call, *harmless)
    return _verdict(reading, call, default or LOCAL)


def _verdict(reading: Reading, call: _Call, label: str, reason: str = "") -> Classification:
    name = reading.tool.name
    rule = ".".join((name, *reading.path)) + (f":{reason}" if reason else "")
    verbs = () if reason in ("unsure", "inner") else reading.names()
    return Classification(False, rule, *locate(reading, call.cwd, call.env), (name, *verbs)).relabel(label)


def _harmless_write(reading: Reading, call: _Call) -> tuple[str, str] | None:
    """A transport's call is harmless if it only asks, or if it stays on this machine."""
    if not any(key in reading.verb.spec for key in ("operands", "sql", "graphql")):
        return None
    from kronicle_shims.front.rules import transports

    if transports.sends_only_queries(reading):
        return LOCAL, "read"
    if reading.verb.text("operands") and transports.stays_on_loopback(reading, call.env):
        return LOCAL, "loopback"
    if reading.verb.text("operands") == "host" and _only_reads_there(reading, call):
        return LOCAL, "read"
    return None


def _only_reads_there(reading: Reading, call: _Call) -> bool:
    """On another machine, even `mkdir` changes the world."""
    from kronicle_shims.front.rules import programs

    rest = read(reading.tool, reading.after)  # More of ssh's flags may follow the host.
    if rest.operand is None:  # It runs what comes on stdin, but a git server only says hello.
        return bool(rest.harmless) or reading.operands[0].startswith("git@")
    line = " ".join([rest.operand, *rest.after]).replace("> /dev/null", ">&1").replace(">/dev/null", ">&1")
    for command in _commands(line, call.cwd):
        result = _classify(command.argv, call.deeper(call.cwd, command.env))
        if command.redirected or result.world or result.rule.endswith(":loopback"):
            return False
        if not (result.rule.endswith(":read") or programs.only_reads(command.argv)):
            return False
    return True


def _is_named_for_the_world(reading: Reading, call: _Call) -> bool:
    from kronicle_shims.front.rules import programs, scripts

    place = " prod" if programs.names_far(reading.scanner.words, call.env) else ""
    if reading.verb.text("runs") == "targets":
        return any(scripts.is_world_target(word + place) for word in reading.operands if "=" not in word)
    script = reading.operands[0]
    # pnpm runs every script that matches /a pattern/, and yarn takes a glob.
    return script.startswith("/") or "*" in script or scripts.is_world_target(script + place)


def _inner_lines(reading: Reading) -> list[str]:
    lines, words = reading.values("runs_flags"), reading.scanner.words
    marks = reading.verb.words("runs_after")
    lines += [_shell_line("", words[at + 1 :]) for at, word in enumerate(words) if word in marks]
    runs, program = reading.verb.text("runs"), reading.operand
    if program is None:
        return lines
    if runs == "command":
        lines.append(_shell_line(program, reading.after))
    elif runs == "program" or (runs == "script" and _is_no_script(program, reading)):
        lines.append(_shell_line("", [program, *reading.after]))
    return lines


def _is_no_script(word: str, reading: Reading) -> bool:
    """With no script of that name, pnpm, yarn and bun run the program. Bun also runs a file."""
    if "flags-after-script" in reading.syntax or word in names("everyday_scripts"):
        return False
    is_file = "runs-files" in reading.syntax and word.endswith(tuple(names("script_endings")))
    return is_file or has_rules(word) or word in names("build_programs") or word in names("service_clients")


def _shell_line(start: str, arguments: Sequence[str]) -> str:
    return start + "".join(" '" + word.replace("'", "'\\''") + "'" for word in arguments)


def _commands(line: str, cwd: str) -> list[SimpleCommand]:
    from kronicle_shims.front.shell.commands import simple_commands

    return simple_commands(line, cwd)


def _judge_inner(lines: Sequence[str], reading: Reading, call: _Call) -> Classification:
    result = _verdict(reading, call, LOCAL, "inner")
    commands = [command for line in lines for command in _commands(line, result.target)]
    hidden = "hides-children" in reading.syntax
    return _running(result, [(command.argv, _judge_child(command, call, hidden)) for command in commands])


def _judge_child(command: SimpleCommand, call: _Call, hidden: bool) -> Classification:
    """No shim sees the `hidden` children of git, or theirs. So those must be plainly local."""
    result = _classify(command.argv, call.deeper(command.cwd, command.env))
    tool = load_tool(tool_name(command.argv[0]))
    if command.unexpanded and "$" in result.target:
        result.target = call.cwd
    may_change = command.unexpanded and tool and not read(tool, command.argv[1:]).verb.is_always_local()
    return result.relabel(WORLD) if may_change or (hidden and result.unsure) else result


def _running(result: Classification, inner: list[tuple[Sequence[str], Classification]]) -> Classification:
    """A command has the worst class of those that it runs."""
    result.inner = [(argv, kind) for argv, kind in inner if kind.label != LOCAL]
    places = {(kind.target, kind.git_dir) for _, kind in result.inner if kind.world}
    result.relabel(WORLD if places else UNSURE if result.inner else LOCAL, "inner")
    if len(places) == 1 and not result.git_dir:
        result.target, result.git_dir = places.pop()
    return result


def _judge_alias(reading: Reading, call: _Call) -> Classification | None:
    if "git-aliases" not in reading.syntax or reading.path or reading.wrapped or not call.aliases:
        return None
    meaning = call.aliases(reading.operands[0], reading.before, call.cwd, call.env)
    if not meaning:
        return None
    if meaning.startswith("!"):
        return _judge_inner([_shell_line(meaning[1:], reading.after)], reading, call)
    argv = [reading.tool.name, *reading.before, *_split(meaning), *reading.after]
    return _classify(argv, call.deeper(call.cwd, {}, call.aliases))


def _with_environment(reading: Reading, call: _Call) -> Reading | None:
    """The command as it is after TF_CLI_ARGS and its like have put their words in, if they are set."""
    variable = reading.tool.text("arguments_variable")
    if not variable:
        return None
    own = "_".join((variable, *reading.typed)).replace("-", "_")
    added = [word for name in dict.fromkeys((own, variable)) for word in _split(call.env.get(name, ""))]
    words, end = reading.scanner.words, reading.verbs_end
    return read(reading.tool, [*words[:end], *added, *words[end:]]) if added else None


def _split(text: str) -> list[str]:
    if not text:
        return []
    from kronicle_shims.front.shell.commands import split_words

    return split_words(text)
