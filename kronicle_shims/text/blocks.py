"""Cuts a document into blocks, so that every edit that matters changes one of them.

`split` is part of the stored format: stored views name blocks by their place in its result.
Cutting differently needs a new version of the view code (viewcode.py), with this one kept for old views.
"""

from kronicle_shims.text.lines import (
    BLANKS,
    CODE_INDENT,
    heading_level,
    indent_of,
    marker_length,
    without_containers,
)

_MARKDOWN_SUFFIXES = (".md", ".markdown", ".mdx", ".mdc", ".mdown", ".mkd")
_FRONT_MATTER_ENDS = {"---": ("---", "..."), "+++": ("+++",)}
_VERBATIM_TAGS = ("pre", "script", "style", "textarea")


class Block:
    """A heading, code or a paragraph. Lines count from 1, both ends included, and equality ignores them.

    `is_loose` says whether a blank line parts it from the block before it in the same list or quote, as one may
    beside a fence. It is None elsewhere, and for a block that was not cut from a text.
    """

    def __init__(
        self,
        kind: str,
        level: int,
        path: tuple[str, ...],
        content: str,
        first_line: int = 0,
        last_line: int = 0,
        is_loose: bool | None = None,
    ) -> None:
        self.kind = kind
        self.level = level
        self.path = path
        self.content = content
        self.first_line = first_line
        self.last_line = last_line
        self.is_loose = is_loose

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Block)
            and self.content == other.content
            and self.path == other.path
            and self.kind == other.kind
            and self.level == other.level
            and (self.is_loose is other.is_loose or not is_respaced(self, other))
        )

    def __hash__(self) -> int:
        return hash((self.content, self.path))

    def __repr__(self) -> str:
        return f"Block({self.kind!r}, {self.level}, {self.path!r}, {self.content!r})"


def is_respaced(old: Block, new: Block) -> bool:
    return {old.is_loose, new.is_loose} == {True, False}


def is_markdown(file_name: str) -> bool:
    return file_name.lower().endswith(_MARKDOWN_SUFFIXES)


def source(block: Block) -> str:
    """The block as it would be written."""
    if block.kind != "heading":
        return block.content
    return "#" * block.level + ("" if block.content[:1] in BLANKS else " ") + block.content


def split(text: str, markdown: bool) -> list[Block]:
    """The blocks of a text that `decode` or `normalise` returned."""
    text = text.removesuffix("\n")
    if not text:
        return []
    lines = text.split("\n")
    return _split_markdown(lines) if markdown else _split_exactly(lines)


def _split_exactly(lines: list[str]) -> list[Block]:
    """One empty line parts two blocks. Any other blank line is content, so none changes unnoticed."""
    last = len(lines) - 1
    while last and not lines[last].strip(BLANKS):
        last -= 1
    cuts = [at for at in range(1, last) if not lines[at] and lines[at - 1].strip(BLANKS)]
    return [
        Block("code", 0, (), "\n".join(lines[cut + 1 : stop]), cut + 2, stop)
        for cut, stop in zip([-1, *cuts], [*cuts, len(lines)], strict=True)
    ]


def _split_markdown(lines: list[str]) -> list[Block]:
    blocks: list[Block] = []
    headings: list[Block] = []
    path: tuple[str, ...] = ()
    margins: list[int] = []
    start = 0
    while start < len(lines):
        line = lines[start]
        if not line.strip(BLANKS):
            start += 1
        elif line[0] == "#" and heading_level(line):
            blocks.append(_open_section(headings, line, start + 1))
            path = blocks[-1].path
            margins.clear()
            start += 1
        else:
            last = blocks[-1].last_line if blocks else 0
            is_loose = start > last if last and _goes_on(lines[last - 1], line, margins) else None
            front_matter = 0 if blocks else _front_matter_end(lines, start)
            kind, stop = ("paragraph", front_matter) if front_matter else _extent(lines, start, margins)
            body = lines[start:stop] if kind == "code" else [_trim(each) for each in lines[start:stop]]
            blocks.append(Block(kind, 0, path, "\n".join(body), start + 1, stop, is_loose))
            start = stop
    return blocks


def _goes_on(before: str, line: str, margins: list[int]) -> bool:
    """Whether the line is more of an open list or quote."""
    if before.lstrip(BLANKS).startswith(">") and line.lstrip(BLANKS).startswith(">"):
        return True
    return bool(margins) and (indent_of(line) >= margins[0] or marker_length(line.lstrip(BLANKS)) > 0)


def _open_section(headings: list[Block], line: str, number: int) -> Block:
    """Makes the heading's block, and puts it on the stack of open sections."""
    level = heading_level(line)
    while headings and headings[-1].level >= level:
        headings.pop()
    written = line[level:].rstrip(BLANKS)
    # Unusual spacing and closing #s stay in the content, where a change to them is seen.
    content = written[1:] if written[0] == " " and written[1] not in BLANKS else written
    unclosed = written.rstrip("#")
    title = (unclosed if unclosed[-1] in BLANKS else written).strip(BLANKS)
    parent = headings[-1].path if headings else ()
    headings.append(Block("heading", level, (*parent, title), content, number, number))
    return headings[-1]


def _trim(line: str) -> str:
    trimmed = line.rstrip(BLANKS)
    is_quoted_code = len(trimmed) < len(line) and trimmed.lstrip(BLANKS).startswith((">     ", ">\t"))
    return line if is_quoted_code else trimmed


def _front_matter_end(lines: list[str], start: int) -> int:
    """0 unless settings follow the opening line: a document may as well begin with a rule."""
    ends = _FRONT_MATTER_ENDS.get(lines[start].rstrip(BLANKS))
    if not ends:
        return 0
    for at in range(start + 1, len(lines)):
        if lines[at].rstrip(BLANKS) in ends:
            entries = (line for line in lines[start + 1 : at] if line.lstrip(BLANKS)[:1] not in "#")
            first = next(entries, ":")
            return at + 1 if ":" in first or "=" in first or first.startswith(("[", "- ")) else 0
    return 0


def _extent(lines: list[str], start: int, margins: list[int]) -> tuple[str, int]:
    """The kind and end of the block at `start`. `margins` holds the text columns of the open list items."""
    line = lines[start]
    if line[0].isalpha():
        margins.clear()
        return "paragraph", _paragraph_end(lines, start, margins)
    indent = indent_of(line) if line[0] in BLANKS else 0
    _close_items(margins, indent)
    code_column = (margins[-1] if margins else 0) + CODE_INDENT
    if indent >= code_column:
        return "code", _indented_end(lines, start, code_column)
    _open_item(margins, line)
    if fence := _opening_fence(line):
        return "code", _fence_end(lines, start, fence)
    if html_end := _html_end_mark(line):
        return "paragraph" if html_end == "-->" else "code", _html_end(lines, start, html_end)
    return "paragraph", _paragraph_end(lines, start, margins)


def _close_items(margins: list[int], indent: int) -> None:
    while margins and margins[-1] > indent:
        margins.pop()


def _open_item(margins: list[int], line: str) -> None:
    if length := marker_length(line.lstrip(BLANKS)):
        indent = indent_of(line)
        _close_items(margins, indent)
        margins.append(indent + length)


def _paragraph_end(lines: list[str], start: int, margins: list[int]) -> int:
    for at in range(start + 1, len(lines)):
        line = lines[at]
        if line[:1].isalpha():
            continue
        if not line.strip(BLANKS) or (line[0] == "#" and heading_level(line)) or _opening_fence(line):
            return at
        # A comment that ends on its line may be part of a sentence.
        if (html_end := _html_end_mark(line)) and (html_end != "-->" or html_end not in line):
            return at
        _open_item(margins, line)
    return len(lines)


def _indented_end(lines: list[str], start: int, column: int) -> int:
    stop = start + 1
    for at in range(stop, len(lines)):
        if lines[at].strip(BLANKS):
            if indent_of(lines[at]) < column:
                break
            stop = at + 1
    return stop


def _opening_fence(line: str) -> str:
    if "```" not in line and "~~~" not in line:
        return ""
    text = without_containers(line)
    if not text.startswith(("```", "~~~")):
        return ""
    info = text.lstrip(text[0])
    return "" if text[0] == "`" and "`" in info else text[: len(text) - len(info)]


def _fence_end(lines: list[str], start: int, fence: str) -> int:
    """A fence that is never closed runs to the end of its block quote, or of the document."""
    prefix = lines[start][: lines[start].index(fence)]
    quoted = ">" in prefix
    deepest = len(prefix.expandtabs(CODE_INDENT)) + CODE_INDENT - 1
    for at in range(start + 1, len(lines)):
        line = lines[at]
        if quoted and not line.lstrip(BLANKS).startswith(">"):
            return at
        if fence in line:
            text = line.lstrip(" \t>" if quoted else BLANKS)
            column = len(line[: len(line) - len(text)].expandtabs(CODE_INDENT))
            if column <= deepest and not text.rstrip(BLANKS).strip(fence[0]):
                return at + 1
    return len(lines)


def _html_end_mark(line: str) -> str:
    """What ends the HTML that this line opens, if that is a kind that blank lines do not end."""
    if "<" not in line:
        return ""
    head = line.lstrip(BLANKS)[:10].lower()
    if head.startswith("<!--"):
        return "-->"
    tag = head.replace(">", " ").partition(" ")[0]
    return f"</{tag[1:]}>" if tag[:1] == "<" and tag[1:] in _VERBATIM_TAGS else ""


def _html_end(lines: list[str], start: int, mark: str) -> int:
    return next((at + 1 for at in range(start, len(lines)) if mark in lines[at].lower()), len(lines))
