"""Finding tools on PATH, in the order in which a shim does."""

import os
import sys

from kronicle_shims.shims.layout import is_ours


def on_path(tool: str, cwd: str = "") -> list[str]:
    """Every program called `tool` on PATH, shims too, the winner first."""
    endings = [""]
    if sys.platform == "win32":
        endings = [end for end in os.environ.get("PATHEXT", ".COM;.EXE;.BAT;.CMD").lower().split(";") if end]
    folders = (os.path.join(cwd, os.path.expanduser(folder)) for folder in os.get_exec_path())
    paths = (os.path.abspath(os.path.join(folder, tool + end)) for folder in folders for end in endings)
    return [path for path in paths if os.path.isfile(path) and os.access(path, os.X_OK)]


def find_real(tool: str, cwd: str = "") -> str | None:
    """The first program after a shim, or else the first of all."""
    paths = on_path(tool, cwd)
    start = next((index for index, path in enumerate(paths) if is_ours(path)), 0)
    return next((path for path in paths[start:] + paths[:start] if not is_ours(path)), None)
