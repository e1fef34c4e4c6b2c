"""The code that `shim env` prints: it moves the shims' folder to the front of PATH, however often it runs."""

import ctypes
import os
import re
import sys
from collections.abc import Callable

from kronicle_shims.errors import KronicleError
from kronicle_shims.shims.sh import quote_path


def _sh(folder: str) -> str:
    quoted = quote_path(folder)
    if sys.platform == "win32":  # Git Bash spells C:\ as /c/, since `:` divides its PATH.
        quoted = f'"$(cygpath -u {quoted})"'
    # One line, so that an unquoted `eval $(...)` works; a subshell, so that no variable is left behind.
    # Setting PATH also makes the shell forget where it last found each tool.
    return (
        f'export PATH="$(d={quoted}; p=":${{PATH-}}:"; '
        'while [ "${p#*":$d:"}" != "$p" ]; do p="${p%%":$d:"*}:${p#*":$d:"}"; done; '
        '''[ -n "${PATH-}" ] || p=:; printf %s "$d${p%:}")"'''
    )


def _fish(folder: str) -> str:
    quoted = "'" + re.sub(r"(['\\])", r"\\\1", folder) + "'"
    return f'set -gx PATH {quoted} (for d in $PATH; test "$d" = {quoted}; or printf "%s\\n" $d; end);'


def _powershell(folder: str) -> str:
    # PowerShell takes the curly apostrophes for quotes too, and may read this output in any code page.
    parts = re.split(r"([^ -~])", folder.replace("'", "''"))
    pieces = [f"[char]::ConvertFromUtf32({ord(p)})" if i % 2 else f"'{p}'" for i, p in enumerate(parts)]
    value = f"({' + '.join(pieces)})"
    rest = f"$env:PATH -split [IO.Path]::PathSeparator -cne {value}"
    return f"$env:PATH = (@{value} + @({rest})) -join [IO.Path]::PathSeparator"


def _cmd(folder: str) -> str:
    # `for /f` runs a line without expanding %PATH% in it, so the value is worked out here.
    rest = [
        entry for entry in os.environ.get("PATH", "").replace('"', "").split(os.pathsep) if entry != folder
    ]
    return f'set "PATH={os.pathsep.join([folder, *rest])}"'


SHELLS: dict[str, Callable[[str], str]] = {
    "sh": _sh,
    "bash": _sh,
    "zsh": _sh,
    "fish": _fish,
    "powershell": _powershell,
    "cmd": _cmd,
}


def encoded(code: str, shell: str) -> bytes:
    """cmd reads a program's output in the console's code page, and would garble PATH in any other."""
    encoding = None
    if sys.platform == "win32" and shell == "cmd":
        page = ctypes.windll.kernel32.GetConsoleOutputCP()
        encoding = f"cp{page}" if page else "ansi"
    try:
        return code.encode(encoding) if encoding else os.fsencode(code)
    except UnicodeEncodeError:
        raise KronicleError(
            "PATH has a character that cmd's code page lacks. Run `chcp 65001` first."
        ) from None


def default_shell() -> str:
    """sh code is the default even for fish users: $SHELL does not say which shell is asking."""
    return "powershell" if sys.platform == "win32" and "MSYSTEM" not in os.environ else "sh"


def activation(shim_dir: str | None = None) -> str:
    """The line to paste into the user's shell. Give `shim_dir` if it is not the default one."""
    command = "kronicle shim env"
    if default_shell() == "powershell":
        where = " --dir '{}'".format(shim_dir.replace("'", "''")) if shim_dir else ""
        return f"{command}{where} --shell powershell | Invoke-Expression"
    command += f" --dir {quote_path(shim_dir)}" if shim_dir else ""
    if os.path.basename(os.environ.get("SHELL", "")) == "fish":
        return f"{command} --shell fish | source"
    return f'eval "$({command})"'
