"""The Python file that scripts and host hooks start. Its search path is worked out once, at install."""

import importlib.util
import os
import sysconfig

from kronicle_shims.shims.template import fill

_PACKAGES = ("kronicle_shims", "blake3", "platformdirs", "rfc8785", "cryptography", "psycopg")


def render(shim_dir: str) -> bytes:
    return fill("launch.py.in", {"FOLDERS": ascii(_folders()), "SHIM_DIR": ascii(shim_dir)}).encode()


def _folders() -> list[str]:
    specs = (importlib.util.find_spec(name) for name in _PACKAGES)
    found = [os.path.dirname(os.path.dirname(spec.origin)) for spec in specs if spec and spec.origin]
    # An extra that is installed later goes to these.
    later = [sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    return list(dict.fromkeys(os.path.abspath(folder) for folder in found + later))
