"""The `@path` imports in an instruction file."""

import os
import re
from collections.abc import Callable, Iterable

from kronicle_shims.text.decode import NotText, decode

_CODE_OR_COMMENT = r"(?sm)^[ \t]*(`{3,}|~{3,})[^`\n]*\n.*?(?:^[ \t]*\1|\Z)|(`+)(?:(?!\n\n).)+?\2|<!--.*?-->"
_IMPORT = r"(?<!\S)@((?:\\ |[^\s\\])+)"
_LARGEST = 4 << 20


def read_text(path: str) -> str:
    """Empty for whatever is not a text file that can be read."""
    try:
        if not os.path.isfile(path):
            return ""
        with open(path, "rb") as file:
            return decode(file.read(_LARGEST))
    except (OSError, NotText):
        return ""


def with_imports(
    paths: Iterable[str],
    hops: int,
    allowed: Callable[[str], bool] = lambda _: True,
    *,
    from_link: bool = False,
) -> list[str]:
    """Those of `paths` that exist, and what they import, each file once however it is reached.

    A link's imports are relative to its target, unless `from_link`.
    """
    found: dict[str, str] = {}
    level = [path for path in paths if os.path.isfile(path)]
    for _ in range(hops + 1):
        new = [path for path in level if found.setdefault(os.path.realpath(path), path) is path]
        level = [target for path in new for target in _imported_by(path, from_link) if allowed(target)]
    return list(found.values())


def _imported_by(path: str, from_link: bool) -> Iterable[str]:
    folder = os.path.dirname(path if from_link else os.path.realpath(path))
    for word in re.findall(_IMPORT, re.sub(_CODE_OR_COMMENT, " ", read_text(path))):
        name = word.partition("#")[0].replace("\\ ", " ")
        for spelling in (name, name.rstrip(".,;:!?)")):
            target = os.path.normpath(os.path.join(folder, os.path.expanduser(spelling)))
            if os.path.isfile(target):
                yield target
                break
