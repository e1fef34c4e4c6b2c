"""Looks things up in a host's own settings. A file that cannot be read has none."""

import tomllib
from typing import Any

from kronicle_shims.hosts.loading.imports import read_text
from kronicle_shims.hosts.settings import jsonc


def setting(path: str, *keys: str) -> Any:
    try:
        value = (tomllib.loads if path.endswith(".toml") else jsonc.loads)(read_text(path))
    except ValueError:
        return None
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def names(path: str, *keys: str) -> list[str]:
    """A setting that is one string or a list of them."""
    value = setting(path, *keys)
    return [
        item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str) and item
    ]
