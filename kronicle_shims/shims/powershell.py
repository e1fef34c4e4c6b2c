"""The PowerShell dialect."""

import os
import re
from collections.abc import Iterable

from kronicle_shims.errors import KronicleError
from kronicle_shims.shims import layout
from kronicle_shims.shims.cmd import unchecked_outcome
from kronicle_shims.shims.spec import Shim
from kronicle_shims.shims.template import fill

# PowerShell ends a string at the typographic single quotes too.
_SINGLE_QUOTE = re.compile("['\u2018-\u201b]")


def render(shim: Shim) -> bytes:
    fast = shim.fast_path
    values = {
        "TOOL": _text(shim.tool),
        "MARKER": _text(os.path.join(layout.markers(""), shim.tool)),
        "PYTHON": _text(shim.python),
        "LAUNCHER": _text(shim.launcher),
        "DATA_DIR": _text(shim.data_dir),
        "REPAIR": _text(f"kronicle shim install --dir {_text(shim.shim_dir)}"),
        "OUTCOME": _text(unchecked_outcome(shim)),
        "DECISION": _text("deny" if shim.deny_on_error else "allow"),
        "UNLESS_ENV": _list(fast.unless_env),
        "SKIP": _list(fast.skip),
        "SKIP_WITH_VALUE": _list(fast.skip_with_value),
        "SKIP_PREFIXES": _list(fast.skip_prefixes),
        "VERBS": _list(fast.verbs),
        "PAIRS": _list(" ".join(pair) for pair in fast.pairs),
        "LAST": _list(fast.last),
        "BARE": "$true" if fast.bare else "$false",
    }
    # Without the byte order mark, Windows PowerShell reads a script in the ANSI code page.
    return fill("shim.ps1", values).encode("utf-8-sig")


def _list(words: Iterable[str]) -> str:
    return ", ".join(map(_text, words))


def _text(text: str) -> str:
    if re.search("[\r\n\ud800-\udfff]", text):
        raise KronicleError(f"a .ps1 shim cannot hold {text!r}. Use a name of valid Unicode, on one line.")
    return "'" + _SINGLE_QUOTE.sub(r"\g<0>\g<0>", text) + "'"
