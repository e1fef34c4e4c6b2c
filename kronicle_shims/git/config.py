"""The syntax of git's config files. Includes are not followed."""

from collections.abc import Iterator

_ESCAPES = {"n": "\n", "t": "\t", "b": "\b"}


def values(text: str, section: str, key: str) -> list[str]:
    """`section` is `core`, `remote.origin`, or all `submodule`s."""
    found, current = [], ""
    lines = iter(text.removeprefix("\ufeff").replace("\r\n", "\n").split("\n"))
    for line in map(str.lstrip, lines):
        while line.startswith("["):
            current, line = _header(line)
        name, equals, rest = line.partition("=")
        if not equals or line.startswith(("#", ";")):
            continue
        if name.rstrip().lower() == key and section in (current, current.partition(".")[0]):
            found.append(_value(rest, lines))
        elif rest.endswith("\\"):  # The lines that continue it are not settings.
            _value(rest, lines)
    return found


def _header(line: str) -> tuple[str, str]:
    """The section's dotted name, and the rest of the line. Only a name in quotes keeps its case."""
    kind, _, quoted = line[1:].partition('"')
    if "]" in kind:
        kind, _, rest = line[1:].partition("]")
        return kind.lower(), rest.lstrip()
    name, characters = "", iter(quoted)
    for character in characters:
        if character == '"':
            break
        name += next(characters, "") if character == "\\" else character
    return f"{kind.rstrip().lower()}.{name}", "".join(characters).removeprefix("]").lstrip()


def _value(text: str, later_lines: Iterator[str]) -> str:
    value, spaces, is_quoted, characters = "", "", False, iter(text)
    while (character := next(characters, "")) and (is_quoted or character not in "#;"):
        if character in " \t\r" and not is_quoted:
            spaces += character if value else ""
            continue
        value, spaces = value + spaces, ""
        if character == '"':
            is_quoted = not is_quoted
        elif character != "\\":
            value += character
        elif escaped := next(characters, ""):
            value += _ESCAPES.get(escaped, escaped)
        else:
            characters = iter(next(later_lines, ""))
    return value
