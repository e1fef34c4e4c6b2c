"""Telling flags from operands, without knowing every flag.

The word after an unknown flag may be its value, so it is in doubt. A flag in doubt can make a command
world-changing, and never makes one local.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kronicle_shims.front.rules.table import Verb

SWITCH, VALUED, TEXT, OPTIONAL = "switches", "valued", "valued_unless_flag", "optional"
_CARRIERS = ("hosts", "databases", "sql", "graphql", "statement_files")  # Their flags take a value.
_SHORTEST_SURE_PREFIX = len("--dry")


class Flag:
    """`value` is None for a bare switch, and "false" for a negated one."""

    __slots__ = ("name", "sure", "value")

    def __init__(self, name: str, value: str | None, sure: bool) -> None:
        self.name = name
        self.value = value
        self.sure = sure


def flag_kinds(verb: Verb) -> dict[str, str]:
    kinds = dict.fromkeys(verb.words("help") + verb.words("local_if"), SWITCH)
    kinds |= {flag: VALUED for key in _CARRIERS for flag in verb.words(key) if flag.startswith("-")}
    for kind in (SWITCH, OPTIONAL, TEXT, VALUED):
        kinds.update(dict.fromkeys(verb.words(kind), kind))
    return kinds


class OperandScanner:
    """Hands out the operands one by one, and collects the flags that it passes."""

    def __init__(self, words: Sequence[str], syntax: Sequence[str]) -> None:
        self.words = list(words)
        self.syntax = syntax
        self.kinds: dict[str, str] = {}
        self.flags: list[Flag] = []
        self.position = 0
        self.in_doubt = False  # The operand that was just handed out may be a flag's value.
        self.trusting = True  # False once the tool may have stopped reading flags.
        self._doubt_next = False
        self._ended = False
        self._unlisted = SWITCH if "other-flags-are-switches" in syntax else None

    def next_operand(self) -> str | None:
        while self.position < len(self.words):
            word = self._take()
            self.in_doubt, self._doubt_next = self._doubt_next, False
            if self._ended or word == "-" or not word.startswith("-"):
                return word
            if not word.strip("-"):
                self.trusting = False
                self._ended = word == "--" and not self.in_doubt
            elif word.startswith("--") or "one-dash" in self.syntax:
                self._read_long(word)
            else:
                self._read_cluster(word)
        return None

    def start_again(self) -> None:
        """What follows is a command line of its own."""
        self._ended = False

    def _take(self) -> str:
        self.position += 1
        return self.words[self.position - 1]

    def _peek(self) -> str:
        return self.words[self.position] if self.position < len(self.words) else ""

    def _read_long(self, word: str) -> None:
        spelled, equals, attached = word.partition("=")
        name, value = spelled.lstrip("-"), attached if equals else None
        name = ("-" if len(name) == 1 and "one-dash" in self.syntax else "--") + name
        if name in self.kinds:
            self._add(name, value)
        elif name.lower().startswith("--no-"):
            self._read_negation(name, value)
        elif not word.startswith("--") and all(self.kinds.get("-" + c) == SWITCH for c in word[1:]):
            self._read_cluster(word)
        else:
            self._read_prefix(name, value)

    def _read_negation(self, name: str, value: str | None) -> None:
        on = True
        while name.lower().startswith("--no-"):
            name, on = "--" + name[len("--no-") :], not on
        if value is None and "boolean-words" in self.syntax:
            # Negations stack, and a `false` after them is one more.
            on ^= self._boolean_word(None) == "false"
            if on and self.kinds.get(name) == SWITCH:
                self.flags.append(Flag(name, None, self.trusting and not self.in_doubt))
                return
        spellings = (name, name[1:], *self._completions(name))
        self.flags += [Flag(spelling, "false", sure=False) for spelling in spellings]

    def _read_prefix(self, name: str, value: str | None) -> None:
        completions = self._completions(name)
        if len(completions) == 1 and len(name) >= _SHORTEST_SURE_PREFIX:
            self._add(completions[0], value)
            return
        guess = self._peek() if value is None and completions else value
        self.flags += [Flag(completion, guess, sure=False) for completion in completions]
        self._add(name, value)

    def _completions(self, name: str) -> list[str]:
        if "flag-prefixes" not in self.syntax:
            return []
        return [known for known in self.kinds if known.startswith(name)]

    def _read_cluster(self, word: str) -> None:
        for end, letter in enumerate(word[1:], 2):
            name, rest = "-" + letter, word[end:]
            kind = self.kinds.get(name, self._unlisted)
            if rest.startswith("=") or (rest and kind in (VALUED, OPTIONAL)):
                self._add(name, rest.removeprefix("="))
                return
            self._add(name, None)
            # The letters after an unknown one may be its value.
            self.in_doubt = self.in_doubt or kind is None

    def _add(self, name: str, value: str | None) -> None:
        kind = self.kinds.get(name, self._unlisted)
        if kind == SWITCH and "boolean-words" in self.syntax:
            value = self._boolean_word(value)
        elif value is None and self._takes_next(kind):
            value = self._separate_value()
        elif value is None and kind not in (SWITCH, TEXT):
            self._doubt_next = True
        self.flags.append(Flag(name, value, self.trusting and not self.in_doubt))

    def _takes_next(self, kind: str | None) -> bool:
        word = self._peek()
        if kind == TEXT:
            return word == "-" or not word.startswith("-")
        return kind == VALUED or (kind == OPTIONAL and word in ("true", "false", "always"))

    def _separate_value(self) -> str:
        value = self._peek()
        if self.in_doubt:
            self._doubt_next = True
        elif self.position < len(self.words):
            self._take()
        if value.startswith("--") and not value.strip("-"):
            self.trusting = False  # Some parsers never take `--` as a value.
        return value

    def _boolean_word(self, attached: str | None) -> str | None:
        if attached is None:
            return self._take() if self._peek() in ("true", "false") else None
        if attached not in ("true", "false"):
            self.words.insert(self.position, attached)  # `npm --json=publish` publishes.
        return attached
