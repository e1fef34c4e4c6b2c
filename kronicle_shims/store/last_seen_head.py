"""What this machine last saw of a shared ledger, so that it can tell when that was emptied or rolled back."""

import os

from kronicle_shims.errors import StoreDamaged, StoreGone
from kronicle_shims.files import write_atomic
from kronicle_shims.hashing import sha256
from kronicle_shims.store import after_purge


class LastSeenHead:
    """`seq` is -1 until this machine has used the ledger at `place`. `name` is for messages."""

    def __init__(self, data_dir: str, name: str, place: str) -> None:
        self.name = name
        self.path = os.path.join(data_dir, f"fleet-{sha256(place.encode(errors='replace'))[:12]}.head")
        self.seq, self.hash = -1, ""
        try:
            with open(self.path, "rb") as file:
                seq, self.hash = file.read(100).decode().split()
            self.seq = int(seq)
        except (OSError, ValueError):
            pass

    def require_new(self) -> None:
        """Called when the server has no ledger."""
        if self.seq >= 0:
            raise self._gone()

    def require_kept(self, head_seq: int, hash_then: str | None) -> None:
        """`hash_then` is the hash that the ledger now has for event `seq`."""
        if head_seq == 0 < self.seq:
            raise self._gone()
        if head_seq < self.seq or hash_then not in (None, self.hash):
            raise StoreDamaged(
                f"the store at {self.name} is damaged: it no longer has event seq {self.seq} as this machine "
                f"saw it. An operator can restore it, or accept it as it is by deleting {self.path}."
            )

    def saw(self, seq: int, this_hash: str, last_purge: str | None) -> None:
        """A purge that is new to this machine voids what it derived from the ledger."""
        if seq > self.seq:
            try:
                if last_purge and last_purge.isdecimal() and int(last_purge) > self.seq:
                    after_purge.remove_derived(os.path.dirname(self.path))
                self.seq, self.hash = seq, this_hash
                write_atomic(self.path, f"{seq} {this_hash}\n".encode(), sync=False)
            except OSError:  # The file is a lower bound, and the old one still holds.
                pass

    def _gone(self) -> StoreGone:
        return StoreGone(
            f"the store at {self.name} is gone. An operator can restore it from a backup, "
            f"or start afresh by deleting {self.path}."
        )
