"""A rule file's `points_at`: which cluster, workspace or account a command would act on. Nothing is asked here."""

from __future__ import annotations

import os

from kronicle_shims.files import native
from kronicle_shims.front.rules import programs
from kronicle_shims.front.rules.table import Verb, load_program, load_tool, tool_name
from kronicle_shims.front.rules.target import locate
from kronicle_shims.front.rules.verbs import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from kronicle_shims.front.shell.commands import SimpleCommand

ANY_WORD = "*"  # In a phrase.


class Aim:
    """One command's use of a target. `place` is where its tool will look that up: some files, or a folder."""

    __slots__ = ("given", "place", "rule")

    def __init__(self, rule: Verb, given: Mapping[str, str | None], folder: str) -> None:
        self.rule = rule
        self.given = given  # The values of its flags and, each behind a `$`, of its variables.
        usual = (os.name == "nt" and rule.text("usual_place_on_windows")) or rule.text("usual_place")
        named = [value for name in rule.words("place") if (value := given.get(name))]
        parts = filter(None, (named[-1] if named else usual).split(os.pathsep))
        self.place = os.pathsep.join(dict.fromkeys(_absolute(part, folder) for part in parts))

    @property
    def key(self) -> str:
        return key_of(self.rule.name, self.place)

    def names(self, rule_key: str) -> bool:
        """Whether it has one of the flags or variables that the rule lists under that key."""
        return any(self.given.get(name, "") != "" for name in self.rule.words(rule_key))


def key_of(name: str, place: str) -> str:
    return f"{name} {place}"


def rule_named(name: str) -> Verb | None:
    """A target's name starts with the tool whose rule file describes it, as `kubectl:context` does."""
    tool = load_tool(name.partition(":")[0]) if ":" in name else None
    spec = tool.spec.get("points_at", {}) if tool else {}
    return Verb(name, spec) if spec.get("name") == name else None


def aim(argv: Sequence[str], cwd: str, env: Mapping[str, str], *, is_located: bool = False) -> Aim | None:
    """None for a tool that points at nothing. With `is_located`, a flag such as `-chdir` is already in `cwd`."""
    tool = load_tool(tool_name(argv[0]))
    own = tool.spec.get("points_at") if tool else None
    if not (tool and own):
        return None
    described = None if "ask" in own else rule_named(own["name"])
    reading = read(tool, argv[1:])
    flags = {flag.name: flag.value for flag in reading.places}
    rule = Verb(own["name"], {**(described.spec if described else {}), **own})
    return Aim(rule, {**_variables(env), **flags}, cwd if is_located else locate(reading, cwd, env)[0])


def first_uses(commands: Sequence[SimpleCommand], relied: Sequence[str]) -> list[Aim]:
    """`relied` are the keys of the targets that the agent relies on already."""
    aims = (aim(launched(command.argv), command.cwd, {**os.environ, **command.env}) for command in commands)
    return [each for each in aims if each and each.key not in relied and may_ask(each.rule, each.place)]


def launched(argv: Sequence[str]) -> Sequence[str]:
    """The tool's own command, where a launcher such as `uv run` or `aws-vault exec` stands before it."""
    name = tool_name(argv[0])
    rules = load_tool(name) or load_program(name)
    if rules is None:
        inner = [] if programs.is_plain(argv[0]) else programs.carried_command(argv)
    else:
        verb = read(rules, argv[1:]).verb
        is_launcher = verb.text("runs") in ("program", "command", "verbs") or verb.words("runs_after")
        starts = range(1, len(argv)) if is_launcher else ()
        inner = next((list(argv[at:]) for at in starts if load_tool(tool_name(argv[at]))), [])
    return launched(inner) if inner else argv


def without_flags(rule: Verb, folder: str, env: Mapping[str, str]) -> Aim:
    return Aim(rule, _variables(env), folder)


def may_ask(rule: Verb, place: str) -> bool:
    """Some tools load programs from their place, so a command line or the store must not get to choose that."""
    if "$" in place:  # The shell has yet to fill it in.
        return False
    own = (without_flags(rule, os.sep, env).place for env in (os.environ, dict[str, str]()))
    return bool(rule.spec.get("place_is_data")) or place in own


def is_phrase(phrase: str, argv: Sequence[str]) -> bool:
    """Its words come in order, with anything between."""
    tool, *wanted = phrase.split()
    if tool != tool_name(argv[0]):
        return False
    words = (word for word in argv[1:] if word == "-" or not word.startswith("-"))
    return all(any(name in (word, ANY_WORD) for word in words) for name in wanted)


def are_known(commands: Sequence[SimpleCommand], relied: Sequence[str], switches: Sequence[str]) -> bool:
    """Whether they neither use a target for the first time, nor may switch one."""
    argvs = [launched(command.argv) for command in commands] if switches else []
    may_switch = any(is_phrase(phrase, argv) for argv in argvs for phrase in switches)
    return not (may_switch or first_uses(commands, relied))


def _variables(env: Mapping[str, str]) -> dict[str, str | None]:
    return {f"${name}": value for name, value in env.items()}


def _absolute(path: str, folder: str) -> str:
    """Links in `path` stay as they are, since pointing one elsewhere is a way to switch."""
    path = native(os.path.expanduser(os.path.expandvars(path)))
    return os.path.normpath(path if os.path.isabs(path) else os.path.join(os.path.realpath(folder), path))
