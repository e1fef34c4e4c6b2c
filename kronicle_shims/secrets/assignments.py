"""Finds values given to secret-sounding names, as in `DB_PASSWORD=x`, `"token": "x"` or `--api-key x`.

Runbooks use these words all the time, so this needs no regular expression: loading one would slow the gate.
"""

from collections.abc import Iterator

from kronicle_shims.secrets.values import (
    PASSWORD_WORDS,
    is_generated,
    is_mixed,
    is_placeholder,
    is_reference,
    is_resource_name,
    is_secret_name,
    is_wordlike,
)

_LONGEST_VALUE = 8192
_LONGEST_NAME = 40
_NEARBY = 80
_QUOTES = ('\\"', '"', "'", "`")
_BARE_ENDS = frozenset(" \t\n\"'`")
_DIFF_MARKS = (("[-", "-]"), ("{+", "+}"))
# Every secret-sounding name holds one of these, so a text is searched a few times only.
STEMS = ("pass", "pwd", "secret", "token", "key", "auth", "credential", "?sig", "&sig", "identified by")
_NAME_CHARACTERS = "abcdefghijklmnopqrstuvwxyz0123456789_-"
# In manifests these mostly say which secret or key file to use.
_NAMES_OF_REFERENCES = (
    *("auth", "existingsecret", "pullsecret", "tlssecret"),
    *("privatekey", "signingkey", "encryptionkey"),
)
_PASSWORD_PARTS = ("password", "passwd", "passphrase", "pwd")
_PUBLIC_ENDS = ("id", "name", "file", "path", "ref", "hash", "fingerprint", "type", "policy", "class")
_PUNCTUATION = bytes.maketrans(b"\"'`*:=|<>{}&;,\\", b" " * 15)
_LINKING_WORDS = ("is", "value", "default", "-")


def find_assigned(text: str, lowered: str) -> Iterator[tuple[str, int, int]]:
    """The detector, start and end of each such value. `lowered` is the text in lower case, equally long."""
    for stem in STEMS:
        at = lowered.find(stem)
        while at >= 0:
            name, stop = _name_around(lowered, at, stem)
            spans, form = _values_after(text, name, stop) if _is_plainly_secret(name) else ([], "")
            secrets = [(start, end) for start, end in spans if _is_secret(text[start:end], form, name)]
            if not secrets and "pub" not in lowered[max(0, at - len("public ssh ")) : at]:
                secrets = _evident_value_after(text, name, stop)
            for start, end in secrets:
                yield "password" if _is_password_name(name) else "secret_assignment", start, end
            values = secrets or spans
            at = lowered.find(stem, values[-1][1] if values else stop)


def _name_around(lowered: str, at: int, stem: str) -> tuple[str, int]:
    """The name that the stem is part of, and where it ends."""
    head, stop = lowered[max(0, at - _LONGEST_NAME) : at], at + len(stem)
    if stem.isalpha():
        tail = lowered[stop : stop + _LONGEST_NAME]
        stop += len(tail) - len(tail.lstrip(_NAME_CHARACTERS))
    return head[len(head.rstrip(_NAME_CHARACTERS)) :] + lowered[at:stop], stop


def _is_plainly_secret(name: str) -> bool:
    return is_secret_name(name) and name.lstrip("-") not in ("pass", "pwd", "auth")


def _is_password_name(name: str) -> bool:
    return any(part in name for part in _PASSWORD_PARTS) or name.endswith(("_pass", "identified by"))


def _evident_value_after(text: str, name: str, name_end: int) -> list[tuple[int, int]]:
    """Where name or form leave doubt (`STRIPE_KEY=x`, `| password | x |`), the value's looks must decide."""
    ahead = _without_punctuation(text[name_end : name_end + _NEARBY])
    # Base64 spells names by chance, in mid-line and at line ends. A manifest's `value` is on the next line.
    if not ahead.startswith((" ", "\t")) and not ahead.lstrip().startswith("value "):
        return []
    word = next((word for word in ahead.split(None, 3)[:3] if word not in _LINKING_WORDS), "")
    if len(word) < 4 or word.isalpha() or name.endswith(_PUBLIC_ENDS) or "\n\n" in ahead[: ahead.find(word)]:
        return []
    start = name_end + ahead.find(word)
    if ahead.endswith(word):
        word = _without_punctuation(text[start : start + _LONGEST_VALUE]).split(None, 1)[0]
    value = text[start : start + len(word)].rstrip(".")
    is_password = _is_password_name(name) or (name == "pass" and text[name_end] in ":=")
    is_chosen = is_password and len(value) >= 8 and is_mixed(value) and value.strip("-!@#$%^?").isalnum()
    # An SSH public key begins with AAAA.
    is_evident = (is_chosen or is_generated(value)) and not value.startswith("AAAA")
    return [(start, start + len(value))] if is_evident and not is_placeholder(value) else []


def _without_punctuation(text: str) -> str:
    """Equally long, and an escaped line break is one. By way of bytes, which translate many times faster."""
    return text.replace("\\n", "\n\n").encode("ascii", "replace").translate(_PUNCTUATION).decode()


def _values_after(text: str, name: str, name_end: int) -> tuple[list[tuple[int, int]], str]:
    """Where the value is (a word diff has two), and its form: "quoted", "equals", "alone" or "prose"."""
    ahead = text[name_end : name_end + _NEARBY]
    rest = ahead.lstrip("\\\"'`*]").lstrip(" \t")
    sign = next((sign for sign in (":=", "=>", "=", ":") if rest.startswith(sign)), "")
    if not sign and not (ahead[:1] == " " and name.startswith("-")):
        return [], ""
    after = rest[len(sign) :]
    value = after.removeprefix("** ").lstrip(" \t")
    if not sign and value.startswith("--"):  # The option takes no value here, and another one follows.
        return [], ""
    # `TOKEN= command` sets nothing, and `secret:name` is an identifier.
    tight = len(value) == len(after)
    if (ahead[:1] == "=" and sign == "=" and not tight and not value.startswith(_QUOTES)) or (
        ahead[:1] == ":" and tight and not value.startswith(_QUOTES) and "assword" not in name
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
    # Far into a line, the last word is wrapped prose.
    is_label = len(text[max(0, name_end - _NEARBY) : name_end].rpartition("\n")[2].lstrip()) <= _LONGEST_NAME
    alone = sign == ":" and is_label and text[stop : stop + 40].lstrip(" \t")[:1] in "\n#"
    return [(start, stop)], "alone" if alone else "prose"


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


def _is_secret(value: str, form: str, name: str) -> bool:
    is_password = ("_" + name.lstrip("-")).endswith(PASSWORD_WORDS)
    if (
        len(value) < (4 if is_password else 8)
        or is_placeholder(value)
        or is_reference(value, form == "quoted")
    ):
        return False
    # The quotation mark closed a prompt, as in `read -p "Password: " x`.
    if value[0] in " ;,)":
        return False
    if " " in value:
        return is_password and not value.lower().startswith(
            ("see ", "ask ", "the ", "in ", "from ", "enter ")
        )
    if is_password:
        return form != "prose" or not is_wordlike(value)
    is_number_or_date = len(value) <= len("2000-01-01") and value.replace("-", "").isdigit()
    if is_number_or_date or (_names_a_reference(name) and is_resource_name(value)):
        return False
    return not is_wordlike(value) or (form in ("quoted", "equals") and len(value) >= 12)


def _names_a_reference(name: str) -> bool:
    joined = name.replace("_", "").replace("-", "")
    return joined == "secret" or joined.endswith(_NAMES_OF_REFERENCES)
