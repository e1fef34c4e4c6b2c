"""Appending to the log of decisions: a file of JSON lines for each day. `ledger/decisions.py` reads it.

Appending takes no lock, so no writer holds up a check, and a damaged or locked database is logged too.
The order of the files' names and of their lines is the order of the decisions, whatever the clock said.
"""

from __future__ import annotations

import os
import time

from kronicle_shims import files, times
from kronicle_shims.front import jsonlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from kronicle_shims.front.request import Request

FOLDER = "decisions"
LONGEST_COMMAND = 500
AS_ONE_WORD = dict.fromkeys(b" \t\n\"'`\\", "_")


def circumstances(request: Request, command: str) -> dict[str, Any]:
    """The fields of a decision that do not depend on what was found. `command` is already masked."""
    return {
        "id": os.urandom(5).hex(),
        "at": times.iso(times.now()),
        "layer": request.layer,
        "command": command,
        "cwd": request.folder(),
        "mode": request.settings.mode,
        "duration_ms": round((time.monotonic() - request.started) * 1000, 1),
    }


def append(data_dir: str, record: dict[str, Any], *, past: bool = False) -> None:
    """`past` is for one from a backup or an export. Raises OSError where the folder is read-only or gone."""
    folder = os.path.join(data_dir, FOLDER)
    names = file_names(folder)
    name = past_name(record["at"][:10]) if past else _name_for(record["at"][:10], names)
    path = os.path.join(folder, name)
    if not names:
        files.make_folder(folder)
    descriptor = os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | files.BINARY, 0o600)
    try:
        # The line break comes first, so that a line cut short by a full disk spoils no other.
        os.write(descriptor, b"\n" + jsonlite.dumps(record).encode())
    finally:
        os.close(descriptor)
    if name not in names:
        files.hand_to_folder_owner(path)


def file_names(folder: str) -> list[str]:
    """Oldest first."""
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return sorted(
        n for n in names if n.endswith(".jsonl") and (n[:10] + day_of(n)).replace("-", "").isdecimal()
    )


def day_of(name: str) -> str:
    return name.removesuffix(".jsonl")[-10:]


def past_name(day: str) -> str:
    """A file of their own, since they were not made in the order in which they arrive."""
    return f"{day}-restored_{day}.jsonl"


def may_hold_secret(argv: Sequence[str], triggers: Sequence[str]) -> bool:
    """If not, the detectors need not be loaded. They search each word, and all the words as one line."""
    text = " ".join([*argv, *(word.translate(AS_ONE_WORD) for word in argv)]).lower()
    is_odd = not (text.isascii() and text.isprintable())
    return is_odd or ("-u" in text and ":" in text) or any(map(text.__contains__, triggers))


def as_line(argv: Sequence[str], limit: int = LONGEST_COMMAND) -> str:
    line = " ".join(map(quoted, argv))
    return line if len(line) <= limit else line[:limit] + " [cut]"


def quoted(word: str) -> str:
    """As `shlex.quote`, which would import `re`; on Windows, as its shells quote."""
    if word and all(character.isalnum() or character in "@%+=:,./-_" for character in word):
        return word
    return f'"{word}"' if os.name == "nt" else "'" + word.replace("'", "'\"'\"'") + "'"


def _name_for(day: str, names: list[str]) -> str:
    """After the clock has gone back, a name is LATEST-DAY_NUMBER_DAY, so that it still sorts last."""
    names = [name for name in names if name != past_name(name[:10])]
    if not names or day > names[-1][:10]:
        return f"{day}.jsonl"
    last = names[-1]
    if day_of(last) == day:
        return last
    number = int(last[11:17]) if last[11:17].isdecimal() else 0
    return f"{last[:10]}_{number + 1:06}_{day}.jsonl"
