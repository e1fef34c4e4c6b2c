"""Telling an agent which of its reads are not guarded, at the next event that can carry a message."""

import os

from kronicle_shims import files
from kronicle_shims.front import calls
from kronicle_shims.text.display import safe

_ROOM = 5000
_MOST_NAMES = 10


def unguarded(problems: dict[str, str]) -> str:
    """Each problem completes "the file ..."."""
    if not problems:
        return ""

    lines = [f"{path} {problem}"[:500] for path, problem in list(problems.items())[:_MOST_NAMES]]
    if len(problems) > _MOST_NAMES:
        lines.append(f"and {len(problems) - _MOST_NAMES:,} more")
    names = "".join("  " + safe(line).replace("\n", "\\n") + "\n" for line in lines)
    return (
        "kronicle: these are NOT guarded, so read them again before you push, deploy or publish:\n"
        + names.encode(errors="backslashreplace").decode()
    )


def postpone(data_dir: str, actor: str, text: str) -> bool:
    """Keeps it for the next event that can carry a message. False if it cannot be kept."""
    path = calls.untold_file(data_dir, actor)
    try:
        files.make_folder(os.path.dirname(path))
        earlier = postponed(data_dir, actor)
        files.write_atomic(
            path, (earlier if text in earlier else earlier[:_ROOM] + text).encode(), sync=False
        )
    except OSError:
        return False
    return True


def postponed(data_dir: str, actor: str) -> str:
    """Gives it once."""
    path, text = calls.untold_file(data_dir, actor), ""
    try:
        text = files.read(path).decode(errors="replace")
        os.unlink(path)
    except OSError:
        pass
    return text
