"""Finding a purged text, and the hashes of purged texts, outside the chain: in decisions and in other files.

Every file of the data folder is searched. What kronicle derived or copied is deleted, and its records are written
over. Any other file is only named, since the folder may be one that its user keeps other things in.
"""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from kronicle_shims.front import log
from kronicle_shims.front.locations import DATABASE
from kronicle_shims.hashing import sha256
from kronicle_shims.ledger.purge.cleaner import mapped
from kronicle_shims.ledger.readers.unrecorded import UNRECORDED
from kronicle_shims.store import after_purge, creation
from kronicle_shims.store.after_purge import Patch, Plan
from kronicle_shims.store.base import Store

RECORDS = (
    log.FOLDER,
    UNRECORDED,
    "calls",
    "claims",
    "untold",
    "restored-settings",
    "*.replaced",
    "*.damaged",
)
_COPIES = (f"{creation.STAGING}*", f"{DATABASE}*")
_DRAFT = re.compile(r"\..*\.[0-9a-f]{12}\.tmp")
_STRUCTURE = ("id", "at", "actor", "decision", "reason", "mode", "layer", "what", "via", "kind")
_HASH = re.compile(rb"[0-9a-f]{64}")
_BLANK = "[purged]"
_CHUNK = 1 << 20


class Traces:
    """`text` may be "". `hashes` gives the new one for each that must go."""

    def __init__(self, text: str, hashes: Mapping[str, str]) -> None:
        self._hashes = hashes
        self._spellings = list(dict.fromkeys(filter(None, (text, text.replace("'", "'\"'\"'")))))
        escaped = (
            json.dumps(each, ensure_ascii=how)[1:-1] for each in self._spellings for how in (True, False)
        )
        self._encoded = list(dict.fromkeys(each.encode() for each in (*self._spellings, *escaped)))
        self._blank = _BLANK if len(text) >= len(_BLANK) else "*" * len(text)

    def are_in(self, data: bytes) -> bool:
        hashes = _HASH.findall(data) if self._hashes else ()
        return any(each in data for each in self._encoded) or any(h.decode() in self._hashes for h in hashes)

    def removed_from(self, data: bytes) -> bytes:
        """As many bytes as before. A line of JSON stays one."""
        for each in self._encoded:
            if b"\n" in each:
                data = data.replace(each, b"*" * len(each))
        return b"\n".join(self._line(line) if self.are_in(line) else line for line in data.split(b"\n"))

    def are_in_file(self, path: str) -> bool:
        overlap, tail = max(map(len, self._encoded), default=1), b""
        with suppress(OSError), open(path, "rb") as file:
            while chunk := file.read(_CHUNK):
                if self.are_in(tail := tail[-overlap:] + chunk):
                    return True
        return False

    def _line(self, line: bytes) -> bytes:
        with suppress(ValueError, RecursionError):
            value = json.loads(line)
            for is_ascii in (True, False) if isinstance(value, dict | list) else ():
                text = json.dumps(
                    mapped(value, self._string, _STRUCTURE), ensure_ascii=is_ascii, separators=(",", ":")
                )
                if len(text.encode()) <= len(line):
                    return text.encode().ljust(len(line))
        for each in self._encoded:
            line = line.replace(each, self._blank.encode().ljust(len(each), b"*"))
        return line

    def _string(self, text: str, _name: str) -> str:
        for each in self._spellings:
            text = text.replace(each, self._blank)
        return self._hashes.get(text, text)


def plan(data_dir: str, traces: Traces) -> Plan:
    found = Plan([], [])
    for name in sorted(os.listdir(data_dir)):
        if name not in after_purge.LIVE and (after_purge.is_among(name, _COPIES) or _DRAFT.fullmatch(name)):
            found.copies.append(name)
        elif after_purge.is_among(name, RECORDS):
            for path in after_purge.files_under(os.path.join(data_dir, name)):
                inner = os.path.relpath(path, data_dir)
                if _DRAFT.fullmatch(os.path.basename(path)):
                    found.copies.append(inner)
                else:
                    found.patches.extend(_patch(path, inner, traces))
    return found


def holding(data_dir: str, text: str) -> list[str]:
    """Call it with the store closed: closing any descriptor of the database drops this process's locks on it."""
    traces = Traces(text, {})
    return [path for path in after_purge.files_under(os.path.realpath(data_dir)) if traces.are_in_file(path)]


def shared_decisions(store: Store, traces: Traces) -> list[str]:
    """The times of those that have a trace. The server is never sent the text, since it may log statements."""
    rows = store.stream("SELECT at, record FROM decisions") if store.shared else ()
    lines = ((at, record.encode()) for at, record in rows)
    return sorted({at for at, line in lines if traces.removed_from(line) != line})


def clean_shared_decisions(store: Store, traces: Traces, times: list[str]) -> None:
    for at in times:
        found = store.query("SELECT record FROM decisions WHERE at = ?", (at,))
        store.execute("DELETE FROM decisions WHERE at = ?", (at,))
        cleaned = [(at, traces.removed_from(record.encode()).decode().rstrip()) for (record,) in found]
        store.execute_many("INSERT INTO decisions (at, record) VALUES (?, ?)", cleaned)


def _patch(path: str, name: str, traces: Traces) -> Iterator[Patch]:
    try:
        old = Path(path).read_bytes()
    except FileNotFoundError:
        return
    new = traces.removed_from(old) if traces.are_in(old) else old
    if new != old:
        lines = (line.span() for line in re.finditer(rb"[^\n]+", new))
        parts = [(a, new[a:b].decode("latin-1")) for a, b in lines if new[a:b] != old[a:b]]
        yield Patch(name, len(new), sha256(new), parts)
