"""Calls of MCP tools. No host shows a tool's read-only hint, so the words of its name decide, by `mcp.json`."""

from __future__ import annotations

import os

from kronicle_shims import files
from kronicle_shims.front import jsonlite, policy_phrases
from kronicle_shims.front.hosts import MCP, UNNAMED_SERVER
from kronicle_shims.front.rules.scripts import parts
from kronicle_shims.front.rules.table import LOCAL, UNSURE, WORLD, Verb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def is_call(word: str) -> bool:
    return word.startswith(MCP)


def judge(call: str, cwd: str, world: Sequence[str], local: Sequence[str]) -> tuple[str, str]:
    """The class, and what decided it. The repository around `cwd` adds its patterns to `world`."""
    world = [*world, *policy_phrases.world_in(cwd)]
    server, tool = _names(call)
    # A wide pattern must not stop the reads that would clear it.
    patterns = [pattern for pattern in world if server != "kronicle" or _names(pattern)[0] == server]
    checked, exempt = _closest(patterns, call), _closest(local, call)
    if checked or exempt:
        return WORLD if checked >= exempt else LOCAL, "phrase"
    return _by_words(parts(server), parts(tool))


def matches(pattern: str, call: str) -> bool:
    """A pattern is `mcp:SERVER/TOOL`, with `*` for any text. Without a tool, it names all the server's."""
    if not (is_call(pattern) and is_call(call)):
        return False
    wanted_server, wanted_tool = _names(pattern)
    server, tool = _names(call)
    splits = [(server, tool)]
    # Some hosts join the two names with a character that the server's may hold too.
    if "*" not in wanted_server and f"{server}_{tool}".lower().startswith(f"{wanted_server.lower()}_"):
        splits.append((wanted_server, tool[len(wanted_server) - len(server) :]))
    return any(
        len(name) >= len(server) and _fits(wanted_server, name) and _fits(wanted_tool or "*", rest)
        for name, rest in splits
    )


def plain(call: str) -> str:
    """Hosts differ in which punctuation they turn into `_`."""
    return MCP + "".join(letter if letter.isalnum() or letter in "/*" else "_" for letter in call[len(MCP) :])


def _names(call: str) -> tuple[str, str]:
    server, _, tool = plain(call)[len(MCP) :].partition("/")
    return server, tool


def _fits(pattern: str, name: str) -> bool:
    first, *others = pattern.lower().split("*")
    name = name.lower()
    if not (others and name.startswith(first)):
        return name == first
    rest = name[len(first) :]
    for piece in others[:-1]:
        if piece not in rest:
            return False
        rest = rest[rest.index(piece) + len(piece) :]
    return rest.endswith(others[-1])


def _closest(patterns: Sequence[str], call: str) -> int:
    """How much of the call the best pattern spells out. 0 if none names it."""
    return max((sum(map(str.isalnum, pattern)) for pattern in patterns if matches(pattern, call)), default=0)


def _by_words(server: list[str], tool: list[str]) -> tuple[str, str]:
    known = _word_lists()
    telling = set() if known["remote_servers"] & {*server} else {*server} - known["fillers"]
    # `time` is this machine's clock, but `time-tracker` is somebody's service.
    is_here = telling & known["local_servers"] or (telling and telling <= known["local_names"])
    if (is_here or known["local_tools"] & {*tool[:1]}) and not known["outward"] & {*tool}:
        return LOCAL, "local-server"
    if server == [UNNAMED_SERVER] and "_".join(tool) in known["file_tools"]:
        return UNSURE, "file-tool"
    if tool[: len(server)] == server and not {*server[-1:]} & (known["outward"] | known["writes"]):
        tool = tool[len(server) :] or tool  # As in `slack_post_message`.
    clauses = " ".join(tool).replace(" or ", " and ").replace(" then ", " and ").split(" and ")
    first, *others = (_of_clause(clause.split(), known) for clause in clauses)
    if first[0] == UNSURE and telling & known["reading_servers"]:
        first = LOCAL, "reading-server"
    # What follows `and` may be only a second object, as in `get_users_and_groups`.
    return next((found for found in (first, *others) if found[0] == WORLD), first)


def _word_lists() -> dict[str, set[str]]:
    text = files.read(os.path.join(os.path.dirname(__file__), "mcp.json")).decode()
    lists = Verb("mcp", jsonlite.loads(text))
    return {key: set(lists.words(key)) for key in lists.spec}


def _of_clause(words: list[str], known: dict[str, set[str]]) -> tuple[str, str]:
    """A word that is only ever a verb decides before one that may be a noun, as `release` in `release_get`."""
    pairs = (f"{first}-{second}" for first, second in zip(words, words[1:], strict=False))  # noqa: RUF007
    if pair := next((pair for pair in pairs if pair in known["reading_pairs"]), ""):
        return LOCAL, pair
    reads, writes = known["reads"], known["writes"]
    verbs = [word for word in words if word in reads or word in writes]
    if verbs and verbs[0] in writes:
        return WORLD, verbs[0]
    if verbs and verbs[0] in known["also_nouns"] and words[-1] in known["last_verbs"]:
        return WORLD, words[-1]  # As in `search_index_delete`.
    if verbs:
        return (UNSURE if words[0] in known["leading"] else LOCAL), verbs[0]
    reading = [word for word in words if word in known["reading_nouns"]]
    writing = [word for word in words if word in known["writing_nouns"]]
    if writing and not reading:
        return WORLD, writing[0]
    if words and words[0].startswith(tuple(known["glued_reads"])) and not writing:  # As in `listmodels`.
        return LOCAL, words[0]
    # `deploy_status` asks, but `deploy_docs` may not. A query with no subject may be any SQL.
    may_act = words[:1] == writing[:1] and not known["state_nouns"] & {*words[-1:]}
    if reading and not may_act and words[0] not in known["leading"] and (words[-1] != "query" or reading[1:]):
        return (UNSURE if words[-1] in writing else LOCAL), reading[0]
    return UNSURE, "no-verb"
