"""Putting the pre-push hook in front of the one that is there, and taking it out again.

The earlier hook moves to `FOLDER.kronicle/pre-push`. There it keeps its name and its depth, and has links to
its neighbours, so a hook that dispatches on its name or its folder goes on working.
"""

import filecmp
import itertools
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from kronicle_shims.errors import KronicleError
from kronicle_shims.files import beside, hand_to_folder_owner, make_folders, write_atomic
from kronicle_shims.shims import hookplace, layout, sh
from kronicle_shims.shims.spec import Shim

NAME = "pre-push"
_RUN_BY_PRE_COMMIT = "pre-push.legacy"
_SET_ASIDE_BY_LEFTHOOK = "pre-push.old"
_PRE_COMMIT_ID = "# ID: 138fd403232d2ddd5efb44317e38bf03"
_LAST_LINE = "# Lines that are added below this one run last, and are kept.\n"
_SHELL_LINE = re.compile(r"#!\s*((?:/usr/bin/env\s+)?(?:\S*/)?(?:ba|da)?sh(?:[ \t]+-[eux]+)?)[ \t]*\n")
# Signs that a script opens or runs the file that `$0` names, which would then be our hook.
_USES_OWN_FILE = re.compile(r"BASH_SOURCE|readlink|realpath|husky\.sh")
_ASKS_IF_SOURCED = re.compile(r"\(\s*return\b|\breturn\b.*2>|FUNCNAME|\$\{?_\b")
_OWN_NAME_OR_FOLDER = re.compile(r"""(?:dirname|basename)\s+(?:--\s+)?"?\$\{?0|\$\{0[#%]|\$\{?0\}?"?[.-]""")
_OWN_PATH = re.compile(r"\$\{?0")


@dataclass(frozen=True)
class Hook:
    path: str
    script: bytes


def slot(folder: str) -> str:
    """Where our hook belongs. pre-commit runs a hook beside its own, and would overwrite any other way."""
    run_by_pre_commit = _PRE_COMMIT_ID in layout.text_of(os.path.join(folder, NAME))
    return os.path.join(folder, _RUN_BY_PRE_COMMIT if run_by_pre_commit else NAME)


def belongs_to(path: str, shim_dir: str) -> bool:
    return layout.is_ours(path) and sh.starts_launcher(path, shim_dir)


def here(shim_dir: str, cwd: str) -> list[str]:
    """The hooks folder of `cwd`, if it has our hook. The settings do not know of a repository that moved."""
    place = hookplace.find(cwd)
    return [place.folder] if place and belongs_to(slot(place.folder), shim_dir) else []


def plan(folder: str, shim: Shim) -> Hook:
    path = slot(folder)
    if os.path.isdir(path) or (os.path.lexists(folder) and not os.path.isdir(folder)):
        raise KronicleError(f"cannot put a hook at {path}. Move what is in the way, or mend core.hooksPath.")
    script = sh.render_hook(shim, _shell_that_can_source(path if _is_foreign(path) else _kept(folder)))
    return Hook(path, script + os.fsencode(_added_lines(path)))


def targets(hooks: list[Hook]) -> list[str]:
    """The files that `write` would create."""
    paths = [hook.path for hook in hooks]
    return paths + [_kept(os.path.dirname(path)) for path in paths if _is_foreign(path)]


def write(hook: Hook) -> list[str]:
    """Returns notes for the user."""
    make_folders(os.path.dirname(hook.path))
    notes = []
    if _is_foreign(hook.path):
        # The program that set our hook aside may call it, and it would call that program's hook again.
        for copy in _copies(os.path.dirname(hook.path)):
            if os.path.basename(copy) == _SET_ASIDE_BY_LEFTHOOK and not _is_called(copy):
                os.unlink(copy)  # lefthook's next install would fail on finding a file there.
            else:
                notes += _take_out(copy)
        notes += _keep(hook.path)
    write_atomic(hook.path, hook.script, 0o755)
    return notes


def remove(folder: str, shim_dir: str) -> list[str]:
    """Puts the earlier hook back wherever ours now is. Returns notes for the user."""
    kept = _kept(folder)
    notes = [note for path in _copies(folder) if belongs_to(path, shim_dir) for note in _take_out(path)]
    if _copies(folder):  # Another install has taken over.
        return notes
    if os.path.lexists(kept):
        notes += _retire(kept, slot(folder))
    _remove_kept_folder(folder)
    return notes


def _kept(folder: str) -> str:
    return os.path.join(f"{folder}.kronicle", NAME)


def _is_foreign(path: str) -> bool:
    return os.path.lexists(path) and not layout.is_ours(path)


def _copies(folder: str) -> list[str]:
    """Our hook, under its own name or one that a hook manager gave it. The one that is run comes first."""
    names = os.listdir(folder) if os.path.isdir(folder) else []
    paths = [os.path.join(folder, name) for name in sorted(names) if NAME in name]
    return sorted(filter(layout.is_ours, paths), key=slot(folder).__ne__)


def _is_called(copy: str) -> bool:
    """Whether another program's hook names this file."""
    hook = os.path.join(os.path.dirname(copy), NAME)
    return _is_foreign(hook) and os.path.basename(copy) in layout.text_of(hook)


def _added_lines(path: str) -> str:
    """Many tools join a hook by appending to it."""
    return layout.text_of(path).partition(_LAST_LINE)[2] if layout.is_ours(path) else ""


def _take_out(path: str) -> list[str]:
    """Leaves at `path` what would be there if our hook had never been."""
    folder, added = os.path.dirname(path), _added_lines(path).strip()
    shell = layout.text_of(path).split()[0]
    rest = os.fsencode(f"{shell}\n{added}\n")
    if os.path.lexists(_kept(folder)):
        notes = [f"Restored {path}."]
        if added:
            aside = _unused(os.path.join(folder, f"{NAME}.added"))
            write_atomic(aside, rest, 0o755)
            notes.append(f"The lines that were added to kronicle's hook no longer run, and are at {aside}.")
        os.replace(_kept(folder), path)
        return notes
    if added or _is_called(path):
        write_atomic(path, rest, 0o755)
        return [f"Took kronicle's part out of {path}."]
    os.unlink(path)
    return [f"Removed {path}."]


def _shell_that_can_source(path: str) -> list[str]:
    """Sourcing gives a shell script its very own `$0`, which beats links: `find` does not follow them."""
    text = layout.text_of(path)
    if _USES_OWN_FILE.search(text) or _ASKS_IF_SOURCED.search(text):
        return []
    if _OWN_PATH.search(_OWN_NAME_OR_FOLDER.sub("", text)):
        return []
    if first_line := _SHELL_LINE.match(text):
        return first_line[1].split() if _OWN_PATH.search(text) else []
    is_plain_text = os.path.isfile(path) and not text.startswith("#!") and "\0" not in text
    return ["/bin/sh"] if is_plain_text else []  # As git does. bash would read it itself.


def _keep(path: str) -> list[str]:
    """Copies, so that git finds a hook at `path` at every moment."""
    folder = os.path.dirname(path)
    kept = _kept(folder)
    kept_folder = os.path.dirname(kept)
    make_folders(kept_folder)
    write_atomic(os.path.join(kept_folder, ".gitignore"), b"*\n", 0o644)
    notes = _retire(kept, path) if os.path.lexists(kept) else []
    copy = shutil.copy2(path, beside(kept), follow_symlinks=False)
    hand_to_folder_owner(copy)
    os.replace(copy, kept)
    for name in os.listdir(folder):
        if name != NAME and not name.endswith(".sample"):
            with suppress(OSError):  # It is there already, or this is Windows. The hook tries again.
                os.symlink(
                    os.path.join("..", os.path.basename(folder), name), os.path.join(kept_folder, name)
                )
                hand_to_folder_owner(os.path.join(kept_folder, name))
    return [*notes, f"The hook that was at {path} still runs, after the check. It is kept at {kept}."]


def _retire(kept: str, successor: str) -> list[str]:
    """Something has overwritten our hook, as it would have overwritten the one that we kept."""
    if not os.path.lexists(successor):
        make_folders(os.path.dirname(successor))
        os.replace(kept, successor)
        return [f"Restored {successor}."]
    if os.path.isfile(kept) and os.path.isfile(successor) and filecmp.cmp(kept, successor, shallow=False):
        os.unlink(kept)
        return []
    backup = _unused(os.path.join(os.path.dirname(successor), f"{NAME}.before-kronicle"))
    os.replace(kept, backup)
    return [f"Another program has replaced the hook. The one before it no longer runs, and is at {backup}."]


def _unused(path: str) -> str:
    numbered = (f"{path}.{number}" for number in itertools.count(1))
    return next(name for name in itertools.chain([path], numbered) if not os.path.lexists(name))


def _remove_kept_folder(folder: str) -> None:
    kept_folder = Path(_kept(folder)).parent
    if not kept_folder.is_dir():
        return
    for path in kept_folder.iterdir():
        if path.is_symlink() or path.name == ".gitignore":
            path.unlink()
        else:  # The earlier hook wrote it beside itself.
            path.replace(_unused(os.path.join(folder, path.name)))
    kept_folder.rmdir()
