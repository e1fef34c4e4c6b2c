"""Generated command lines with the answer that a Windows script's fast path owes for each."""

import re

from kronicle_shims.front.rules.table import known_tools
from kronicle_shims.gate.command import classify
from kronicle_shims.shims.fastpath import fast_path
from tests.support import argv


def cases(folder, count):
    """Yields (tool, words, local). Lines that are local, but that a script may doubt, are left out."""
    for tool in known_tools():
        fast = fast_path(tool)
        for words in argv.generate(tool, "windows", count):
            if classify([tool, *words], str(folder), {}).world:
                yield tool, words, False
            elif argv.passes(fast, words) and _is_plain(words, fast):
                yield tool, words, True


def _is_plain(words, fast):
    lacks_value = words and words[-1] in fast.skip_with_value
    return not lacks_value and all(re.fullmatch(r"[\w:=/+.-]+", word) for word in words)
