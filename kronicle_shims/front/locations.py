"""Where the store and the shims are. Nothing here looks inside a repository."""

from __future__ import annotations

import os
import sys

from kronicle_shims.errors import KronicleError
from kronicle_shims.files import make_folders, write_atomic
from kronicle_shims.front import jsonlite

DATABASE, REDACTION_KEY = "ledger.sqlite3", "redaction.key"
# How many commits the database has had, at least. SQLite alone cannot tell that it lost its newest ones.
COMMITS = "commits"
SHIMS = "shims"
PRIVATE_FOLDER = ".kronicle"
CONFIG_FILES = ("config.json", "setup.json")
_APART = "-gate"  # Ends the name of the folder beside the store's that holds what must outlive it.
_HOME_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "USERPROFILE", "LOCALAPPDATA")
_user_folders: dict[str, str] = {}


def user_folders() -> dict[str, str]:
    """The user's `config` and `data` folders, and the `home` variables that they follow from."""
    home = _home()
    if _user_folders.get("home") != home:
        import platformdirs  # Slow to import, so an install remembers the answer: see `adopt_user_folders`.

        config = platformdirs.user_config_dir("kronicle", appauthor=False)
        data = platformdirs.user_data_dir("kronicle", appauthor=False)
        _user_folders.update(home=home, config=config, data=data)
    return dict(_user_folders)


def adopt_user_folders(remembered: dict[str, str]) -> None:
    """Reuses an earlier `user_folders()`. It is ignored if the home variables have changed since."""
    _user_folders.update(remembered)


def adopt_usual_install() -> None:
    """For a caller that no install started. One in the usual place has the answer to `user_folders()`."""
    moved_to = os.environ.get("LOCALAPPDATA" if sys.platform == "win32" else "XDG_DATA_HOME")
    data = os.path.join(moved_to, "kronicle") if moved_to else _without_xdg("data")
    adopt_user_folders(_installed(shims_apart(data))[1])


def data_dir(given: str | None = None, remembered: str | None = None) -> str:
    """The store's folder. `remembered` is what an installed shim or hook was told."""
    chosen = given or os.environ.get("KRONICLE_DATA_DIR") or remembered
    return _store_folder(chosen) if chosen else own_data_dir()


def own_data_dir() -> str:
    """The store that the user's config names, else the one that their install made, else the default one."""
    made, earlier = _installed(shim_dir())
    chosen = _store_folder(read_config().get("data_dir") or made or user_folders()["data"])
    return moved(chosen, earlier, DATABASE)


def shim_dir(given: str | None = None) -> str:
    """Never the link in the data folder, which goes with the store and which a sandbox may replace."""
    chosen = given or read_config().get("shim_dir")
    if not chosen:
        return _find_shims()
    chosen = _absolute(chosen)
    apart = shims_apart(os.path.dirname(chosen))
    if _has_install(chosen) and not _has_install(apart):
        return chosen
    if os.path.realpath(chosen) == os.path.realpath(apart):
        return apart
    return chosen if _has_install(chosen) else _moved_shims(chosen)


def settings_file(shim_dir: str) -> str:
    return os.path.join(shim_dir, PRIVATE_FOLDER, "settings.json")


def data_folders() -> list[str]:
    """The user's data folder, and the one that they would have without XDG_DATA_HOME."""
    return [user_folders()["data"], _without_xdg("data")]


def shims_apart(data: str) -> str:
    """As deep as the link to it, since a .cmd shim may hold paths that start from its own folder."""
    return os.path.join(data + _APART, SHIMS)


def config_apart(data: str) -> str:
    return os.path.join(data + _APART, "config")


def moved(path: str, earlier: dict[str, str], inside: str = "") -> str:
    """Where `path` is now, if it moved with the home or data folder since `earlier`, a `user_folders()`."""
    if os.path.exists(os.path.join(path, inside)):
        return path
    moves = ((_home_of(earlier), _absolute("~")), (earlier.get("data"), data_folders()[0]))
    for old, new in moves:
        if old and (path + os.sep).startswith(old + os.sep):
            found = new + path[len(old) :]
            if os.path.exists(os.path.join(found, inside)):
                return found
    return path


def has_home_moved(earlier: dict[str, str]) -> bool:
    return _home_of(earlier) not in ("", _absolute("~"))


def store_url(given: str | None = None, remembered: str | None = None) -> str:
    """The URL of the shared ledger, or "" when there is none. `remembered` is "" for an install without one."""
    url = given or os.environ.get("KRONICLE_STORE")
    if not url:
        url = read_config().get("store", "") if remembered is None else remembered
    return url and valid_url(url)


def valid_url(url: str) -> str:
    if url.partition("://")[0] not in ("postgresql", "postgres"):
        raise KronicleError("the shared store is not a postgresql:// URL. Correct --store or KRONICLE_STORE.")
    return url


def config_dir() -> str:
    """macOS and Windows have one folder for config and data. Only a config that is already in it stays there."""
    data = data_folders()
    usual = [user_folders()["config"], _without_xdg("config")]
    apart = [config_apart(folder) if folder in data else folder for folder in usual]
    in_use = [folder for folder in apart if os.path.isdir(folder)] or [
        folder for folder in usual for name in CONFIG_FILES if os.path.exists(os.path.join(folder, name))
    ]
    return (in_use or apart)[0]


def config_file() -> str:
    return os.path.join(config_dir(), "config.json")


def read_config() -> dict[str, str]:
    path = config_file()
    try:
        with open(path, "rb") as file:
            config = jsonlite.loads(file.read().decode().removeprefix("\ufeff"))
        if not isinstance(config, dict) or not all(isinstance(value, str) for value in config.values()):
            raise ValueError("not an object of strings")
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise KronicleError(
            f"cannot read {path}: {error}. Mend it, or delete it and run `kronicle shim install` again."
        ) from None
    return config


def update_config(**values: str | None) -> None:
    """Sets the given keys, removes those given as None, and keeps the rest."""
    before = read_config()
    config = {key: value for key, value in {**before, **values}.items() if value is not None}
    if config != before:
        make_folders(config_dir(), 0o700)
        write_atomic(config_file(), jsonlite.dumps(config).encode() + b"\n")


def _store_folder(chosen: str) -> str:
    if "://" in chosen:
        raise KronicleError(
            "the data folder is given as a URL. Name a shared store with --store or KRONICLE_STORE."
        )
    return _absolute(chosen)


def _without_xdg(kind: str) -> str:
    if sys.platform == "win32":
        return user_folders()[kind]
    if sys.platform == "darwin":
        return _absolute("~/Library/Application Support/kronicle")
    return _absolute("~/.config/kronicle" if kind == "config" else "~/.local/share/kronicle")


def _find_shims() -> str:
    """The XDG variables may have changed since the install, and 0.1.0 put the shims in the data folder."""
    data = data_folders()
    for folder in (*map(shims_apart, data), *(os.path.join(folder, SHIMS) for folder in data)):
        if _has_install(folder):
            return shim_dir(folder)
    for folder in filter(os.path.isabs, os.environ.get("PATH", "").split(os.pathsep)):
        if _home_of(_installed(folder)[1]) == _absolute("~"):
            return shim_dir(folder)
    return shims_apart(data[0])


def _moved_shims(folder: str) -> str:
    """The same folder in this home, if the install there was made in the home that `folder` names."""
    old = os.path.dirname(folder)
    while old != os.path.dirname(old):
        found = _absolute("~") + folder[len(old) :]
        if _home_of(_installed(found)[1]) == old:
            return found
        old = os.path.dirname(old)
    return folder


def _has_install(folder: str) -> bool:
    return os.path.lexists(settings_file(folder))


def _installed(shim_dir: str) -> tuple[str, dict[str, str]]:
    """The store and the `user_folders()` that an install remembers."""
    try:
        with open(settings_file(shim_dir), "rb") as file:
            stored = jsonlite.loads(file.read().decode())
        return os.fspath(stored["data_dir"]), {**stored["user_folders"]}
    except (OSError, ValueError, LookupError, TypeError):
        return "", {}  # Whatever needs the settings themselves reports damage.


def _home_of(earlier: dict[str, str]) -> str:
    """The home folder in which an install was made, or ""."""
    variables = dict(zip(_HOME_VARIABLES, earlier.get("home", "").split("\n"), strict=False))
    home = variables.get("USERPROFILE" if sys.platform == "win32" else "HOME", "")
    return home and os.path.normpath(home)


def _home() -> str:
    return "\n".join(os.environ.get(name, "") for name in _HOME_VARIABLES)


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
