"""Every file, folder and variable that a decision reads is read through here.

Within `recording`, each is noted with what was seen, which is what a clearance rests on. Within `proposing`,
texts that have not been saved stand in for the real ones, which is how `impact` asks the real gate.
"""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

from kronicle_shims import files
from kronicle_shims.front import clearance


class Record:
    """`seen` is by way of looking, then by name.

    `passes_until` has the moment after which no pass rests on it: by a phrase for some commands, or "" for all.
    """

    def __init__(self, key: bytes) -> None:
        self.key = key
        self.seen: dict[str, dict[str, str]] = {}
        self.is_steady = True  # Nothing was seen in two states.
        self.passes_until: dict[str, int] = {}

    def note(self, kind: str, name: str, value: str) -> None:
        if self.seen.setdefault(kind, {}).setdefault(name, value) != value:
            self.is_steady = False


_record: ContextVar[Record | None] = ContextVar("record", default=None)
_proposed: ContextVar[Mapping[str, bytes] | None] = ContextVar("proposed", default=None)


@contextmanager
def recording(record: Record) -> Iterator[None]:
    token = _record.set(record)
    try:
        yield
    finally:
        _record.reset(token)


@contextmanager
def proposing(texts: Mapping[str, bytes]) -> Iterator[None]:
    """`texts` are by the real path of a file, which need not exist, or by the id of a stored document."""
    token = _proposed.set(texts)
    try:
        yield
    finally:
        _proposed.reset(token)


def read(path: str) -> bytes:
    """Raises OSError, as `files.read` does."""
    proposed, record = _proposal_for(path), _record.get()
    try:
        data = files.read(path) if proposed is None else proposed
    except OSError as error:
        if record:
            record.note("bytes", path, clearance.failure(error))
        raise
    if record:
        record.note("bytes", path, clearance.digest(data, record.key))
    return data


def proposed_text(doc_id: str) -> str | None:
    data = (_proposed.get() or {}).get(doc_id)
    return None if data is None else data.decode()


def exists(path: str) -> bool:
    return bool(_kind(path))


def is_file(path: str) -> bool:
    return _kind(path) in ("file", "empty")


def has_content(path: str) -> bool:
    return _kind(path) == "file"


def is_folder(path: str) -> bool:
    return _kind(path) == "folder"


def has_entry(path: str) -> bool:
    """A link that leads nowhere counts too."""
    return bool(_look("entry", path)) or _proposal_for(path) is not None


def real_path(path: str) -> str:
    return _look("real", path)


def names_in(folder: str) -> list[str]:
    """Empty for what cannot be listed."""
    return sorted(
        {*filter(None, _look("names", folder).split("/")), *(way[0] for way in _proposed_below(folder))}
    )


def subfolders_of(folder: str) -> list[str]:
    """Links are left out."""
    proposed = (way[0] for way in _proposed_below(folder) if len(way) > 1)
    return sorted({*filter(None, _look("subfolders", folder).split("/")), *proposed})


def written_at(path: str) -> int:
    """In milliseconds; 0 for a file that is empty or absent. Never use it to tell whether a text has changed."""
    return int(_look("written", path))


def variable(name: str) -> str:
    return _look("variable", name)


def passes_until(moment: int, commands: Sequence[str] = ()) -> None:
    """Says that what was found may be wrong from then on, though no input has changed."""
    if record := _record.get():
        for phrase in commands or [""]:
            record.passes_until[phrase] = min(moment, record.passes_until.get(phrase, moment))


def may_not_last() -> None:
    """Says that what was found rests on something that is no input, so that no clearance may be written."""
    if record := _record.get():
        record.is_steady = False


def _look(kind: str, name: str) -> str:
    value = clearance.LOOKS[kind](name)
    if record := _record.get():
        record.note(kind, name, value)
    return value


def _kind(path: str) -> str:
    if (proposed := _proposal_for(path)) is not None:
        return "file" if proposed else "empty"
    return _look("kind", path) or ("folder" if _proposed_below(path) else "")


def _proposal_for(path: str) -> bytes | None:
    proposed = _proposed.get()
    return proposed.get(os.path.realpath(path)) if proposed else None


def _proposed_below(folder: str) -> list[list[str]]:
    """For each proposed file below the folder, the names that lead to it."""
    proposed = _proposed.get()
    if not proposed:
        return []
    start = os.path.join(os.path.realpath(folder), "")
    return [path.removeprefix(start).split(os.sep) for path in proposed if path.startswith(start)]
