"""One user's stores: the local one, and the fleet's if there is one."""

import os
from collections.abc import Callable
from contextlib import closing
from typing import Self

from kronicle_shims.front.locations import REDACTION_KEY
from kronicle_shims.store import after_purge
from kronicle_shims.store.base import Store
from kronicle_shims.store.sqlite import SqliteStore


class Workspace:
    """Tracked files are always in `local`. Stored documents, freezes and approvals are in `library`."""

    def __init__(
        self, data_dir: str, store_url: str = "", *, read_only: bool = False, trust_rollback: bool = False
    ) -> None:
        self.data_dir = data_dir
        self.store_url = store_url
        self.read_only = read_only
        self.local = SqliteStore(data_dir, read_only=read_only, trust_rollback=trust_rollback)
        self._shared: Store | None = None
        self._key = b""
        self.before_close: Callable[[], None] | None = (
            None  # Called when a `with` block ends without an error.
        )

    @property
    def library(self) -> Store:
        if not self.store_url:
            return self.local
        if self._shared is None:
            from kronicle_shims.store import postgres  # psycopg is an extra, and slow to import.

            self._shared = postgres.connect(self.store_url, self.data_dir, read_only=self.read_only)
        return self._shared

    @property
    def is_connected(self) -> bool:
        """Whether the shared store has been reached."""
        return self._shared is not None

    @property
    def stores(self) -> list[Store]:
        return [self.local, self.library] if self.store_url else [self.local]

    @property
    def key(self) -> bytes:
        """Keys the tags of redacted secrets and the fingerprints of files. It is never exported."""
        self._key = self._key or redaction_key(self.data_dir)
        if not self._key:
            raise self.local.damaged(f"{REDACTION_KEY} is missing or unreadable")
        return self._key

    def finish_purge(self) -> None:
        """Comes before any copying of the folder's files, even where this is open only for reading."""
        if after_purge.is_due(self.local):
            with closing(SqliteStore(self.data_dir)) as store:
                store.finish_purge()

    def close(self) -> None:
        self.local.close()
        if self._shared:
            self._shared.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error_type: object, *_: object) -> None:
        try:
            if self.before_close and error_type is None:
                self.before_close()
        finally:
            self.close()


def redaction_key(data_dir: str) -> bytes:
    """Empty if it is missing or damaged."""
    try:
        with open(os.path.join(data_dir, REDACTION_KEY), "rb") as file:
            key = bytes.fromhex(file.read(100).decode())
    except (OSError, ValueError):
        return b""
    return key if len(key) == 32 else b""
