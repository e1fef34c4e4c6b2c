"""Finds secrets in text, and takes them out."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence

from kronicle_shims.front import log
from kronicle_shims.secrets import detectors, places
from kronicle_shims.secrets.assignments import STEMS, find_assigned
from kronicle_shims.secrets.tables import find_in_tables
from kronicle_shims.secrets.values import is_generated, is_placeholder, is_secret_name

Span = tuple[str, int, int]

MARKER = "[REDACTED:"
_TAG_LENGTH = 12
_LONGEST_SECRET = 600
_MASKED_ARGUMENT = "[REDACTED:argument]"


class Secret:
    """Which detector fired, and on which line (from 1). Never the secret."""

    def __init__(self, detector: str, line: int) -> None:
        self.detector = detector
        self.line = line

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Secret) and (self.detector, self.line) == (other.detector, other.line)

    def __hash__(self) -> int:
        return hash((self.detector, self.line))

    def __repr__(self) -> str:
        return f"Secret({self.detector!r}, {self.line})"


def scan(text: str, *, as_first_released: bool = False) -> list[Secret]:
    findings, line, counted = [], 1, 0
    for detector, start, _ in _merged(text, _candidates(text)) if as_first_released else _spans(text):
        line += text.count("\n", counted, start)
        counted = start
        findings.append(Secret(detector, line))
    return findings


def redact(text: str, key: bytes) -> str:
    """For storing. A tag covers exactly what its marker replaces, so no edit disappears with the secret."""
    return _replace(text, lambda detector, secret: f"{MARKER}{detector}:{_tag(secret, key)}]")


def mask(text: str) -> str:
    """For showing and logging."""
    return _replace(text, lambda detector, _: f"{MARKER}{detector}]")


def mask_argv(argv: Sequence[str]) -> list[str]:
    """Like `mask`, but the value of a secret-sounding option or variable goes however plain it looks."""
    p_is_password = "login" in argv or "twine" in argv
    masked = [
        _mask_argument(word, before, p_is_password) for before, word in zip(["", *argv], argv, strict=False)
    ]
    # Other secrets are known by the words around them, so the words are also searched as one line.
    line = " ".join(word.translate(log.AS_ONE_WORD) for word in argv)
    found = [*_in_places(line, _lowered(line), _is_argument), *_candidates(line)]
    start = 0
    for number, word in enumerate(argv):
        at = min((at - start for _, at, _ in found if start <= at < start + len(word)), default=None)
        if at is not None and masked[number] == word:
            masked[number] = word[:at] + _MASKED_ARGUMENT
        start += len(word) + 1
    return masked


def shown_command(argv: Sequence[str], limit: int = log.LONGEST_COMMAND) -> str:
    return log.as_line(mask_argv(argv), limit)


def triggers() -> list[str]:
    """In lower case. `log.may_hold_secret` tells by these that `mask_argv` would leave a command as it is."""
    listed = (*detectors.TOKENS, *detectors.OTHERS, *places.PLACES)
    words = {*STEMS, "--otp", "login", "twine", *(word for each in listed for word in each.triggers)}
    return sorted({word.lower() for word in words} - {"://"})  # A secret in a URL stands before an `@`.


def differ_only_in_redaction(one: str, other: str, key: bytes) -> bool:
    """Whether both can be the same text, redacted by releases that knew different detectors."""
    while one != other:
        before, other_before = one.partition(MARKER)[0], other.partition(MARKER)[0]
        if len(other_before) < len(before):
            one, other, before = other, one, other_before
        marker, closed, one = one[len(before) :].partition("]")
        if not closed or not other.startswith(before):
            return False
        other = other[len(before) :]
        if other.startswith(MARKER) and other.partition("]")[0][-_TAG_LENGTH:] == marker[-_TAG_LENGTH:]:
            other = other.partition("]")[2]
            continue
        ends = range(1, min(len(other.partition("\n")[0]), _LONGEST_SECRET) + 1)
        end = next((end for end in ends if marker.endswith(_tag(other[:end], key))), 0)
        if not end:
            return False
        other = other[end:]
    return True


def _is_argument(value: str) -> bool:
    """A command that really runs has no prose and no examples."""
    return not value.startswith("-") and not is_placeholder(value)


def _mask_argument(word: str, before: str, p_is_password: bool) -> str:
    takes_secret = before.startswith("-") and "=" not in before and _is_secret_option(before)
    if (takes_secret or (p_is_password and before == "-p")) and not word.startswith("--"):
        return _MASKED_ARGUMENT
    if before in ("-u", "--user") and ":" in word and not word.partition(":")[0].isdigit():
        return word.partition(":")[0] + ":" + _MASKED_ARGUMENT
    # The name may follow an option of its own, as in -var=password=X.
    parts = word.split("=", 2)
    for count, name in enumerate(parts[:-1], 1):
        if " " not in name and _is_secret_option(name) and parts[count]:
            return mask("=".join(parts[:count])) + "=" + _MASKED_ARGUMENT
    return mask(word)


def _is_secret_option(name: str) -> bool:
    return name == "--otp" or (is_secret_name(name) and not name.startswith("--no-"))


def _tag(secret: str, key: bytes) -> str:
    # Late, because it loads OpenSSL, and most documents hold no secret.
    import hmac

    return hmac.digest(key, secret.encode(errors="surrogatepass"), "sha256").hex()[:_TAG_LENGTH]


def _replace(text: str, marker: Callable[[str, str], str]) -> str:
    """Line by line, so that the lines after a private key keep their numbers."""
    pieces, done = [], 0
    for detector, start, stop in _spans(text):
        lines = text[start:stop].split("\n")
        marked = (
            line.replace(line.strip(), marker(detector, line.strip())) if line.strip() else line
            for line in lines
        )
        pieces += [text[done:start], "\n".join(marked)]
        done = stop
    return "".join(pieces) + text[done:]


def _spans(text: str) -> list[Span]:
    """In order. A later detector takes only what the first ones leave, so that their markers stay as they were."""
    first, lowered = _merged(text, _candidates(text)), _lowered(text)
    later = _merged(text, [*_in_places(text, lowered), *find_in_tables(text, lowered)])
    return sorted([*first, *_outside(later, first)], key=lambda span: span[1])


def _outside(spans: list[Span], taken: list[Span]) -> Iterator[Span]:
    at = 0
    for detector, start, stop in spans:
        while at < len(taken) and taken[at][2] <= start:
            at += 1
        for _, taken_start, taken_stop in taken[at:]:
            if taken_start >= stop:
                break
            if start < taken_start:
                yield detector, start, taken_start
            start = taken_stop
        if start < stop:
            yield detector, start, stop


def _merged(text: str, candidates: Iterable[Span]) -> list[Span]:
    """Spans that overlap become one, named by the more specific detector if they start together."""
    merged: list[Span] = []
    for detector, start, stop in sorted(candidates, key=lambda span: span[1]):
        if _is_in_marker(text, start):
            continue
        if merged and start < merged[-1][2]:
            merged[-1] = (merged[-1][0], merged[-1][1], max(stop, merged[-1][2]))
        else:
            merged.append((detector, start, stop))
    return merged


def _is_in_marker(text: str, at: int) -> bool:
    """`password:<tag>` in a marker looks like an assignment."""
    _, opened, inside = text[max(0, at - 40) : at].rpartition(MARKER)
    inside += text[at : at + 40].partition("]")[0]
    detector, _, tag = inside.partition(":")
    return bool(opened) and detector.replace("_", "").isalpha() and len(tag) in (0, _TAG_LENGTH)


def _lowered(text: str) -> str:
    # The dotted capital I is the one letter whose lower case is longer.
    return text.replace("İ", "I").lower()


def _in_places(text: str, lowered: str, looks: Callable[[str], bool] | None = None) -> Iterator[Span]:
    """`looks` stands in for the test of each place in a command."""
    for place in places.PLACES:
        if any(map(lowered.__contains__, place.triggers)):
            spans = [(0, len(text))]
            for pattern in map(_compile, place.patterns):
                spans = [
                    (start + match.start(pattern.groups), start + match.end(pattern.groups))
                    for start, stop in spans
                    for match in pattern.finditer(text[start:stop])
                ]
            is_secret = looks if looks and place.name == "password" else place.looks
            yield from ((place.name, start, stop) for start, stop in spans if is_secret(text[start:stop]))


def _candidates(text: str) -> Iterator[Span]:
    """What release 0.1.0 found. An import is refused for these alone, so they must never find more."""
    lowered = _lowered(text)
    for detector in detectors.TOKENS:
        for prefix in detector.triggers:
            if prefix in text:
                yield from _find_tokens(detector, prefix, text)
    yield from _search(detectors.SLACK_WEBHOOK, text, lowered, _is_token)
    yield from _search(detectors.TERRAFORM_TOKEN, text, lowered, _is_token)
    yield from _search(detectors.PRIVATE_KEY, text, lowered, _has_key_material)
    if "@" in text:
        yield from _search(detectors.URL_PASSWORD, text, lowered, _is_filled_in)
        yield from _search(detectors.URL_TOKEN, text, lowered, is_generated)
    yield from _search(detectors.CURL_PASSWORD, text, lowered, _is_filled_in)
    yield from _search(detectors.OPTION_PASSWORD, text, lowered, _is_filled_in)
    yield from _search(detectors.AUTHORIZATION, text, lowered, _is_credential)
    yield from find_assigned(text, lowered)


def _find_tokens(detector: detectors.Detector, prefix: str, text: str) -> Iterator[Span]:
    at = text.find(prefix)
    while at >= 0:
        stop = at + len(prefix)
        if _starts_word(text, at) and (match := _compile(detector.pattern).match(text, stop)):
            stop = match.end()
            if _is_token(text[at:stop]):
                yield detector.name, at, stop
        at = text.find(prefix, stop)


def _starts_word(text: str, at: int) -> bool:
    """An escape such as `\\n` or `%3D` ends a word too, and so does a terminal's, such as `ESC[1;31m`."""
    is_styled = text[max(0, at - 24) : at][:-1].rstrip("0123456789;").endswith("\x1b[")
    before = text[max(0, at - 3) : at].rjust(3)
    is_escaped = is_styled or before[1] == "\\" or before[0] == "%"
    return is_escaped or not (before[2].isascii() and before[2].isalnum())


def _search(
    detector: detectors.Detector, text: str, lowered: str, is_real: Callable[[str], bool]
) -> Iterator[Span]:
    if any(map(lowered.__contains__, detector.triggers)):
        for match in _compile(detector.pattern).finditer(text):
            if is_real(match[1]):
                yield detector.name, *match.span(1)


def _compile(pattern: str) -> re.Pattern[str]:
    return re.compile(pattern, re.ASCII)


def _is_token(token: str) -> bool:
    if token.startswith("eyJ"):
        return token.count(".") >= 2
    return "xxxxxxxx" not in token.lower() and "your" not in token.lower().replace("_", "-").split("-")


def _has_key_material(armour: str) -> bool:
    return any(map(str.isalnum, armour.split("-----")[2].replace("\\n", "")))


def _is_filled_in(value: str) -> bool:
    return not is_placeholder(value)


def _is_credential(value: str) -> bool:
    value = value.removeprefix("[-").removeprefix("{+")
    parts = value.strip(".").replace("_", "-").replace("/", "-").split("-")
    is_words = all(part.isalpha() and (part[1:].islower() or part.isupper()) for part in parts)
    return not is_placeholder(value) and (not is_words or (len(value) >= 20 and value.isalpha()))
