"""The functions of `jsonc`, for TOML."""

import tomllib
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from kronicle_shims.hosts.setup.jsonc import Keys

loads = tomllib.loads


def insert(text: str, parent: Keys, key: str | None, value: object) -> str:
    document = tomlkit.parse(text)
    container = _find(document, parent)
    if key is None:
        container.append(value)
    else:
        inline = isinstance(container, InlineTable) and isinstance(value, dict)
        container[key] = tomlkit.item(value, _parent=container) if inline else value
    return tomlkit.dumps(document)


def delete(text: str, keys: Keys) -> str:
    document = tomlkit.parse(text)
    del _find(document, keys[:-1])[keys[-1]]
    # The blank line that came with a table at the end goes with it.
    return tomlkit.dumps(document).rstrip("\r\n") + text[len(text.rstrip("\r\n")) :]


def _find(document: Any, keys: Keys) -> Any:
    for key in keys:
        document = document[key]
    return document
