"""Answers that are slow to work out, kept beside the store. Losing or spoiling one only costs time."""

from __future__ import annotations

import os

from kronicle_shims import files
from kronicle_shims.front import jsonlite
from kronicle_shims.hashing import seal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def get(data_dir: str, *key: str) -> Any:
    try:
        with open(_path(data_dir, key), "rb") as file:
            sealed, _, text = file.read().decode().partition("\n")
        return jsonlite.loads(text) if seal((*key, text)) == sealed else None
    except (OSError, ValueError):
        return None


def put(data_dir: str, value: object, *key: str) -> None:
    path, text = _path(data_dir, key), jsonlite.dumps(value)
    try:
        if not os.path.isdir(os.path.dirname(path)):
            os.mkdir(os.path.dirname(path), 0o700)
            files.hand_to_folder_owner(os.path.dirname(path))
        files.write_atomic(path, f"{seal((*key, text))}\n{text}".encode(), sync=False)
    except OSError:
        pass


def _path(data_dir: str, key: tuple[str, ...]) -> str:
    return os.path.join(data_dir, "cache", seal(key))
