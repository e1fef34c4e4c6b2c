"""The Python file that scripts and host hooks start. Its search path is worked out once, at install."""

import importlib.util
import os
import re
import subprocess
import sysconfig

from kronicle_shims.shims import layout
from kronicle_shims.shims.template import fill

_PACKAGES = ("kronicle_shims", "blake3", "platformdirs", "rfc8785", "cryptography", "psycopg")
_PROBE = "import blake3, kronicle_shims.entry; print('loaded')"


def render(shim_dir: str) -> bytes:
    return fill("launch.py.in", {"FOLDERS": ascii(_folders()), "SHIM_DIR": ascii(shim_dir)}).encode()


def starts(python: str, shim_dir: str) -> bool:
    """Whether `python` can load kronicle from where the launcher looks. Running it would log a decision."""
    search_path = re.search(r"^sys\.path \+= .*", layout.text_of(layout.launcher(shim_dir)), re.MULTILINE)
    if not search_path:
        return False
    probe = [python, "-I", "-S", "-B", "-c", f"import sys; {search_path[0]}; {_PROBE}"]
    try:
        done = subprocess.run(probe, stdin=subprocess.DEVNULL, capture_output=True, timeout=60)
    except (OSError, ValueError, subprocess.TimeoutExpired):
        return False
    return done.stdout.strip() == b"loaded"


def starts_this_package(shim_dir: str) -> bool:
    """Whether the launcher was written for this folder, and loads the kronicle that is running."""
    is_named = ascii(_folders()[0]) in layout.text_of(layout.launcher(shim_dir))
    return is_named and layout.written_for(shim_dir) == shim_dir


def _folders() -> list[str]:
    specs = (importlib.util.find_spec(name) for name in _PACKAGES)
    found = [os.path.dirname(os.path.dirname(spec.origin)) for spec in specs if spec and spec.origin]
    # An extra that is installed later goes to these.
    later = [sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    return list(dict.fromkeys(os.path.abspath(folder) for folder in found + later))
