"""A host may run both a user's hooks and a team's. Whichever comes first handles the event.

Neither can simply give way to the other, which the host may not trust, or may be unable to start.
"""

from __future__ import annotations

import os
import time

from kronicle_shims import files
from kronicle_shims.front import hosts
from kronicle_shims.front.payload import BEFORE_TOOL

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.front.payload import Envelope

_FOLDER = "claims"
_LONGEST = 60  # Seconds. By then the other hook is not coming.


def is_left_to_another(event: Envelope, called_as: str, root: str, data_dir: str) -> bool:
    is_team = event.is_team
    is_guest = (
        event.host != called_as
    )  # It runs another host's hooks as well as its own, which are told more.
    if is_guest and (hosts.has_teams_hooks(event.host, root) or (is_team and _has_users(event.host))):
        return True
    if is_guest and event.mcp_tool and event.kind == BEFORE_TOOL and _has_mcp_event(event.host, root):
        return True
    has_both = _has_users(called_as) if is_team else hosts.has_teams_hooks(called_as, root)
    return has_both and not _claim(os.path.join(data_dir, _FOLDER), event.payload.digest(), is_team)


def _has_users(host: str) -> bool:
    return hosts.holds(hosts.hooks_file(host, ""), "launch.py")


def _has_mcp_event(host: str, root: str) -> bool:
    """Whether we are registered for an event of the host's own that names the MCP server."""
    events = [f'"{name}"' for name, spec in hosts.facts(host)["events"].items() if "of_mcp" in spec]
    paths = (hosts.hooks_file(host, project) for project in ("", root))
    return any(
        hosts.holds(path, "launch.py") and hosts.holds(path, name) for path in paths for name in events
    )


def _claim(folder: str, name: str, is_team: bool) -> bool:
    """The second to come takes the claim away. A hook that meets its own claim has been sent the event again."""
    path, own = os.path.join(folder, name), b"team" if is_team else b"user"
    try:
        files.make_folder(folder)
        _forget_old(folder)
        try:
            with open(path, "xb") as file:
                file.write(own)
            files.hand_to_folder_owner(path)
        except FileExistsError:
            if files.read(path) != own:
                os.remove(path)
                return False
    except OSError:  # Twice is better than never.
        pass
    return True


def _forget_old(folder: str) -> None:
    for entry in os.scandir(folder):
        try:
            if entry.stat().st_mtime < time.time() - _LONGEST:
                os.remove(entry.path)
        except FileNotFoundError:
            pass
