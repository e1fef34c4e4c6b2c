"""What each actor has just recalled, from which the sources of its notes are inferred.

It is a small log beside the store, so that recalling what one has read before needs no transaction.
Each line is a time and the hits of one recall. A line with no hits marks a write.
"""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from kronicle_shims import files, times
from kronicle_shims.hashing import seal
from kronicle_shims.memory.session import Session

_JUST_NOW = 15 * times.MINUTE
_MOST_BYTES = 256_000
_LINES_KEPT = 20


@dataclass
class Recent:
    """Block ids, newest first. `latest` are those of the last recall, unless a write has followed it."""

    block_ids: list[str]
    latest: list[str]


def add(session: Session, block_ids: Sequence[str]) -> None:
    if session.workspace.read_only:
        return
    path, line = _path(session), " ".join([str(times.now()), *block_ids]) + "\n"
    with suppress(OSError):
        if not os.path.exists(path) or os.path.getsize(path) > _MOST_BYTES:
            _start(path)
        with open(path, "ab") as log:
            log.write(line.encode())


def mark_write(session: Session) -> None:
    if recent(session).latest:
        add(session, [])


def recent(session: Session) -> Recent:
    since = times.now() - _JUST_NOW
    lines = (line.split() for line in reversed(_last_lines(_path(session))))
    recalls = [words[1:] for words in lines if words and words[0].isdecimal() and int(words[0]) > since]
    return Recent(list(dict.fromkeys(each for ids in recalls for each in ids)), recalls[0] if recalls else [])


def _start(path: str) -> None:
    folder = os.path.dirname(path)
    os.makedirs(folder, 0o700, exist_ok=True)
    files.hand_to_folder_owner(folder)
    files.write_atomic(path, "".join(_last_lines(path)).encode(), sync=False)


def _last_lines(path: str) -> list[str]:
    try:
        with open(path, encoding="utf-8", errors="replace") as log:
            return log.readlines()[-_LINES_KEPT:]
    except OSError:
        return []


def _path(session: Session) -> str:
    return os.path.join(session.workspace.data_dir, "cache", f"recalled-{seal((session.actor,))}")
