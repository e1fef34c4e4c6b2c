"""Walks a command line down its tool's tree of verbs. It decides nothing."""

from __future__ import annotations

from kronicle_shims.front.rules.flags import SWITCH, Flag, OperandScanner, flag_kinds
from kronicle_shims.front.rules.table import Verb, is_verb

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


class Reading:
    """Where the walk ended, and what it met on the way."""

    def __init__(self, tool: Verb, words: Sequence[str]) -> None:
        self.tool = tool
        self.syntax = tool.words("syntax")
        self.scanner = OperandScanner(words, self.syntax)
        self.verb = tool
        self.path: list[str] = []  # The verbs' names.
        self.typed: list[str] = []  # The same verbs, as they were spelled.
        self.verbs_end = 0  # The index of the word after the last verb.
        self.operand: str | None = None  # The first word that is no flag and no verb.
        self.before: list[str] = []  # The words before that one.
        self.after: list[str] = []  # The words after it.
        self.operands: list[str] = []  # It and the later operands, where the verb reads flags among them.
        self.last_sure = 0  # The index of the last of those that cannot be a flag's value.
        self.unsure = False  # A word that decides may be the value of an unknown flag.
        self.harmless = ""  # "help" or "dry-run", if such a flag is certainly on.
        self.wrapped = False  # The verbs came after a prefix such as `for-each-repo`.
        self.places: list[Flag] = []  # The tool's own flags, which may name a folder.
        self.help = tool.words("help")
        self.scanner.kinds = flag_kinds(tool)

    @property
    def flags(self) -> list[Flag]:
        return self.scanner.flags

    def values(self, key: str) -> list[str]:
        """Those given to the flags that the verb's rule lists under `key`."""
        listed = self.verb.words(key)
        return [flag.value or "" for flag in self.flags if flag.name in listed]

    def has(self, key: str) -> bool:
        """Whether one of the flags under `key` is given."""
        return any(_is_given(entry, self) for entry in self.verb.words(key))

    def names(self) -> list[str]:
        """The verbs, and the script that they run."""
        script = self.verb.text("runs") == "script" and self.operand
        return [*self.path, script] if script else self.path


def read(tool: Verb, words: Sequence[str]) -> Reading:
    reading = Reading(tool, words)
    scanner = reading.scanner
    while (word := scanner.next_operand()) is not None:
        if not _follow(reading, word):
            _stop_at(reading, word)
            break
    if "globals-first" not in reading.syntax or reading.verb is tool:
        reading.places += scanner.flags
    reading.harmless = reading.harmless or _harmless(reading)
    return reading


def _follow(reading: Reading, word: str) -> bool:
    """Moves on if `word` is a verb or a prefix of the command. False if it is an operand."""
    verb, scanner = reading.verb, reading.scanner
    if scanner.in_doubt and not _is_local_either_way(reading, word):
        reading.unsure = _could_decide(reading)
        return False
    if verb is reading.tool and _is_prefix(reading, word):
        return True
    child = verb.child(word) or _abbreviated(reading, word)
    if child:
        _enter(reading, child, word)
        return True
    if verb.text("groups") and is_verb(word):
        _enter(reading, Verb(word, verb.spec), word)
        return True
    if implied := verb.child(verb.text("default_verb")):
        _enter(reading, implied, implied.name)
        return _follow(reading, word)
    if verb.text("runs") in ("tool", "tool-after-name"):
        _leave_scope(reading)
        if verb.text("runs") == "tool":
            scanner.position -= 1
        _restart(reading)
        return True
    return False


def _is_local_either_way(reading: Reading, word: str) -> bool:
    """A last word that is a local verb, or else a flag's value that leaves no verb: `yarn --prod install`."""
    verb, scanner = reading.verb, reading.scanner
    child = verb.child(word)
    is_last = scanner.position == len(scanner.words)
    return is_last and verb is reading.tool and child is not None and child.is_always_local()


def _could_decide(reading: Reading) -> bool:
    verb, scanner = reading.verb, reading.scanner
    if verb.text("operands") == "host":
        return True
    if not verb.text("class"):
        return verb.text("runs") != "targets"
    return verb.has_children() and any(map(verb.child, scanner.words[scanner.position - 1 :]))


def _is_prefix(reading: Reading, word: str) -> bool:
    if "toolchain-first" in reading.syntax:
        return word.startswith("+")
    if "folder-first" not in reading.syntax or not ("/" in word or "\\" in word or word in (".", "..")):
        return False
    # With no verb after it, the word is the name of a script.
    if all(later.startswith("-") for later in reading.scanner.words[reading.scanner.position :]):
        return False
    reading.flags.append(Flag(reading.tool.words("folder")[0], word, sure=True))
    return True


def _abbreviated(reading: Reading, word: str) -> Verb | None:
    if "verb-prefixes" not in reading.syntax or reading.verb is not reading.tool:
        return None
    dashed = "".join("-" + letter.lower() if letter.isupper() else letter for letter in word)
    found = {
        child.name: child
        for spellings, child in reading.tool.children()
        if any(spelling.startswith(dashed) for spelling in spellings)
    }
    return reading.tool.child(dashed) or (found.popitem()[1] if len(found) == 1 else None)


def _enter(reading: Reading, child: Verb, word: str) -> None:
    scanner = reading.scanner
    if reading.verb is reading.tool and "globals-first" in reading.syntax:
        reading.places += scanner.flags
        _leave_scope(reading)
        reading.help = reading.tool.words("verb_help")
        scanner.kinds = dict.fromkeys(reading.help, SWITCH)
    if "help" in child.spec:
        reading.help = child.words("help")
    scanner.kinds |= flag_kinds(child)
    reading.verb = child
    reading.path.append(child.name)
    reading.typed.append(word)
    reading.verbs_end = scanner.position


def _leave_scope(reading: Reading) -> None:
    """The flags so far were not given to the verb that follows, so they cannot make it a dry run."""
    reading.harmless = reading.harmless or _harmless(reading)
    reading.scanner.flags = [Flag(flag.name, flag.value, sure=False) for flag in reading.flags]


def _restart(reading: Reading) -> None:
    if "globals-first" in reading.syntax:
        reading.scanner.flags = []
    reading.verb, reading.path, reading.typed, reading.wrapped = reading.tool, [], [], True
    reading.help = reading.tool.words("help")
    reading.scanner.kinds = flag_kinds(reading.tool)
    reading.scanner.start_again()


def _stop_at(reading: Reading, word: str) -> None:
    scanner, verb = reading.scanner, reading.verb
    reading.operand, reading.operands = word, [word]
    reading.before, reading.after = scanner.words[: scanner.position - 1], scanner.words[scanner.position :]
    if "flags-first" in reading.syntax:
        scanner.trusting = False
    handed_on = verb.text("runs") in ("script", "command", "program") or verb.text("operands") == "host"
    if handed_on and "flags-after-script" not in reading.syntax:
        return
    if verb is reading.tool and "globals-first" in reading.syntax:
        return
    while (later := scanner.next_operand()) is not None:
        reading.last_sure = reading.last_sure if scanner.in_doubt else len(reading.operands)
        reading.operands.append(later)


def _is_given(entry: str, reading: Reading) -> bool:
    """An entry is a flag, or `flag=text` for one whose value contains that text."""
    name, _, text = entry.partition("=")
    is_switch = reading.scanner.kinds.get(name) == SWITCH
    given = False
    # The `-c` of `docker exec web sh -c ls` is not docker's.
    for flag in reading.places if name in reading.tool.words("valued") else reading.flags:
        if flag.name == name and is_switch and flag.value == "false":
            given = given and not flag.sure
        elif flag.name == name:
            given = given or text in (flag.value or "").lower()
    return given


def _harmless(reading: Reading) -> str:
    words = reading.scanner.words
    if "help-anywhere" in reading.syntax:
        flags_end = words.index("--") if "--" in words else len(words)
        if any(word in reading.help for word in words[:flags_end]):
            return "help"
    # Before the verb, git's `--exec-path=true` names a folder.
    if _is_on(reading.flags, reading.help, () if reading.verb is reading.tool else ("true",)):
        return "help"
    if any(flag.name in reading.verb.words("local_unless") for flag in reading.flags):
        return ""
    values = reading.verb.words("local_values") or ["true"]
    return "dry-run" if _is_on(reading.flags, reading.verb.words("local_if"), values) else ""


def _is_on(flags: Sequence[Flag], names: Sequence[str], values: Sequence[str]) -> bool:
    """The last one wins. One in doubt can switch the others off, but is not enough alone."""
    on = False
    for flag in flags:
        if flag.name in names:
            on = (flag.value is None or flag.value in values) and (flag.sure or on)
    return on
