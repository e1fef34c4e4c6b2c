"""Tells a re-wrapped paragraph from a changed one. A line break that is not surely prose counts."""

from kronicle_shims.text.lines import BLANKS, CODE_INDENT, indent_of, marker_length
from kronicle_shims.text.literals import literal_spans, tag_name

_RULE_CHARACTERS = "-=_*+:|. \t"
_OWN_LINE_STARTS = (">", "|", "$ ", "% ", ":::", "!!!", "???", ": ", "{%", "```", "~~~")
_SUSPECT_STARTS = frozenset("<#[" + _RULE_CHARACTERS + "".join(start[0] for start in _OWN_LINE_STARTS))
_TASK_BOXES = ("[ ] ", "[x] ", "[X] ")
_BULLETS = ("• ", "◦ ", "‣ ", "▪ ")
_BLOCK_TAGS = frozenset(
    ("blockquote", "br", "center", "details", "div", "dl", "hr", "li", "ol", "p", "summary", "table", "ul")
) | {"dd", "dt", "td", "th", "tr"}


def unwrap(paragraph: str) -> str:
    """The paragraph with each prose line break, and the indentation after it, turned into one space."""
    if "\n" not in paragraph or _is_front_matter(paragraph):
        return paragraph
    lines = paragraph.split("\n")
    soft = _soft_breaks(lines)
    spans = literal_spans(paragraph) if any(soft) else []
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


def _is_front_matter(paragraph: str) -> bool:
    return paragraph.startswith(("---\n", "+++\n")) and paragraph.endswith(("\n---", "\n...", "\n+++"))


def _soft_breaks(lines: list[str]) -> list[bool]:
    """For each line but the first: is it, by its shape, more of the prose on the line before?"""
    soft: list[bool] = []
    # The deepest column at which the open prose may go on, or -1 when none is open.
    margin = -1
    item_column = 0
    for line in lines[: _prose_length(lines)]:
        text = line.lstrip(BLANKS)
        indent = indent_of(line) if len(text) < len(line) else 0
        marker = marker_length(text) or _informal_marker_length(text)
        body = text[marker:]
        is_prose = body[:1] not in _SUSPECT_STARTS or not _stands_alone(body)
        continues = is_prose and not marker and indent <= margin
        if not is_prose or marker_length(body) == len(body) or line.endswith("\\"):
            margin = -1
        elif marker:
            is_code = bool(item_column) and indent >= item_column + CODE_INDENT
            item_column = indent + marker
            margin = -1 if is_code or text[:marker].endswith("     ") else item_column + _slack(body)
        elif not continues:
            # Deep in a list item, commands that were meant as code are often indented too little for it.
            margin = indent if indent < CODE_INDENT or (not soft and _opens_sentence(text)) else -1
        soft.append(continues)
    return (soft + [False] * (len(lines) - len(soft)))[1:]


def _informal_marker_length(text: str) -> int:
    """`• `, `a. ` and `b) ` make no list in Markdown, but they do for a reader."""
    if text.startswith(_BULLETS):
        return 2
    return 3 if text[1:3] in (". ", ") ") and "a" <= text[0] <= "z" else 0


def _slack(item: str) -> int:
    """How far past an item's text its next line may start. After a colon, a deeper line is a command."""
    if item.startswith(_TASK_BOXES):
        return len(_TASK_BOXES[0])
    return 0 if item.endswith(":") else CODE_INDENT - 1


def _opens_sentence(text: str) -> bool:
    word = text.partition(" ")[0].strip("*_,:").replace("'", "")
    return word.isalpha() and word == word.capitalize()


def _prose_length(lines: list[str]) -> int:
    """The number of lines before the first table, HTML block or formula."""
    for at, line in enumerate(lines):
        text = line.lstrip(BLANKS)
        body = text[marker_length(text) :]
        if body.startswith("$$") or (body.startswith("<") and _opens_html(body)):
            return at
        if "|" in text and "-" in text and not text.strip(_RULE_CHARACTERS):
            return max(at - 1, 0)
    return len(lines)


def _opens_html(text: str) -> bool:
    """Prose, too, may begin with `<name>`, `<kbd>` or `<https://a.example>`."""
    name = tag_name(text[1:41])
    if not name:
        return text.startswith(("</", "<!", "<?"))
    is_alone = text.find(">") in (-1, len(text) - 1)
    return ":" not in name and "@" not in name and (is_alone or name.lower() in _BLOCK_TAGS)


def _stands_alone(text: str) -> bool:
    """A quote, table row, prompt, rule, underline, comment or link definition."""
    if text.startswith("["):
        return text.partition("]")[2].startswith(":")
    if text.startswith("#"):
        return text.lstrip("#")[:1] in " \t!"
    return text.startswith(_OWN_LINE_STARTS) or not text.strip(_RULE_CHARACTERS)
