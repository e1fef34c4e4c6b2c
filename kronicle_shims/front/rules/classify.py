"""The one classifier. What it is unsure of is world-changing: a needless check costs milliseconds."""

from __future__ import annotations

import os

from kronicle_shims.front.rules.flags import SWITCH
from kronicle_shims.front.rules.phrases import phrases_for
from kronicle_shims.front.rules.scripts import any_sounds_world_changing
from kronicle_shims.front.rules.table import known_tools, load_tool, names, tool_name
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
    """`words` are the tool and its verbs by their proper names, or only the tool when they are unsure."""

    __slots__ = ("git_dir", "rule", "target", "words", "world")

    def __init__(self, world: bool, rule: str, target: str, git_dir: str, words: tuple[str, ...]) -> None:
        self.world = world
        self.rule = rule
        self.target = target
        self.git_dir = git_dir
        self.words = words


class _Call:
    """The circumstances of a command. One that is run by another has no `aliases`, since that may change them."""

    __slots__ = ("aliases", "cwd", "depth", "env", "phrases")

    def __init__(
        self, cwd: str, env: Mapping[str, str], phrases: Sequence[str], depth: int, aliases: Aliases | None
    ) -> None:
        self.cwd = cwd
        self.env = env
        self.phrases = phrases
        self.depth = depth
        self.aliases = aliases


def classify(
    argv: Sequence[str], cwd: str, env: Mapping[str, str], world: Sequence[str], aliases: Aliases
) -> Classification:
    """`world` holds the user's own phrases for what is world-changing, such as "just release"."""
    return _classify(argv, _Call(os.path.abspath(cwd), env, world, 0, aliases))


def matches(phrase: str, argv: Sequence[str], classification: Classification) -> bool:
    """Does "terraform" or "kubectl apply" name this command? When unsure, it does."""
    name, *verbs = classification.words
    for wanted in phrases_for(name, load_tool(name), [phrase]):
        if not wanted.verbs:
            return wanted.rest_is_in(argv[1:])
        same_verbs = all(a == b for a, b in zip(verbs, wanted.verbs, strict=False))
        # An alias can hide the other words too.
        return same_verbs and (not verbs or verbs[0] not in argv or wanted.rest_is_in(argv[1:]))
    return False


def _classify(argv: Sequence[str], call: _Call) -> Classification:
    name, words = tool_name(argv[0]) if argv else "", argv[1:]
    tool = load_tool(name)
    phrases = phrases_for(name, tool, call.phrases)
    if tool is None:
        listed = any(phrase.rest_is_in(words) for phrase in phrases)
        rule = "phrase" if listed else "no-phrase" if phrases else "no-rules"
        return Classification(listed or not phrases, f"{name}:{rule}", call.cwd, "", (name,))
    reading = read(tool, words)
    result = _judge(reading, call)
    if not result.world and (supplied := _with_environment(reading, call)):
        supplied.places = reading.places
        again = _judge(supplied, call)
        result = again if again.world else result
    if not result.world and any(phrase.covers(reading.names(), words) for phrase in phrases):
        return _verdict(reading, call, True, "phrase")
    return result


def _judge(reading: Reading, call: _Call) -> Classification:
    verb = reading.verb
    runs, default = verb.text("runs"), verb.text("class")
    if reading.harmless == "help" and "help-anywhere" in reading.syntax:
        return _verdict(reading, call, False, "help")
    if reading.unsure or call.depth > _DEEPEST:
        return _verdict(reading, call, True, "unsure")
    if reading.operand is not None and not runs and not default:
        return _judge_alias(reading, call) or _verdict(reading, call, True, "unknown")
    if reading.harmless and not verb.is_always_local():
        return _verdict(reading, call, False, reading.harmless)
    if _has_world_flag(reading):
        return _verdict(reading, call, True, "flag")
    if lines := _inner_lines(reading):
        return _judge_inner(lines, reading, call)
    if reading.operand is None:
        return _verdict(reading, call, (verb.text("bare") or default) == "world")
    if runs:
        return _verdict(reading, call, _is_named_for_the_world(reading), "name")
    return _verdict(reading, call, default == "world")


def _verdict(reading: Reading, call: _Call, world: bool, reason: str = "") -> Classification:
    name = reading.tool.name
    rule = ".".join((name, *reading.path)) + (f":{reason}" if reason else "")
    verbs = () if reason in ("unsure", "inner") else reading.names()
    return Classification(world, rule, *locate(reading, call.cwd, call.env), (name, *verbs))


def _has_world_flag(reading: Reading) -> bool:
    return any(_is_given(entry, reading) for entry in reading.verb.words("world_if"))


def _is_given(entry: str, reading: Reading) -> bool:
    """An entry is a flag, or `flag=text` for one whose value contains that text."""
    name, _, text = entry.partition("=")
    is_switch = reading.scanner.kinds.get(name) == SWITCH
    given = False
    # The `-c` of `docker exec web sh -c ls` is not docker's.
    for flag in reading.places if name in reading.tool.words("valued") else reading.flags:
        if flag.name == name and is_switch and flag.value == "false":
            given = given and not flag.sure
        elif flag.name == name:
            given = given or text in (flag.value or "").lower()
    return given


def _is_named_for_the_world(reading: Reading) -> bool:
    if reading.verb.text("runs") == "targets":
        return any_sounds_world_changing([word for word in reading.operands if "=" not in word])
    script = reading.operands[0]
    # pnpm runs every script that matches /a pattern/, and yarn takes a glob.
    return script.startswith("/") or "*" in script or any_sounds_world_changing([script])


def _inner_lines(reading: Reading) -> list[str]:
    carriers = reading.verb.words("runs_flags")
    lines = [flag.value or "" for flag in reading.flags if flag.name in carriers]
    runs, program = reading.verb.text("runs"), reading.operand
    # With no script of that name, pnpm and yarn run the program.
    is_tool = runs == "script" and "flags-after-script" not in reading.syntax and program in known_tools()
    if program is not None and (runs == "command" or is_tool):
        lines.append(_shell_line(program, reading.after))
    return lines


def _shell_line(start: str, arguments: Sequence[str]) -> str:
    return start + "".join(" '" + word.replace("'", "'\\''") + "'" for word in arguments)


def _judge_inner(lines: Sequence[str], reading: Reading, call: _Call) -> Classification:
    """Git hides its children from PATH, so what another command will run is judged from outside."""
    from kronicle_shims.front.shell.commands import simple_commands  # Few commands need it.

    result = _verdict(reading, call, False, "inner")
    commands = [command for line in lines for command in simple_commands(line, result.target)]
    targets = {target for command in commands if (target := _world_target(command, call))}
    result.world = bool(targets)
    if len(targets) == 1 and not result.git_dir:
        result.target = targets.pop()
    return result


def _world_target(command: SimpleCommand, call: _Call) -> str | None:
    """The folder that an inner command acts on, or None if it is plainly local."""
    name = tool_name(command.argv[0])
    tool = load_tool(name)
    env = {**call.env, **command.env}
    result = _classify(command.argv, _Call(command.cwd, env, call.phrases, call.depth + 1, None))
    # `./test` is the project's own script, whatever its name.
    is_installed = os.path.basename(os.path.dirname(command.argv[0]) or "bin") in ("bin", ".bin", "Scripts")
    if result.rule.endswith(":no-rules") and is_installed and name in names("local_programs"):
        return None
    if not command.unexpanded:
        return result.target if result.world else None
    settled = tool is not None and not result.world and read(tool, command.argv[1:]).verb.is_always_local()
    return None if settled else call.cwd if "$" in result.target else result.target


def _judge_alias(reading: Reading, call: _Call) -> Classification | None:
    if "git-aliases" not in reading.syntax or reading.path or reading.wrapped or not call.aliases:
        return None
    meaning = call.aliases(reading.operands[0], reading.before, call.cwd, call.env)
    if not meaning:
        return None
    if meaning.startswith("!"):
        return _judge_inner([_shell_line(meaning[1:], reading.after)], reading, call)
    argv = [reading.tool.name, *reading.before, *_split(meaning), *reading.after]
    return _classify(argv, _Call(call.cwd, call.env, call.phrases, call.depth + 1, call.aliases))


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
    from kronicle_shims.front.shell.commands import split_words  # Few commands need it.

    return split_words(text)
