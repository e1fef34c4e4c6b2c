"""The scripts in templates/, with their `@KEY@` places filled in."""

import re
from collections.abc import Mapping
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent
_PLACE = re.compile(r"@([A-Z][A-Z0-9_]*)@")


def fill(name: str, values: Mapping[str, str]) -> str:
    """One pass, so that a value which looks like a place stays as it is. Line endings are LF."""
    return _PLACE.sub(lambda place: values[place[1]], _load(name))


def _load(name: str) -> str:
    # In site-packages, a `templates` folder beside the package would be somebody else's.
    root = _PACKAGE.parent if (_PACKAGE.parent / "pyproject.toml").is_file() else _PACKAGE
    if not (root / "templates" / name).is_file():
        root = _PACKAGE
    return (root / "templates" / name).read_text(encoding="utf-8")
