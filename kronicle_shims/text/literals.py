"""The stretches of a paragraph in which a line break is part of the text."""

_CLOSERS = {'"': '"', "'": "'", "“": "”", "„": "“", "‘": "’", "«": "»", "「": "」"}
_OPENERS = "\\`]<" + "".join(_CLOSERS)
_ELISIONS = ("til ", "em ", *(f"{digit}0s " for digit in range(10)))


def literal_spans(text: str) -> list[tuple[int, int]]:
    """Code spans, quotations, link targets and HTML, last first. One that is not closed runs to the end."""
    marked = text
    for opener in _OPENERS:
        marked = marked.replace(opener, "\0")
    closed_tags = {tag_name(part) for part in text.split("</")[1:]}
    # With no `>` to come, a `<` is a less-than sign.
    last_tag_end = text.rfind(">")
    spans = []
    at = marked.find("\0")
    while at >= 0:
        is_html = text[at] == "<" and at < last_tag_end
        stop = _html_end(text, at, closed_tags) if is_html else _literal_end(text, at)
        spans.append((at, stop))
        at = marked.find("\0", stop)
    return spans[::-1]


def tag_name(text: str) -> str:
    """Of the text that follows a `<`."""
    head = text[:40].replace(">", " ").replace("/", " ").split(None, 1)
    return head[0] if text[:1].isalpha() else ""


def _html_end(text: str, at: int, closed_tags: set[str]) -> int:
    if text.startswith("<!--", at):
        return _after(text, "-->", at)
    name = tag_name(text[at + 1 : at + 41])
    if name and name in closed_tags:
        return _after(text, f"</{name}", at)
    return _after(text, ">", at) if name or text[at + 1] in "/!?" else at + 1


def _literal_end(text: str, at: int) -> int:
    opener = text[at]
    if opener == "\\":
        return at + 2
    if opener == "`":
        return _code_span_end(text, at)
    if opener == "]":
        return _link_target_end(text, at + 2) if text.startswith("(", at + 1) else at + 1
    return _quotation_end(text, at) if opener in _CLOSERS and _opens_quotation(text, at) else at + 1


def _after(text: str, closer: str, start: int) -> int:
    found = text.find(closer, start)
    return len(text) if found < 0 else found + len(closer)


def _code_span_end(text: str, start: int) -> int:
    at = _ticks_end(text, start)
    ticks = at - start
    while (start := text.find("`", at)) >= 0:
        at = _ticks_end(text, start)
        if at - start == ticks:
            return at
    return len(text)


def _ticks_end(text: str, at: int) -> int:
    while text.startswith("`", at):
        at += 1
    return at


def _link_target_end(text: str, at: int) -> int:
    depth = 1
    while depth and at < len(text):
        stop = _after(text, ")", at)
        depth += text.count("(", at, stop) - 1
        at = stop
    return at


def _opens_quotation(text: str, at: int) -> bool:
    """As opposed to the marks in `19" rack`, `team's`, `teams'`, `foo()'s` and `the '90s`."""
    before, after = text[max(0, at - 3) : at], text[at + 1 : at + 8].replace("\n", " ")
    if text[at] == '"':
        return not (before[-1:].isdigit() and after[:1] in " .,;:)-x")
    if text[at] not in "'‘":
        return True
    if before[-1:].isalnum():
        return before[-2:-1] == "-" and before[-3:-2] in " \n"
    is_possessive = after.startswith("s") and not after[1:2].isalnum() and before[-1:] not in " \t\n"
    return not is_possessive and not after.startswith(_ELISIONS)


def _quotation_end(text: str, start: int) -> int:
    closer = _CLOSERS[text[start]]
    at = _after(text, closer, start + 1)
    while at < len(text) and (text[at - 2] == "\\" or (closer in "'’" and text[at].isalnum())):
        at = _after(text, closer, at)
    return at
