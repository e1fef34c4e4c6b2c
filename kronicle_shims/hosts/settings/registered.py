"""Whose hooks a host has. Nothing here writes."""

import re
from enum import StrEnum

from kronicle_shims.front.hosts import hooks_file
from kronicle_shims.hosts.loading.folders import project_root
from kronicle_shims.hosts.loading.imports import read_text

# In a shell line, or in a plugin's list of arguments.
_OF_ONE_MACHINE = re.compile(r"""\.kronicle[/\\]+launch\.py['",]* "?hook[", ]+\w+""")
_OF_TEAM = re.compile(r'kronicle[", ]+hook[", ]+\w+[", ]+--team')


class Owner(StrEnum):
    USER = "user"
    PROJECT = "project"  # One user's, in a repository.
    TEAM = "team"


def registered(host: str, cwd: str) -> dict[Owner, str]:
    """For each owner whose hooks the host would run in `cwd`, the file that has them."""
    own, shared = hooks_file(host, ""), hooks_file(host, project_root(cwd))
    found = {Owner.USER: own} if has_our_hook(read_text(own)) else {}
    if shared != own and has_our_hook(text := read_text(shared)):
        found[Owner.TEAM if has_team_hook(text) else Owner.PROJECT] = shared
    return found


def has_our_hook(text: str) -> bool:
    return has_team_hook(text) or _OF_ONE_MACHINE.search(text) is not None


def has_team_hook(text: str) -> bool:
    return _OF_TEAM.search(text) is not None
