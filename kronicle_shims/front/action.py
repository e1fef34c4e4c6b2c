"""The class of a command or an MCP call here: the rules, with what the install and the repository add."""

from __future__ import annotations

from kronicle_shims.front.hosts import MCP
from kronicle_shims.front.rules.classify import Classification, classify, matches
from kronicle_shims.front.rules.table import tool_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from kronicle_shims.front.rules.classify import Aliases
    from kronicle_shims.front.settings import Settings


def judge(
    argv: Sequence[str],
    cwd: str,
    env: Mapping[str, str],
    settings: Settings,
    aliases: Aliases,
    *,
    named: bool,
) -> Classification:
    """`named` is for a shim or `pulse`, which are asked about this very program. A hook sees them all."""
    if argv[0].startswith(MCP):
        from kronicle_shims.front.rules import mcp  # No shim needs it.

        verdict = mcp.judge(argv[0], cwd, settings.world, settings.local)
        return Classification(False, "mcp", cwd, "", (argv[0],)).relabel(*verdict)
    listed = (tool for tool in (*settings.commands, *settings.added) if tool not in settings.dropped)
    named = named or tool_name(argv[0]) in map(tool_name, listed)

    def by(world: Sequence[str]) -> Classification:
        return classify(argv, cwd, env, _of_programs(world), aliases, local=local, named=named)

    local = _of_programs(settings.local)
    found = by(settings.world)
    # Apart, since a phrase for a tool without rules also makes that tool's other calls local.
    if not found.world and (more := _declared(found.target)):
        stricter = by([*settings.world, *more])
        found = stricter if stricter.world else found
    found.unsure = found.unsure and settings.unknown == "check"
    return found


def is_named(phrase: str, argv: Sequence[str], kind: Classification) -> bool:
    """Whether a freeze or a document that is only for `phrase` is about this command."""
    if not (phrase.startswith(MCP) or argv[0].startswith(MCP)):
        return matches(phrase, argv, kind)
    from kronicle_shims.front.rules import mcp

    return mcp.matches(phrase, argv[0])


def _declared(folder: str) -> list[str]:
    """The import is late, since what the rules call world-changing does not need it."""
    from kronicle_shims.front import policy_phrases

    return policy_phrases.world_in(folder)


def _of_programs(phrases: Sequence[str]) -> list[str]:
    return [phrase for phrase in phrases if not phrase.startswith(MCP)]
