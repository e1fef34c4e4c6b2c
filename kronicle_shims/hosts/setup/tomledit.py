"""The functions of `jsonc`, for TOML."""

import tomllib
from typing import Any

import tomlkit
from tomlkit.items import InlineTable

from kronicle_shims.hosts.setup.jsonc import Keys

_BOM = "\ufeff"


def loads(text: str) -> Any:
    return tomllib.loads(text.removeprefix(_BOM))


def insert(text: str, parent: Keys, key: str | None, value: object) -> str:
    document = tomlkit.parse(text.removeprefix(_BOM))
    container = _find(document, parent)
    if key is None:
        container.append(value)
    else:
        inline = isinstance(container, InlineTable) and isinstance(value, dict)
        container[key] = tomlkit.item(value, _parent=container) if inline else value
    return _written_like(text, document)


def delete(text: str, keys: Keys) -> str:
    document = tomlkit.parse(text.removeprefix(_BOM))
    del _find(document, keys[:-1])[keys[-1]]
    # The blank line that came with a table at the end goes with it.
    return _written_like(text, document).rstrip("\r\n") + text[len(text.rstrip("\r\n")) :]


def _written_like(text: str, document: tomlkit.TOMLDocument) -> str:
    written = _BOM * text.startswith(_BOM) + tomlkit.dumps(document)
    is_crlf = 0 < text.count("\r\n") == text.count("\n")
    return written.replace("\r\n", "\n").replace("\n", "\r\n") if is_crlf else written


def _find(document: Any, keys: Keys) -> Any:
    for key in keys:
        document = document[key]
    return document
