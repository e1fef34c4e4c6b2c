"""Phrases such as "make release", by which a user names commands."""

from __future__ import annotations

from kronicle_shims.front.rules.table import Verb, tool_name
from kronicle_shims.front.rules.verbs import read

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Phrase:
    """`verbs` are the names that the tool's rules give to its first words; `rest` are the other words."""

    __slots__ = ("rest", "verbs")

    def __init__(self, tool: Verb | None, words: Sequence[str]) -> None:
        self.verbs: list[str] = []
        self.rest = list(words)
        if tool:
            reading = read(tool, words)
            self.verbs = reading.names()
            for word in (*reading.typed, *self.verbs[len(reading.typed) :]):
                if word in self.rest:
                    self.rest.remove(word)

    def covers(self, verbs: Sequence[str], words: Sequence[str]) -> bool:
        if not self.verbs and self.rest and verbs:
            return False
        return list(verbs[: len(self.verbs)]) == self.verbs and self.rest_is_in(words)

    def __len__(self) -> int:
        return 1 + len(self.verbs) + len(self.rest)

    def rest_is_in(self, words: Sequence[str]) -> bool:
        """In order, with anything between."""
        remaining = iter(words)
        return all(word in remaining for word in self.rest)


def phrases_for(name: str, tool: Verb | None, phrases: Sequence[str]) -> list[Phrase]:
    split = (phrase.split() for phrase in phrases)
    return [Phrase(tool, words[1:]) for words in split if words and tool_name(words[0]) == name]
