"""What one line of Markdown begins with."""

BLANKS = " \t"
CODE_INDENT = 4
_DIGITS = "0123456789"
_MARKER_STARTS = frozenset("-+*" + _DIGITS)


def indent_of(line: str) -> int:
    """In columns."""
    return len(line[: len(line) - len(line.lstrip(BLANKS))].expandtabs(CODE_INDENT))


def marker_length(text: str) -> int:
    """The length of the list marker that `text` starts with, blanks after it included, or 0."""
    if text[:1] not in _MARKER_STARTS:
        return 0
    head = text[:16]
    digits = len(head) - len(head.lstrip(_DIGITS))
    if digits and head[digits : digits + 1] not in (".", ")"):
        return 0
    rest = head[digits + 1 :]
    return len(head) - len(rest.lstrip(BLANKS)) if rest[:1] in BLANKS else 0


def heading_level(line: str) -> int:
    """1 to 6, or 0 for a line that is no heading."""
    rest = line.lstrip("#")
    level = len(line) - len(rest)
    return level if level <= 6 and rest[:1] in BLANKS and rest.strip(BLANKS) else 0


def without_containers(line: str) -> str:
    """The line after its indentation, quote marks and list markers."""
    text = line.lstrip(" \t>")
    # Bounded, or a line of nothing but markers would cost its length squared.
    for _ in range(8):
        length = marker_length(text)
        if not length:
            break
        text = text[length:].lstrip(" \t>")
    return text
