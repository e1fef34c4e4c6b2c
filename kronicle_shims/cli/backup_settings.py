"""The settings that a backup carries beside the store: the user's config, and what the installs noted."""

import json
import os
from collections.abc import Mapping
from pathlib import Path

from kronicle_shims.files import make_folders, write_atomic
from kronicle_shims.front import locations
from kronicle_shims.front.locations import settings_file

SHIMS = "shims.json"
NAMES = ("config.json", "setup.json", SHIMS)  # In this order: the config says where the shims are.
ASIDE = "restored-settings"


def collect() -> dict[str, bytes]:
    paths = {name: Path(_path(name)) for name in NAMES}
    return {name: path.read_bytes() for name, path in paths.items() if path.is_file()}


def put_back(settings: Mapping[str, bytes], data_dir: str) -> list[str]:
    """Returns the paths written. Settings go aside where they would replace others, or redirect the user."""
    written = []
    is_own_store = data_dir == locations.own_data_dir()
    for name in (name for name in NAMES if name in settings):
        path, data = _path(name), settings[name]
        if os.path.isfile(path) and Path(path).read_bytes() == data:
            continue
        values = _object(data)
        if (
            os.path.lexists(path)
            or values is None
            or not (is_own_store or values.get("data_dir") == data_dir)
        ):
            path = os.path.join(data_dir, ASIDE, name)
        elif values.get("data_dir", data_dir) != data_dir:
            data = json.dumps({**values, "data_dir": data_dir}).encode() + b"\n"
        if not os.path.lexists(path):
            make_folders(os.path.dirname(path), 0o700)
            write_atomic(path, data)
            written.append(path)
    return written


def _path(name: str) -> str:
    if name == SHIMS:
        return settings_file(locations.shim_dir())
    return os.path.join(locations.config_dir(), name)


def _object(data: bytes) -> dict[str, object] | None:
    try:
        return dict(json.loads(data))
    except (ValueError, TypeError):
        return None
