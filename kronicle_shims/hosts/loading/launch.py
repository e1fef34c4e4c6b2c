"""The instruction files that a host loads when a session starts."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from kronicle_shims import globs
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.gate.instructions import is_conditional
from kronicle_shims.hosts import registry
from kronicle_shims.hosts.loading.folders import (
    is_inside,
    project_root,
)

Place = tuple[str, str]  # A folder, and a pattern below it.


class Launch(NamedTuple):
    user: list[str]  # Loaded whatever the project.
    project: list[str]
    places: list[list[Place]]  # Where a new file would be loaded: in each group, the first that has one.
    memory: Sequence[str] = ()  # What the host writes for itself.
    cut: Mapping[str, int] = {}  # Files of which only so many lines are loaded.
    given: Mapping[str, str] = {}  # Files that had another text when they were loaded. "" if it is not known.

    @property
    def passed_over(self) -> list[str]:
        """Files in those places that are not loaded."""
        loaded = {os.path.realpath(path) for path in self.user + self.project}
        alone = files_at([group[0] for group in self.places if len(group) == 1])
        unloaded = [path for path in alone if os.path.realpath(path) not in loaded]
        return unloaded + [path for path, lines in self.cut.items() if not lines]

    def everywhere(self, path: str, root: str) -> bool | None:
        """A user's own file applies in every project, even if it is kept in a repository of dotfiles."""
        return True if path in self.user and not is_inside(path, root) else None


def launch_of(host: str, cwd: str, other_roots: Iterable[str] = ()) -> Launch:
    launch: Callable[[str], Launch] = registry.part(host, "loading").launch
    found = launch(cwd)
    for other in map(launch, other_roots):
        found = found._replace(project=found.project + other.project, places=found.places + other.places)
    return found


def launch_of_any(cwd: str) -> Launch:
    """For an agent that is not known: the project's files that any host would load."""
    launches = [launch_of(host, cwd) for host in HOSTS]
    root = project_root(cwd)
    files = (path for launch in launches for path in launch.project if is_inside(os.path.dirname(path), root))
    groups = (tuple(group) for launch in launches for group in launch.places if is_inside(group[0][0], root))
    return Launch([], list(dict.fromkeys(files)), list(map(list, dict.fromkeys(groups))))


def places_in(folders: Iterable[str], *patterns: str) -> list[Place]:
    return [(folder, pattern) for folder in folders for pattern in patterns]


def files_at(places: list[Place]) -> list[str]:
    return [path for place in places for path in globs.expand(*place) if not is_conditional(path)]


def each_alone(places: list[Place]) -> list[list[Place]]:
    return [[place] for place in places]
