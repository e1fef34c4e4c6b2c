"""Keeping the shims and the config out of the store's folder, which gets deleted and which sandboxes may write."""

import os
import shutil
import sys
from contextlib import suppress

from kronicle_shims.errors import Refused
from kronicle_shims.files import hand_to_folder_owner, make_folders
from kronicle_shims.front import locations


def place_for(shim_dir: str) -> str:
    """Where `--move` puts shims that are in the user's data folder. Any others stay."""
    data, name = os.path.split(shim_dir)
    is_in_data = name == locations.SHIMS and data in locations.data_folders()
    return locations.shims_apart(data) if is_in_data else shim_dir


def in_store(shim_dir: str, data_dir: str) -> list[str]:
    """What `--move` would take out of the store's folder."""
    found = []
    if place_for(shim_dir) != shim_dir and os.path.dirname(shim_dir) == data_dir:
        found.append("the shims")
    if locations.config_dir() == data_dir and data_dir in locations.data_folders():
        found.append("the config")
    return found


def move(source: str, shim_dir: str) -> None:
    if source != shim_dir and os.path.isdir(source):
        if os.path.lexists(shim_dir):
            raise Refused(f"{shim_dir} is in the way, so nothing was moved. Remove it, and run this again.")
        make_folders(os.path.dirname(shim_dir))
        shutil.move(source, shim_dir)
        link(shim_dir)  # At once: open shells and registered hooks still name the old place.
    config = locations.config_dir()
    if config in locations.data_folders():
        make_folders(locations.config_apart(config), 0o700)
        for name in locations.CONFIG_FILES:
            with suppress(FileNotFoundError):
                shutil.move(os.path.join(config, name), locations.config_apart(config))


def link(shim_dir: str) -> list[str]:
    """Keeps `<user data folder>/shims` working on PATH. Returns notes for the user."""
    data = next((data for data in locations.data_folders() if locations.shims_apart(data) == shim_dir), "")
    path = os.path.join(data, locations.SHIMS)
    if not data or os.path.realpath(path) == os.path.realpath(shim_dir):
        return []
    try:
        make_folders(data, 0o700)
        if os.path.islink(path) and not os.path.exists(path):
            os.unlink(path)
        if sys.platform == "win32":
            import _winapi  # A junction, unlike a symbolic link, needs no privilege.

            _winapi.CreateJunction(shim_dir, path)
        else:  # Relative, so that it outlasts a move of the home folder.
            os.symlink(os.path.relpath(os.path.realpath(shim_dir), os.path.realpath(data)), path)
            hand_to_folder_owner(path)
    except OSError as error:
        with suppress(OSError):  # A junction that fails leaves an empty folder.
            os.rmdir(path)
        return [f"{path} was not linked to the shims ({error.strerror}), so do not rely on it in PATH."]
    return []
