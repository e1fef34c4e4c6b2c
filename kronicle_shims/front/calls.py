"""Each agent's name, and its latest tool call as its hook saw it. That names a caller whose environment cannot.

Calls are files beside the store, not rows in it: one is written at every tool call, and none needs to last.
"""

from __future__ import annotations

import os

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.files import hand_to_folder_owner, read, remove, write_atomic
from kronicle_shims.front import jsonlite

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

HOST_PID = "KRONICLE_HOST_PID"  # Set for a hook by the shell line that starts it.
MCP = "mcp"  # As a tool: one of our MCP server's.
_FOLDER = "calls"
_LONGEST_CALL = times.HOUR  # A call that the user turned down never reports its end.
# Release 0.1.0 did not write these.
_LATER_FIELDS = ("session", "cap", "diverts_read", "line", "in_powershell", "behind")

# Any other file is a document only if it is tracked, named by a policy, or defines a command or a sub-agent.
DOCUMENT_ENDINGS = (".md", ".markdown", ".mdx", ".mdc", ".mdown", ".mkd", ".cursorrules")
# They only look. A repository cannot have them checked, since an agent needs them to read what has changed.
LOOKERS = ("cat", "cd", "echo", "grep", "head", "ls", "nl", "pwd", "rg", "sed", "tail", "wc")
# Programs that change the files that they are given.
REMOVERS = ("rm", "unlink", "trash", "remove-item", "ri", "del", "-delete")
MOVERS = ("mv", "move-item", "mi", "move", "rename-item")
COPIERS = ("cp", "install", "copy-item")
EDITORS = ("tee", "sponge", "ed", "ex", "sd", "set-content", "add-content", "out-file")
FILTERS = ("sed", "gsed", "perl", "ruby", "awk", "gawk", "yq")  # They do so only when told to work in place.
INTERPRETERS = (
    "python",
    "node",
    "perl",
    "ruby",
    "patch",
    "apply_patch",
    "apply",
)  # The name is inside their input.
WRITERS = (*REMOVERS, *MOVERS, *COPIERS, *EDITORS, *FILTERS, *INTERPRETERS)
_BREAKS = str.maketrans("'\"`;&|()<>=,{}\\", " " * 14 + "/")


class Call:
    """`tools` are the programs in its shell line that will ask who is calling."""

    def __init__(self, actor: str = "") -> None:
        self.actor = actor
        self.host_pid = 0
        self.cwd = ""
        self.tools: list[str] = []
        self.started = 0  # 0 once it is over.
        self.heard = 0  # When any hook last fired for this actor.
        self.session = ""  # `HOST:SESSION`, which an actor that KRONICLE_ACTOR names does not show.
        self.cap = -1  # How long an output may be and still reach its model whole. -1 if that is not known.
        self.diverts_read = False  # Its line pipes or redirects a `kronicle read`, or prints more beside it.
        self.compared = ""  # Unused here. Release 0.1.0 reads no file without it.
        self.told: list[str] = []  # Digests of the pending changes that it has been told about.
        self.behind: list[str] = []  # Digests of those that were pending when this call began.
        self.line = ""  # Masked, and kept only while it runs, if it may write a document before a check.
        self.in_powershell = False

    @property
    def is_running(self) -> bool:
        return self.started > times.now() - _LONGEST_CALL


def actor_in(env: Mapping[str, str]) -> str:
    return env.get("KRONICLE_ACTOR", "").strip() or env.get("KRONICLE_LITE_ACTOR", "").strip()


def valid_actor(name: str) -> str:
    name = name.strip().encode(errors="backslashreplace").decode()
    if not 0 < len(name) <= 200 or not name.isprintable():
        raise KronicleError(
            "an actor's name is 1 to 200 printable characters. Correct --actor or KRONICLE_ACTOR."
        )
    return name


def heir(name: str, session: str) -> str:
    """The actor of a session that has inherited a KRONICLE_ACTOR which another session bears."""
    return f"{name[:40]}+{session}"


def program_named(word: str) -> str:
    return word.rpartition("/")[2].lower().rstrip("0123456789.")


def is_in_place(word: str) -> bool:
    letters = word[1:].partition(".")[0]
    return word.startswith("--in-place") or (word[:1] == "-" and letters.isalnum() and "i" in letters)


def rough_commands(line: str) -> list[list[str]] | None:
    """Cut wherever a command could start, also between quotes. None if one could start inside a word."""
    if any(mark in line for mark in "`(){"):
        return None
    line = line.replace("2>&1", "2>1").replace(";", "\n").replace("&", "\n").replace("|", "\n")
    return [words for part in line.splitlines() if (words := part.split())]


def goes_on(line: str) -> bool:
    """Whether something may run after the line's first command has ended."""
    return "&&" in line or ";" in line or "||" in line or "\n" in line.strip()


def changes_files(line: str) -> bool:
    """By its letters alone, so it errs towards yes."""
    redirects = ">" in line.replace("> /dev/", "").replace(">/dev/", "").replace(">&", "")
    return redirects or any(program_named(word) in WRITERS for word in line.translate(_BREAKS).split())


def may_write(line: str, names: list[str]) -> bool:
    """Whether it may change a file that has a document's ending or one of the names. A folder's ends in `/`."""
    words = line.translate(_BREAKS).split()
    if any(word.lower().endswith(DOCUMENT_ENDINGS) or word.rpartition("/")[2] in names for word in words):
        return changes_files(line)
    edits = any(word in FILTERS for word in words) and any(map(is_in_place, words))
    if edits and ("xargs" in words or "-exec" in words or "$(" in line):
        return True
    moves = any(word.lower() in REMOVERS or word.lower() in MOVERS for word in words)
    return (edits or moves) and any(word.rstrip("/*").rpartition("/")[2] + "/" in names for word in words)


def latest(data_dir: str, actor: str) -> Call | None:
    return _load(_path(data_dir, actor))


def save(data_dir: str, call: Call) -> None:
    """Best effort. Without it, a caller answers for every session that it could be."""
    folder = os.path.join(data_dir, _FOLDER)
    try:
        if not os.path.isdir(folder):
            os.mkdir(folder, 0o700)
            hand_to_folder_owner(folder)
        write_atomic(_path(data_dir, call.actor), jsonlite.dumps(vars(call)).encode(), sync=False)
    except OSError:
        pass


def forget(data_dir: str, actor: str) -> None:
    remove(_path(data_dir, actor))


def of_actors(data_dir: str, prefix: str = "") -> list[Call]:
    """The latest calls of the actors whose ids start with `prefix`."""
    folder, start = os.path.split(_path(data_dir, prefix))
    try:
        names = [name for name in os.listdir(folder) if name.startswith(start) and "." not in name]
    except OSError:
        return []
    return [call for name in names if (call := _load(os.path.join(folder, name)))]


def note_fired(data_dir: str, host: str) -> None:
    """Best effort, and usually one system call. A session's call goes at its end, but this file's time stays."""
    path = os.path.join(data_dir, _FOLDER, f"{host}.fired")
    try:
        try:
            os.utime(path)
        except FileNotFoundError:
            write_atomic(path, b"", sync=False)
    except OSError:
        pass


def last_fired(data_dir: str, host: str) -> int:
    """0 for never. A store's very first hook, and one of release 0.1.0, leave only their call."""
    try:
        return os.stat(os.path.join(data_dir, _FOLDER, f"{host}.fired")).st_mtime_ns // 1_000_000
    except OSError:
        own = (call for call in of_actors(data_dir) if (call.session or call.actor).startswith(f"{host}:"))
        return max((call.heard for call in own), default=0)


def untold_file(data_dir: str, actor: str) -> str:
    """What waits here is for the actor's next hook that can carry a message."""
    return _path(data_dir, actor, "untold")


def _path(data_dir: str, actor: str, folder: str = _FOLDER) -> str:
    return os.path.join(data_dir, folder, actor.encode(errors="replace").hex()[:220])


def _load(path: str) -> Call | None:
    call = Call()
    try:
        stored = jsonlite.loads(read(path).decode())
    except (OSError, ValueError):
        return None
    if not isinstance(stored, dict):
        return None
    stored = {name: vars(call)[name] for name in _LATER_FIELDS} | stored
    if any(type(stored.get(name)) is not type(value) for name, value in vars(call).items()):
        return None
    vars(call).update(stored)
    return call
