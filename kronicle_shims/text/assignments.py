"""Finds values given to secret-sounding names, as in `DB_PASSWORD=x`, `"token": "x"` or `--api-key x`.

Runbooks use these words all the time, so this needs no regular expression: loading one would slow the gate.
"""

from __future__ import annotations

from kronicle_shims.text.detectors import PASSWORD_WORDS, SECRET_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_LONGEST_VALUE = 4096
_QUOTES = ('\\"', '"', "'", "`")
_BARE_ENDS = frozenset(" \t\n\"'`")
_DIFF_MARKS = (("[-", "-]"), ("{+", "+}"))
_TEMPLATE_STARTS = ("${", "$(", "<", "{", "[", "(", "%(", "%s", "!!", "!Ref", "!Sub", "!vault", "=", "\\$")
_PATH_STARTS = ("/", "./", "../", "~/", "@/", "arn:", "vault:", "env:", "file:", "ssm:", "ENC[")
_CODE_STARTS = ("var.", "local.", "data.", "module.", "self.", "this.", "os.", "process.", "secrets.")
_STAND_IN_PARTS = frozenset(
    ("your", "example", "placeholder", "redacted", "changeme", "here", "dummy", "todo", "replace", "insert")
)
_ORDINARY = frozenset(
    {
        *(
            "true",
            "false",
            "null",
            "none",
            "nil",
            "yes",
            "no",
            "on",
            "off",
            "empty",
            "unset",
            "unknown",
            "n/a",
        ),
        *("required", "optional", "string", "str", "bytes", "text", "value", "hidden", "masked", "tbd"),
        *("read", "write", "inherit", "enabled", "disabled", "expired", "invalid", "missing", "rotated"),
        *("ask", "prompt", "vault", "1password", "keychain", "unchanged", "same", "blank", "generated"),
        *("password", "pass", "passwd", "pwd", "pw", "secret", "token", "key", "change-me", "change_me"),
    }
)


def is_secret_name(name: str) -> bool:
    return ("_" + name.lower().lstrip("-")).endswith(SECRET_WORDS)


def is_placeholder(value: str) -> bool:
    """Does this stand for a secret, or say where one is, rather than being one?"""
    lowered = value.lower()
    if lowered in _ORDINARY or not lowered.strip("x*•.-_#? ") or "[redacted:" in lowered:
        return True
    if value.startswith(_TEMPLATE_STARTS) or "${" in value or "{{" in value or "..." in value or "…" in value:
        return True
    if value[0] in "$%" and _is_variable(value[1:].removeprefix("env:").rstrip("%")):
        return True
    parts = lowered.replace("-", "_").replace(" ", "_").split("_")
    return "xxxxxx" in lowered or "***" in value or not _STAND_IN_PARTS.isdisjoint(parts)


def _is_variable(name: str) -> bool:
    is_one_case = name.isupper() or name.islower() or name.isalpha()
    return name.isdigit() or (name.isidentifier() and is_one_case)


def find_assigned(text: str, lowered: str) -> Iterator[tuple[str, int, int]]:
    """The detector, start and end of each such value. `lowered` is the text in lower case, equally long."""
    for word in SECRET_WORDS:
        detector = "password" if word in PASSWORD_WORDS else "secret_assignment"
        at = lowered.find(word)
        while at >= 0:
            name_end = at + len(word)
            spans, form = _values_after(text, at, name_end)
            for start, stop in spans:
                if _is_secret(text[start:stop], form, word in PASSWORD_WORDS):
                    yield detector, start, stop
            at = lowered.find(word, spans[-1][1] if spans else name_end)


def _values_after(text: str, word_start: int, name_end: int) -> tuple[list[tuple[int, int]], str]:
    """Where the value is (a word diff has two), and its form: "quoted", "equals", "alone" or "prose"."""
    ahead = text[name_end : name_end + 80]
    rest = ahead.lstrip("\\\"'`*]").lstrip(" \t")
    sign = next((sign for sign in (":=", "=>", "=", ":") if rest.startswith(sign)), "")
    if not sign and not (ahead[:1] == " " and _is_flag(text[max(0, word_start - 60) : name_end])):
        return [], ""
    after = rest[len(sign) :]
    value = after.removeprefix("** ").lstrip(" \t")
    # `TOKEN= command` sets nothing, and `secret:name` is an identifier.
    tight = len(value) == len(after)
    if (ahead[:1] == "=" and sign == "=" and not tight and not value.startswith(_QUOTES)) or (
        ahead[:1] == ":"
        and tight
        and not value.startswith(_QUOTES)
        and "assword" not in text[word_start:name_end]
    ):
        return [], ""
    start = name_end + len(ahead) - len(value)
    quote = next((quote for quote in _QUOTES if value.startswith(quote)), "")
    if spans := _diffed_values(text, start + len(quote)):
        return spans, "quoted" if quote else "prose"
    if quote:
        return [_quoted_value(text, start + len(quote), quote)], "quoted"
    stop = _bare_end(text, start)
    if ahead[:1] == "=":
        return [(start, stop)], "equals"
    alone = sign == ":" and text[stop : stop + 40].lstrip(" \t")[:1] in "\n#"
    return [(start, stop)], "alone" if alone else "prose"


def _is_flag(before: str) -> bool:
    return before.split()[-1].lstrip("`\"'([{+").startswith("-")


def _diffed_values(text: str, start: int) -> list[tuple[int, int]]:
    spans = []
    for opening, closing in _DIFF_MARKS:
        if text.startswith(opening, start):
            end = text.find(closing, start + 2, start + _LONGEST_VALUE)
            if end < 0:
                break
            first = start + 2 + (text[start + 2] in "\"'")
            spans.append((first, _bare_end(text, first)))
            start = end + 2
    return spans


def _quoted_value(text: str, start: int, quote: str) -> tuple[int, int]:
    at = start
    while at < len(text) and text[at] != "\n":
        if text.startswith(quote, at):
            return start, at
        at += 2 if text[at] == "\\" and text[at + 1 : at + 2] != "\n" else 1
    return start, _bare_end(text, start)


def _bare_end(text: str, start: int) -> int:
    at = start
    while at < len(text) and text[at] not in _BARE_ENDS and not text.startswith(("-]", "+}"), at):
        at += 1
    return start + len(text[start:at].rstrip(",;.\\"))


def _is_secret(value: str, form: str, is_password: bool) -> bool:
    if len(value) < (4 if is_password else 8) or is_placeholder(value) or _is_reference(value, form):
        return False
    if " " in value:
        return is_password and not value.lower().startswith(
            ("see ", "ask ", "the ", "in ", "from ", "enter ")
        )
    if not _is_wordlike(value):
        return True
    if is_password:
        return form != "prose"
    return form in ("quoted", "equals") and len(value) >= 12


def _is_reference(value: str, form: str) -> bool:
    """A path, an address, the name of a variable or a piece of code."""
    if value.startswith(_PATH_STARTS) and not (value[0] == "/" and _looks_random(value)):
        return True
    if "://" in value or (value.isupper() and "_" in value and value.replace("_", "").isalpha()):
        return True
    if value.isidentifier() and value.replace("_", "").isalpha() and "_" in value and is_secret_name(value):
        return True
    if form == "quoted":
        return False
    callee = value.replace("[", "(").partition("(")[0]
    is_call = callee != value and callee.replace(".", "_").isidentifier() and _is_wordlike(callee)
    is_attribute = "." in value and _is_wordlike(value) and is_secret_name(value.replace(".", "_"))
    return (is_call and value[-1] in "([)]") or is_attribute or value.startswith(_CODE_STARTS)


def _looks_random(value: str) -> bool:
    return len(value) >= 20 and sum(map(str.isupper, value)) > len(value) // 5


def _is_wordlike(value: str) -> bool:
    """Words, perhaps joined by punctuation, as in `rotated`, `read-only` or `SecretStr`."""
    letters = value.translate(dict.fromkeys(b"-_./:*)?"))
    return letters.isalpha() and (letters.isupper() or not _looks_random(letters))
