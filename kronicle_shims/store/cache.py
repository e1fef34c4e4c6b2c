"""Answers that are slow to work out, kept beside the store. Losing or spoiling one only costs time."""

import json
import os
from contextlib import suppress
from typing import Any

from kronicle_shims import files, inputs
from kronicle_shims.hashing import seal


def get(data_dir: str, *key: str, is_input: bool = False) -> Any:
    """`is_input` is for an answer that could not be worked out again from a decision's other inputs."""
    try:
        data = (inputs.read if is_input else files.read)(_path(data_dir, key))
        sealed, _, text = data.decode().partition("\n")
        return json.loads(text) if seal((*key, text)) == sealed else None
    except (OSError, ValueError):
        return None


def put(data_dir: str, value: object, *key: str) -> None:
    path, text = _path(data_dir, key), json.dumps(value)
    with suppress(OSError):
        files.make_folder(os.path.dirname(path))
        files.write_atomic(path, f"{seal((*key, text))}\n{text}".encode(), sync=False)


def _path(data_dir: str, key: tuple[str, ...]) -> str:
    return os.path.join(data_dir, "cache", seal(key))
