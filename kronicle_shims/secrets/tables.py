"""Finds the secrets in a table's column, which only its heading gives away."""

import re
from collections.abc import Callable, Iterator

from kronicle_shims.secrets.values import is_chosen, is_generated, is_password, is_secret_name

_SEPARATORS = "|\t,;"
_QUOTED = re.compile(r'"[^"\n]*+"')
_GAP = re.compile(r"(?<=\S) (?= )")
_DECORATION = " \r`*\"'"
_LONGEST_HEADING = 4  # Words. A longer cell is a part of a sentence.
# By a word of the heading, how a secret looks in that column.
_COLUMNS = {
    **dict.fromkeys(("password", "passwd", "passphrase", "pwd", "pw"), is_password),
    **dict.fromkeys(("pass", "secret", "token", "credential", "apikey"), is_chosen),
    "key": is_generated,
}


def find_in_tables(text: str, lowered: str) -> Iterator[tuple[str, int, int]]:
    """In Markdown, in separated values and in aligned columns. `lowered` is the text in lower case, equally long."""
    if "\n" not in text or not any(word in lowered for word in _COLUMNS):
        return
    separator, width, start = "", 0, 0
    columns: dict[int, Callable[[str], bool]] = {}
    for line in text.split("\n"):
        if not columns or len(cells := _cells(line, separator)) != width:
            separator, width, columns = _heading(lowered[start : start + len(line)])
        else:
            for number, looks in columns.items():
                value = cells[number].strip(_DECORATION)
                if " " not in value and value and looks(value):
                    at = start + sum(len(cell) + 1 for cell in cells[:number]) + cells[number].index(value)
                    yield "table_cell", at, at + len(value)
        start += len(line) + 1


def _heading(line: str) -> tuple[str, int, dict[int, Callable[[str], bool]]]:
    separator = next((mark for mark in _SEPARATORS if mark in line), "")
    separator = separator or ("  " if "  " in line.strip() and line[0] != " " else "")
    if not separator or not any(word in line for word in _COLUMNS):
        return "", 0, {}
    cells = _cells(line, separator)
    names = [
        cell.strip(_DECORATION).partition("(")[0].replace("_", " ").replace("-", " ").split()
        for cell in cells
    ]
    # Without bars, only plain words tell a heading from a line of code.
    is_heading = separator == "|" or all(
        len(words) <= _LONGEST_HEADING and "".join(words).isalnum() for words in names
    )
    columns = {number: looks for number, words in enumerate(names) if is_heading and (looks := _looks(words))}
    return separator, len(cells), columns


def _looks(heading: list[str]) -> Callable[[str], bool] | None:
    words = [word for word in heading if word != "value"]
    if not 0 < len(words) <= _LONGEST_HEADING or "public" in words:
        return None
    if words[-1] == "key" and is_secret_name("_".join(words)):
        return is_chosen
    return _COLUMNS.get(words[-1]) or _COLUMNS.get(words[-1].removesuffix("s"))


def _cells(line: str, separator: str) -> list[str]:
    """With one character between each two, they are as long as the line."""
    if separator == "  ":
        return _GAP.sub("\t", line).split("\t")
    if separator != "|":
        line = _QUOTED.sub(lambda found: found[0].replace(separator, "/"), line)
    return line.replace("\\|", "\\/").split(separator)
