"""Tells a re-wrapped paragraph from a changed one. A line break that is not surely prose counts."""

from __future__ import annotations

from kronicle_shims.text.lines import BLANKS, CODE_INDENT, indent_of, marker_length

_RULE_CHARACTERS = "-=_*+:|. \t"
_OWN_LINE_STARTS = (">", "|", "$ ", "$$", "% ", ":::", "!!!", "???", ": ", "{%", "```", "~~~")
_SUSPECT_STARTS = frozenset("<#[" + _RULE_CHARACTERS + "".join(start[0] for start in _OWN_LINE_STARTS))
_TASK_BOXES = ("[ ] ", "[x] ", "[X] ")
_CLOSERS = {'"': '"', "'": "'", "“": "”", "„": "“", "‘": "’", "«": "»", "「": "」"}
_OPENERS = "\\`]<" + "".join(_CLOSERS)


def unwrap(paragraph: str) -> str:
    """The paragraph with each prose line break, and the indentation after it, turned into one space."""
    if "\n" not in paragraph or paragraph.startswith(("---\n", "+++\n")):
        return paragraph
    lines = paragraph.split("\n")
    soft = _soft_breaks(lines)
    spans = _literal_spans(paragraph) if any(soft) else []
    pieces = [lines[0]]
    position = len(lines[0])
    for line, is_soft in zip(lines[1:], soft, strict=True):
        while spans and spans[-1][1] <= position:
            spans.pop()
        is_literal = spans and spans[-1][0] <= position
        pieces.append(" " + line.lstrip(BLANKS) if is_soft and not is_literal else "\n" + line)
        position += len(line) + 1
    return "".join(pieces)


def is_reindented(old: str, new: str) -> bool:
    """For two paragraphs that unwrap alike: does a line begin at the same word, but in another column?"""
    before = _indents(old)
    return any(before.get(place, indent) != indent for place, indent in _indents(new).items())


def _indents(paragraph: str) -> dict[int, str]:
    indents, place = {}, 0
    for line in paragraph.split("\n"):
        text = line.lstrip(BLANKS)
        indents[place] = line[: len(line) - len(text)]
        place += len(text) + 1
    return indents


def _soft_breaks(lines: list[str]) -> list[bool]:
    """For each line but the first: is it, by its shape, more of the prose on the line before?"""
    soft: list[bool] = []
    # The deepest column at which the open prose may go on, or -1 when none is open.
    margin = -1
    item_column = 0
    for line in lines:
        text = line.lstrip(BLANKS)
        indent = indent_of(line) if len(text) < len(line) else 0
        marker = marker_length(text)
        body = text[marker:]
        if body[:1] in _SUSPECT_STARTS and _starts_table_or_html(body):
            break
        is_prose = body[:1] not in _SUSPECT_STARTS or not _stands_alone(body)
        continues = is_prose and not marker and indent <= margin
        soft.append(continues)
        if not is_prose or line.endswith("\\"):
            margin = -1
        elif marker:
            is_code = bool(item_column) and indent >= item_column + CODE_INDENT
            item_column = indent + marker
            margin = -1 if is_code else item_column + (4 if body.startswith(_TASK_BOXES) else 0)
        elif not continues:
            margin = indent if indent < CODE_INDENT else -1
    return (soft + [False] * (len(lines) - len(soft)))[1:]


def _starts_table_or_html(text: str) -> bool:
    if text.startswith("<"):
        return _is_tag(text, 0) and not text.startswith(("<http:", "<https:"))
    return "|" in text and "-" in text and not text.strip(_RULE_CHARACTERS)


def _stands_alone(text: str) -> bool:
    """A quote, table row, prompt, rule, underline, comment or link definition."""
    if text.startswith("["):
        return text.partition("]")[2].startswith(":")
    if text.startswith("#"):
        return text.lstrip("#")[:1] in " \t!"
    return text.startswith(_OWN_LINE_STARTS) or not text.strip(_RULE_CHARACTERS)


def _is_tag(text: str, at: int) -> bool:
    following = text[at + 1 : at + 2]
    return following.isalpha() or following in ("/", "!", "?")


def _literal_spans(text: str) -> list[tuple[int, int]]:
    """Code spans, quotations, link targets and HTML, last first. One that is not closed runs to the end."""
    marked = text
    for opener in _OPENERS:
        marked = marked.replace(opener, "\0")
    last_closing_tag = text.rfind("</")
    spans = []
    at = marked.find("\0")
    while at >= 0:
        stop = _literal_end(text, at, last_closing_tag)
        spans.append((at, stop))
        at = marked.find("\0", stop)
    return spans[::-1]


def _literal_end(text: str, at: int, last_closing_tag: int) -> int:
    opener = text[at]
    if opener == "\\":
        return at + 2
    if opener == "`":
        return _code_span_end(text, at)
    if opener == "]":
        return _link_target_end(text, at + 2) if text.startswith("(", at + 1) else at + 1
    if opener == "<" and _is_tag(text, at):
        if text.startswith("<!--", at):
            return _after(text, "-->", at)
        encloses = at < last_closing_tag and text[at + 1] != "/"
        return _after(text, ">", text.find("</", at) if encloses else at)
    if opener in "'‘" and not _opens_quotation(text, at):
        return at + 1
    return _quotation_end(text, at) if opener in _CLOSERS else at + 1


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
    """As opposed to the apostrophe of "team's", "teams'" or "`make`'s"."""
    before = text[max(0, at - 3) : at]
    if before[-1:].isalnum():
        return before[-2:-1] == "-" and before[-3:-2] in " \n"
    is_possessive = text.startswith("s", at + 1) and not text[at + 2 : at + 3].isalnum()
    return before[-1:] in " \t\n" or not is_possessive


def _quotation_end(text: str, start: int) -> int:
    closer = _CLOSERS[text[start]]
    at = _after(text, closer, start + 1)
    while at < len(text) and (text[at - 2] == "\\" or (closer in "'’" and text[at].isalnum())):
        at = _after(text, closer, at)
    return at
