"""The agent hosts. Each has a folder in `hosts/`, whose `host.json` holds all that the front knows of it.

docs/hosts.md says what its keys mean.
"""

from __future__ import annotations

import os

from kronicle_shims import files
from kronicle_shims.front import jsonlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

HOSTS = (
    "claude",
    "codex",
    "gemini",
    "cursor",
    "copilot",
)
_FOLDER = os.path.join(os.path.dirname(os.path.dirname(__file__)), "hosts")
_facts: dict[str, dict[str, Any]] = {}


def facts(host: str) -> dict[str, Any]:
    """Raises ValueError for a name that is no host's."""
    if host not in HOSTS:
        raise ValueError(f"`{host}` is not one of {', '.join(HOSTS)}")
    if host not in _facts:
        _facts[host] = jsonlite.loads(files.read(os.path.join(_FOLDER, host, "host.json")).decode())
    return _facts[host]
