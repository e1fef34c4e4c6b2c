"""Parsing `.kronicle.toml`. It comes with a clone, so only what is listed here is accepted."""

import posixpath
import re
from typing import Any

from kronicle_shims import __version__
from kronicle_shims.errors import PolicyError, how_to_install
from kronicle_shims.front import policy_phrases
from kronicle_shims.ledger.outputs import defined
from kronicle_shims.text.decode import NotText, decode

MAX_BYTES = 256 * 1024
TEMPLATE = """\
# kronicle's policy for this repository. Commit it. Every line is optional.

# An older kronicle refuses, and says to upgrade. Release 0.1.0 refuses too, for the key that it does not know.
# min_version = "0.2.0"

# Refuse when a document that the caller relies on has changed on this ref, and is not merged here yet.
# upstream = "origin/main"

# More commands, scripts and MCP tools that change the world, besides those that kronicle knows.
# world = ["make sync", "./scripts/rotate-keys.sh", "mcp:wiki/*"]

# By default a document gates every world-changing command of those who have read it.
# Instruction files (CLAUDE.md, AGENTS.md, ...) always do. Repeat this table as needed.
# [[document]]
# path = "docs/runbooks/*.md"                 # or: name = "runbook", a source from `kronicle track --name`
# commands = ["terraform", "kubectl apply"]   # gates only these; default all
# under = "infra/prod"                        # only commands that act here; default anywhere
# required = true                             # an actor that never read it is refused too
"""
_REF = r"(?![-/])(?!.*(\.\.|//|@\{))[^\x00-\x20\x7f~^:?*\[\\]+(?<![/.])"


class _Mistake(Exception):
    def __init__(self, key: str, what: str) -> None:
        super().__init__(f"`{key}` {what}")


def parse(path: str, data: bytes) -> dict[str, Any]:
    if len(data) > MAX_BYTES:
        raise PolicyError(f"{path} is over {MAX_BYTES // 1024} KiB. Shorten it.")
    import tomllib  # It is slow to import, and most projects have no policy.

    try:
        table = tomllib.loads(text := decode(data))
        if "local" in table:
            raise _Mistake("local", "is not for a repository to say: use `kronicle shim install --local`")
        _require_version(path, table.get("min_version", "0"))
        _known_keys("", table, ("min_version", "upstream", "world", "document"))
        _check_world(table.get("world", []), text)
        return {"upstream": _upstream(table), "rules": _rules(table.get("document", []))}
    except (NotText, ValueError, RecursionError) as error:
        raise PolicyError(f"{path} is not valid TOML: {error}. Correct it.") from None
    except _Mistake as mistake:
        raise PolicyError(f"{path}: {mistake}. Correct it.") from None


def _require_version(path: str, wanted: object) -> None:
    """This comes first, since the other keys may be a later release's."""
    if not (isinstance(wanted, str) and re.fullmatch(r"[0-9]{1,9}(\.[0-9]{1,9}){0,2}", wanted)):
        raise _Mistake("min_version", 'must be a version in quotes, such as "0.2.0"')
    needed, own = ([int(part) for part in re.findall("[0-9]+", text)] for text in (wanted, __version__))
    if own < needed:
        raise PolicyError(
            f"{path} needs kronicle {wanted} or later (`min_version`), and this is {__version__}. "
            f"To upgrade, {how_to_install()}."
        )


def _known_keys(prefix: str, table: dict[str, Any], known: tuple[str, ...]) -> None:
    for key in table:
        if key not in known:
            raise _Mistake(prefix + key, f"is not a known key (those are {', '.join(known)})")


def _upstream(table: dict[str, Any]) -> str:
    ref = table.get("upstream", "")
    if "upstream" in table and not (isinstance(ref, str) and re.fullmatch(_REF, ref)):
        raise _Mistake("upstream", 'must be the name of a git ref, such as "origin/main"')
    return str(ref)


def _check_world(phrases: object, text: str) -> None:
    """`front/policy_phrases.py` is what reads them."""
    if phrases == []:
        return
    if phrases != policy_phrases.phrases(text):
        raise _Mistake("world", 'must be a list of phrases without escapes, such as ["make sync"]')
    for phrase in policy_phrases.phrases(text):
        if not policy_phrases.may_name(phrase):
            raise _Mistake("world", f'cannot have "{phrase}", which an agent needs in order to read')
        if phrase.startswith("mcp__"):  # As some hosts write it.
            raise _Mistake("world", f'cannot have "{phrase}". Write an MCP tool as mcp:SERVER/TOOL')


def _rules(tables: object) -> list[dict[str, Any]]:
    if not isinstance(tables, list) or not all(isinstance(table, dict) for table in tables):
        raise _Mistake("document", "must be written as [[document]] tables")
    return [_rule(f"document[{number}].", table) for number, table in enumerate(tables, 1)]


def _rule(prefix: str, table: dict[str, Any]) -> dict[str, Any]:
    _known_keys(prefix, table, ("path", "name", "commands", "under", "required"))
    commands = table.get("commands")
    is_list = isinstance(commands, list) and all(isinstance(item, str) and item.strip() for item in commands)
    if commands is not None and not (is_list and commands):
        raise _Mistake(prefix + "commands", 'must list at least one command, such as ["kubectl apply"]')
    if not isinstance(table.get("required", False), bool):
        raise _Mistake(prefix + "required", "must be true or false")
    under = _inner_path(prefix + "under", table.get("under", "."))
    if any(character in under for character in "*?"):
        raise _Mistake(prefix + "under", "must be a folder, not a pattern")
    name = table.get("name", "")
    if "name" in table and ("path" in table or not (isinstance(name, str) and defined.NAME.fullmatch(name))):
        raise _Mistake(prefix + "name", 'must be the name of a source, such as "runbook", in place of `path`')
    return {
        "name": name,
        "path": "" if name else _inner_path(prefix + "path", table.get("path")),
        "commands": commands or [],
        "under": "" if under == "." else under,
        "required": table.get("required", False),
    }


def _inner_path(key: str, value: object) -> str:
    if not isinstance(value, str) or not value or "\0" in value:
        raise _Mistake(key, "must be a path in the repository")
    value = value.replace("\\", "/")
    if value.startswith(("/", "~")) or value[1:2] == ":" or ".." in value.split("/"):
        raise _Mistake(key, "must stay inside the repository")
    return posixpath.normpath(value)
