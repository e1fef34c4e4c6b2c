"""A shared store's URL, which may hold a password."""

from kronicle_shims.front.locations import valid_url

_SECRET_ENDS = ("password", "passwd", "pass", "pwd", "secret", "token", "_key")


def without_password(url: str) -> str:
    """The form of a store's URL that may be kept or shown."""
    scheme, _, rest = valid_url(url).partition("://")
    start = next((at for at, mark in enumerate(rest) if mark == "?" and _is_query(rest, at)), len(rest))
    # A password may hold an unescaped `@`, `/` or `?`, so everything up to the last `@` is suspect.
    credentials, at, address = rest[:start].rpartition("@")
    pairs = [pair.partition("=") for pair in rest[start + 1 :].split("&")]
    kept = "&".join(f"{key}={value}" for key, equals, value in pairs if equals and is_public_parameter(key))
    return f"{scheme}://{credentials.partition(':')[0]}{at}{address}{'?' if kept else ''}{kept}"


def is_public_parameter(key: str) -> bool:
    """libpq's parameters are plain lower-case words. Any other may be a misspelt `password`."""
    return key.replace("_", "").isalpha() and key.islower() and not key.endswith(_SECRET_ENDS)


def _is_query(rest: str, start: int) -> bool:
    """Whether the `?` at `start` begins a URL's parameters, rather than standing in its password."""
    place, query = rest[:start], rest[start + 1 :]
    if "@" not in query:
        return True
    return "=" in query.partition("@")[0] and ("@" in place or "/" in place or "password=" in query)
