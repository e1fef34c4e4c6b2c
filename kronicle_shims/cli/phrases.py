"""A `--commands` option: phrases such as "terraform,kubectl apply"."""

from collections.abc import Iterable

from kronicle_shims.front import policy_phrases
from kronicle_shims.front.rules import mcp
from kronicle_shims.front.rules.table import has_rules, tool_name
from kronicle_shims.gate.command import Command
from kronicle_shims.gate.context import Context


def phrases_in(lists: Iterable[str]) -> list[str]:
    return [phrase.strip() for listed in lists for phrase in listed.split(",") if phrase.strip()]


def unknown_tools(context: Context, phrases: list[str]) -> list[str]:
    """Each may be a slip, or a tool that only another machine has, so it is said and not refused."""

    def tools_of(listed: list[str]) -> set[str]:
        return {tool_name(word) for phrase in listed for word in phrase.split()[:1]}

    settings = context.settings
    named = tools_of(
        [*settings.commands, *settings.added, *settings.world, *policy_phrases.world_in(context.cwd)]
    )
    unchecked = [
        phrase
        for phrase in phrases
        if not mcp.is_call(phrase)
        and not Command.of(phrase.split()[:1], context.cwd, {}, named=False).kind.world
    ]
    return sorted(tool for tool in tools_of(unchecked) - named if not has_rules(tool))
