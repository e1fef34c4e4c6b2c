"""Most shell lines only run plain programs and local verbs, which shows without the parser and the classifier.

The words come from the rule files. A test holds that the classifier agrees about each of them.
"""

from __future__ import annotations

import os

from kronicle_shims import files
from kronicle_shims.front import calls, jsonlite, policy_phrases

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_RULES = os.path.join(os.path.dirname(__file__), "rules", "")
# These are plain too, but they run another command, bear on the next one, or must be noted.
_NOT_ALONE = ("command", "env", "export", "kronicle", "popd", "pushd")
_NEED_READING = ("arguments_variable", "like", "points_at")
_PLACES = ("folder", "git_dir", "manifest", "project", "work_tree")


def is_local(line: str, cwd: str, phrases: Sequence[str], shimmed: Sequence[str]) -> bool:
    """False for "don't know", as it is for any program that `phrases` name. `line` is a POSIX shell's."""
    commands = calls.rough_commands(line)
    if commands is None:
        return False
    moves = [words[1:] for words in commands if words[0] == "cd"]
    if moves and (len(moves) > 1 or len(moves[0]) != 1 or not _is_spelled_out(moves[0][0])):
        return False
    folders = [cwd, *(os.path.normpath(os.path.join(cwd, files.native(step))) for [step] in moves)]
    said = [*phrases, *(phrase for folder in folders for phrase in policy_phrases.world_in(folder))]
    claimed, listed = " ".join(said).lower(), " ".join(shimmed).lower()
    return all(name not in claimed and _is_local(name, words, listed) for name, *words in commands)


def _is_spelled_out(word: str) -> bool:
    return word[0] not in "-+" and all(letter.isalnum() or letter in "/.-_" for letter in word)


def _is_local(name: str, words: list[str], listed: str) -> bool:
    if name in _NOT_ALONE or not (name.islower() and name.replace("-", "").isalnum()):
        return False
    try:
        tool = _read(f"tools/{name}.json")
    except FileNotFoundError:
        names = _read("names.json")
        lists = (_text(names, f"{kind}_programs") for kind in ("reading", "file", "local"))
        return name not in listed and any(f" {name} " in text for text in lists)
    # The repository in another folder may declare more.
    places = [word for key in _PLACES for word in _text(tool, key).split()]
    has_own_flags = " globals-first " not in _text(tool, "syntax") and any("-" in word for word in words[1:])
    if (places and has_own_flags) or any(word[1:] in os.environ for word in places if word[0] == "$"):
        return False
    verb, local = "".join(words[:1]), _text(tool, "local").replace("|", " ")
    return (
        verb != ""
        and "*" not in verb
        and f" {verb} " in local
        and not any(key in tool for key in _NEED_READING)
    )


def _text(rule: dict[str, Any], key: str) -> str:
    value = rule.get(key, "")
    return f" {value if isinstance(value, str) else ' '.join(value)} "


def _read(name: str) -> dict[str, Any]:
    rule: dict[str, Any] = jsonlite.loads(files.read(_RULES + name).decode())
    return rule
