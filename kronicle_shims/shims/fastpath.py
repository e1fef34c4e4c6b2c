"""What a shim may run without starting Python. It is derived from the rules, so the two cannot drift."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kronicle_shims.front.rules.flags import SWITCH, VALUED, flag_kinds
from kronicle_shims.front.rules.phrases import phrases_for
from kronicle_shims.front.rules.table import Verb, load_tool, names, tool_name


class FastPath(NamedTuple):
    """A script walks the words from the left. The first that it does not skip decides."""

    unless_env: tuple[str, ...] = ()  # If one of these variables is not empty, nothing is certain.
    skip: tuple[str, ...] = ()
    skip_with_value: tuple[str, ...] = ()  # Skipped together with the next word.
    skip_prefixes: tuple[str, ...] = ()
    verbs: tuple[str, ...] = ()  # Local, whatever follows.
    pairs: tuple[tuple[str, str], ...] = ()  # Local with the very next word, whatever follows.
    last: tuple[str, ...] = ()  # Local if no word follows.
    bare: bool = False  # Local if no word is left.


def fast_path(tool: str, world: Sequence[str] = ()) -> FastPath:
    name = tool_name(tool)
    root = load_tool(name)
    phrases = phrases_for(name, root, world)
    if (
        root is None
        or root.text("operands")
        or any(not phrase.verbs and not phrase.rest for phrase in phrases)
    ):
        return FastPath()
    claimed = {phrase.verbs[0] for phrase in phrases if phrase.verbs}
    verbless_is_free = all(phrase.verbs for phrase in phrases)
    children = [(word, verb) for word, verb in _spelled_out(root) if verb.name not in claimed]
    alone = [word for word, verb in children if _is_local_alone(verb, root)]
    variable = root.text("arguments_variable")
    kinds = flag_kinds(root)
    flags = root.words("fast_flags") or [flag for flag in kinds if flag not in root.words("help")]
    valued = [flag for flag in flags if kinds[flag] == VALUED]
    return FastPath(
        unless_env=(variable, *(f"{variable}_{word}" for word in alone)) if variable else (),
        skip=tuple(flag for flag in flags if kinds[flag] == SWITCH),
        # Terraform's `-chdir` takes its value only after `=`.
        skip_with_value=() if "flags-first" in root.words("syntax") else tuple(valued),
        skip_prefixes=tuple(_prefixes(root, valued)),
        verbs=(*(word for word, verb in children if verb.is_always_local()), *_scripts(root, claimed)),
        pairs=tuple((word, second) for word, verb in children for second in _local_after(verb)),
        last=(*alone, *(_verbless(root) if verbless_is_free else ())),
        bare=verbless_is_free and _is_local_alone(root, root),
    )


def _spelled_out(verb: Verb) -> list[tuple[str, Verb]]:
    """Its sub-verbs by every spelling. A script matches no patterns."""
    return [(word, child) for words, child in verb.children() for word in words if "*" not in word]


def _is_local_alone(verb: Verb, root: Verb) -> bool:
    if verb.is_always_local() or (verb.text("bare") or verb.text("class")) == "world":
        return False
    # A flag that the script skipped may be the one that makes it world-changing.
    return set(verb.words("world_if")).isdisjoint(root.words("valued") + root.words("switches"))


def _prefixes(root: Verb, valued: list[str]) -> Iterator[str]:
    syntax = root.words("syntax")
    for flag in valued:
        if flag.startswith("--"):
            yield f"{flag[1:] if 'flags-first' in syntax else flag}="
    if "toolchain-first" in syntax:
        yield "+"


def _scripts(root: Verb, claimed: set[str]) -> list[str]:
    """The scripts that run without the word `run`."""
    implied = root.child(root.text("default_verb"))
    if not implied or implied.name in claimed or implied.text("runs") != "script":
        return []
    return [script for script in sorted(names("everyday_scripts")) if not root.child(script)]


def _local_after(verb: Verb) -> list[str]:
    if verb.text("runs") == "script":
        return [script for script in sorted(names("everyday_scripts")) if not verb.child(script)]
    return [word for word, child in _spelled_out(verb) if child.is_always_local()]


def _verbless(root: Verb) -> list[str]:
    targets = sorted(names("everyday_scripts")) if root.text("runs") == "targets" else []
    flags = ["--help", "-h", "--version", "-v"]
    return [*(flag for flag in flags if flag in root.words("help") or _is_local_alone(root, root)), *targets]
