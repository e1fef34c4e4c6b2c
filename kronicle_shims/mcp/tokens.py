"""Bearer tokens for HTTP. Each is a file named after its hash, so nothing is locked and nothing is cached."""

import hashlib
import hmac
import json
import os
import secrets
from dataclasses import dataclass
from pathlib import Path

from kronicle_shims import files, times
from kronicle_shims.errors import KronicleError

READ, WRITE = "read", "write"
FOLDER = "tokens"
FIRST = "bearer-token"  # The one token that is kept in the clear, for its owner to copy.
_SHORTEST = 16


@dataclass(frozen=True)
class BearerToken:
    id: str
    name: str
    scope: str
    created_at: str


def create(data_dir: str, name: str, scope: str) -> tuple[BearerToken, str]:
    """Returns the secret too, which cannot be had again."""
    secret = f"kronicle_{secrets.token_urlsafe(32)}"
    path = _path(data_dir, secret)
    files.make_folders(data_dir, 0o700)
    files.make_folder(str(path.parent))
    token = BearerToken(path.stem[:12], name, scope, times.iso(times.now()))
    files.write_atomic(str(path), json.dumps(vars(token)).encode())
    return token, secret


def create_first(data_dir: str) -> str | None:
    """If there is no token, makes one that can write, and returns the path of the file that holds it."""
    if listed(data_dir):
        return None
    path = os.path.join(data_dir, FIRST)
    files.write_atomic(path, f"{create(data_dir, 'first', WRITE)[1]}\n".encode())
    return path


def listed(data_dir: str) -> list[BearerToken]:
    return sorted(_by_path(data_dir).values(), key=lambda token: token.created_at)


def revoke(data_dir: str, name: str) -> BearerToken:
    """`name` is a token's id, its name, or the secret itself, which is all that one has of a token that leaked."""
    known, own = _by_path(data_dir), _path(data_dir, name)
    found = [
        path for path, token in known.items() if path == own or (name and name in (token.id, token.name))
    ]
    if len(found) != 1:
        what = "more than one token" if found else "no token"
        raise KronicleError(f"that names {what}. Give an id from `kronicle token list`.")
    files.remove(str(found[0]))
    return known[found[0]]


def scope_of(data_dir: str, secret: str, bearer_file: str | None) -> str | None:
    """None if the secret gives no access."""
    if bearer_file:
        try:
            if hmac.compare_digest(_digest(secret), _digest(read_bearer_file(bearer_file))):
                return WRITE
        except KronicleError:  # Emptying or deleting the file revokes its token.
            pass
    token = _load(_path(data_dir, secret))
    return token.scope if token else None


def read_bearer_file(path: str) -> str:
    try:
        secret = Path(path).read_text("utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise KronicleError(f"cannot read {path}: {error.strerror}. Correct --bearer-file.") from None
    if len(secret) < _SHORTEST or not all("!" <= character <= "~" for character in secret):
        raise KronicleError(
            f"{path} holds no usable token. Give it one word of {_SHORTEST} or more ASCII characters."
        )
    return secret


def _by_path(data_dir: str) -> dict[Path, BearerToken]:
    return {path: token for path in Path(data_dir, FOLDER).glob("*.json") if (token := _load(path))}


def _load(path: Path) -> BearerToken | None:
    try:
        stored = json.loads(path.read_bytes())
        return BearerToken(stored["id"], stored["name"], stored["scope"], stored["created_at"])
    except (OSError, ValueError, TypeError, KeyError):
        return None


def _path(data_dir: str, secret: str) -> Path:
    return Path(data_dir, FOLDER, f"{_digest(secret)}.json")


def _digest(secret: str) -> str:
    """A fast hash is enough for 256 random bits."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()
