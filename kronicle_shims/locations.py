"""Where the store and the shims are. Nothing here looks inside a repository."""

from __future__ import annotations

import os

from kronicle_shims import jsonlite
from kronicle_shims.errors import KronicleError
from kronicle_shims.files import write_atomic

_HOME_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "USERPROFILE", "LOCALAPPDATA")
_SECRET_ENDS = ("password", "passwd", "pass", "pwd", "secret", "token", "_key")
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


def data_dir(given: str | None = None, remembered: str | None = None) -> str:
    """The store's folder. `remembered` is what an installed shim or hook was told."""
    chosen = given or os.environ.get("KRONICLE_DATA_DIR") or remembered or read_config().get("data_dir")
    if chosen and "://" in chosen:
        raise KronicleError(
            "the data folder is given as a URL. Name a shared store with --store or KRONICLE_STORE."
        )
    return _absolute(chosen or user_folders()["data"])


def shim_dir(given: str | None = None) -> str:
    return _absolute(given or read_config().get("shim_dir") or os.path.join(user_folders()["data"], "shims"))


def store_url(given: str | None = None, remembered: str | None = None) -> str:
    """The URL of the shared ledger, or "" when there is none. `remembered` is "" for an install without one."""
    url = given or os.environ.get("KRONICLE_STORE")
    if not url:
        url = read_config().get("store", "") if remembered is None else remembered
    if url:
        without_password(url)
    return url


def without_password(url: str) -> str:
    """The form of a store's URL that may be kept or shown."""
    scheme, _, rest = url.partition("://")
    if scheme not in ("postgresql", "postgres"):
        raise KronicleError("the shared store is not a postgresql:// URL. Correct --store or KRONICLE_STORE.")
    start = next((at for at, mark in enumerate(rest) if mark == "?" and _is_query(rest, at)), len(rest))
    # A password may hold an unescaped `@`, `/` or `?`, so everything up to the last `@` is suspect.
    credentials, at, address = rest[:start].rpartition("@")
    pairs = [pair.partition("=") for pair in rest[start + 1 :].split("&")]
    kept = "&".join(f"{key}={value}" for key, equals, value in pairs if equals and is_public_parameter(key))
    return f"{scheme}://{credentials.partition(':')[0]}{at}{address}{'?' if kept else ''}{kept}"


def is_public_parameter(key: str) -> bool:
    """libpq's parameters are plain lower-case words. Any other may be a misspelt `password`."""
    return key.replace("_", "").isalpha() and key.islower() and not key.endswith(_SECRET_ENDS)


def config_file() -> str:
    return os.path.join(user_folders()["config"], "config.json")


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
        os.makedirs(os.path.dirname(config_file()), mode=0o700, exist_ok=True)
        write_atomic(config_file(), jsonlite.dumps(config).encode() + b"\n")


def _is_query(rest: str, start: int) -> bool:
    """Whether the `?` at `start` begins a URL's parameters, rather than standing in its password."""
    place, query = rest[:start], rest[start + 1 :]
    if "@" not in query:
        return True
    return "=" in query.partition("@")[0] and ("@" in place or "/" in place or "password=" in query)


def _home() -> str:
    return "\n".join(os.environ.get(name, "") for name in _HOME_VARIABLES)


def _absolute(path: str) -> str:
    return os.path.abspath(os.path.expanduser(path))
