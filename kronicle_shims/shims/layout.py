"""The files of an install, and how to tell them from somebody else's."""

import ast
import os
import re
from pathlib import Path

from kronicle_shims.front.locations import PRIVATE_FOLDER

SIGNATURE = "`kronicle shim install` writes this file"  # Near the top of every template.
_HEAD_BYTES = 400


def launcher(shim_dir: str) -> str:
    return os.path.join(shim_dir, PRIVATE_FOLDER, "launch.py")


def written_for(shim_dir: str) -> str:
    """The folder that the launcher names. It differs from `shim_dir` after a move."""
    call = re.search(r"""^ +launched\((['"].*['"])\)$""", text_of(launcher(shim_dir)), re.MULTILINE)
    try:
        return str(ast.literal_eval(call[1])) if call else shim_dir
    except (SyntaxError, ValueError):
        return shim_dir


def restore_script(shim_dir: str) -> str:
    return os.path.join(shim_dir, PRIVATE_FOLDER, "restore.bash")


def markers(shim_dir: str) -> str:
    """Holds one file for each shimmed tool, by which a shim knows another install's without opening it."""
    return os.path.join(shim_dir, PRIVATE_FOLDER, "tools")


def shimmed_tools(shim_dir: str) -> list[str]:
    try:
        return sorted(name for name in os.listdir(markers(shim_dir)) if not name.startswith("."))
    except (FileNotFoundError, NotADirectoryError):
        return []


def marker(python: str, real: str) -> bytes:
    return os.fsencode(f"{python}\0{real}")


def python_of(shim_dir: str, tool: str) -> str:
    """The interpreter that the shim starts, which its marker records."""
    return text_of(os.path.join(markers(shim_dir), tool)).partition("\0")[0]


def last_seen(shim_dir: str, tool: str) -> str:
    """Where an install last found the real tool, or "" if it is no longer there."""
    real = text_of(os.path.join(markers(shim_dir), tool)).partition("\0")[2]
    return real if os.path.isfile(real) and not is_ours(real) else ""


def text_of(path: str) -> str:
    """Empty for whatever is not a readable file."""
    try:
        return os.fsdecode(Path(path).read_bytes()) if os.path.isfile(path) else ""
    except (OSError, UnicodeError):
        return ""


def is_ours(path: str) -> bool:
    """Whether `path` is, or links to, a script that some install wrote."""
    if not os.path.isfile(path):
        return False
    try:
        with open(path, "rb") as file:
            return SIGNATURE.encode() in file.read(_HEAD_BYTES)
    except OSError:
        return False
