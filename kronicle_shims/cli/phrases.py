"""A `--commands` option: phrases such as "terraform,kubectl apply"."""

from collections.abc import Iterable

from kronicle_shims.front.rules.table import known_tools, tool_name
from kronicle_shims.gate.context import Context


def phrases_in(lists: Iterable[str]) -> list[str]:
    return [phrase.strip() for listed in lists for phrase in listed.split(",") if phrase.strip()]


def unknown_tools(context: Context, phrases: list[str]) -> list[str]:
    """Each may be a slip, or a tool that only another machine has, so it is said and not refused."""

    def tools_of(listed: list[str]) -> set[str]:
        return {tool_name(word) for phrase in listed for word in phrase.split()[:1]}

    shimmed = tools_of([*context.settings.commands, *context.settings.world])
    return sorted(tools_of(phrases) - shimmed - set(known_tools()))
