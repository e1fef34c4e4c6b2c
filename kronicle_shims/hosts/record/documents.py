"""Which of the files that an agent is shown are documents, and what its read of each amounts to."""

import os
import posixpath
import re
from contextlib import suppress
from functools import cached_property

from kronicle_shims import files
from kronicle_shims.errors import KronicleError, PolicyError
from kronicle_shims.front import clearance, locations
from kronicle_shims.front.calls import DOCUMENT_ENDINGS
from kronicle_shims.front.hook import TRACKED
from kronicle_shims.front.mentions import Sieve
from kronicle_shims.gate import policy
from kronicle_shims.gate.causes.unread import RequiredReads
from kronicle_shims.gate.instructions import is_instruction_file
from kronicle_shims.gate.scope import Scope, inside, relative
from kronicle_shims.git import projects
from kronicle_shims.hosts.loading.definitions import is_definition, is_users_own
from kronicle_shims.hosts.loading.folders import is_inside
from kronicle_shims.ledger import documents
from kronicle_shims.ledger.readers import reads
from kronicle_shims.ledger.readers.unrecorded import Entry
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

FOLDERS_KEY, DEFAULT_FOLDERS = "doc_folders", "."
OTHER_PEOPLES = (
    *(".git", ".terraform", ".terragrunt-cache", ".tox", ".venv", "venv", "site-packages", "dist-packages"),
    *("node_modules", "bower_components", "Pods", ".yarn", "vendor", "_vendor", "vendored"),
    *("third_party", "third-party", "thirdparty", "3rdparty"),
)
_CHANGELOG = (
    r"(?i)/((change-?logs?|release[_-]?notes)((\.|[_-](v?\d|old|archive))[^/]*)?|changes|history|news)\.\w+$"
    r"|/(\.changeset|changelogs?|changelog\.d|release[_-]?notes)/"
)


class Documents:
    """As one actor, at work in `cwd`, meets them. Make one for each event: it remembers what it looked up."""

    def __init__(self, store: Store, actor: str, cwd: str) -> None:
        self._store, self._actor, self._cwd = store, actor, os.path.realpath(cwd)
        self._required = RequiredReads(store, actor)
        self._roots: dict[str, str] = {}

    def has(self, path: str) -> bool:
        try:
            return self._has(path)
        except (OSError, ValueError):
            return path.lower().endswith(DOCUMENT_ENDINGS)

    def sieve(self) -> Sieve:
        try:
            policies = policy.of_projects(Scope(self._cwd).projects)
        except PolicyError:  # A check says so.
            policies = []
        return Sieve(_other_tracked(self._store), policy.patterns(policies))

    def qualify(self, read: Entry) -> bool:
        """Sets where a read applies, and how strictly. False if nothing is left of it."""
        path = read.path
        if self._is_shared_definition(path):
            read.everywhere = True  # Even if it is kept in a repository of its own.
        if self._is_changelog(path) and not (read.kind or self._required.rules(path)):
            read.advisory = not self._has_read(path)  # One that it chose to `kronicle read` goes on blocking.
        # A part does not settle a new instruction file.
        if read.ordinals and self._required.is_expected(path):
            read.owes_all = not self._has_read(path)
        if read.unsure and self._required.must_read(path):
            read.unsure = []
            return bool(read.ordinals)
        return True

    def _is_shared_definition(self, path: str) -> bool:
        """The user's own, or one that the project has through a link to a folder outside it."""
        root = self._root(self._cwd) or self._cwd
        if inside(path, root):
            return is_definition(path) and not is_inside(os.path.dirname(path), root)
        return is_users_own(path)

    def _is_changelog(self, path: str) -> bool:
        """A skill or an instruction file for writing one is not."""
        is_named_so = bool(re.search(_CHANGELOG, self._below(path)))
        return is_named_so and not (is_definition(path) or is_instruction_file(path, None))

    def _has(self, path: str) -> bool:
        if self._is_by_name(path) or is_definition(path):
            return True
        known = documents.by_path(self._store, _real(path))
        return bool((known and known.on_disk) or self._required.rules(path))

    def _is_by_name(self, path: str) -> bool:
        below = self._below(path)
        if not path.lower().endswith(DOCUMENT_ENDINGS) or is_other_peoples(below):
            return False
        is_chosen = any(
            name == "." or f"/{name.strip('/')}/" in below or (os.path.isabs(name) and is_inside(path, name))
            for name in self._folders
        )
        return bool(below and is_chosen) or is_instruction_file(path, None)

    def _below(self, path: str) -> str:
        """From the top of its project, with a `/` before it. "" for a file that lies in none, nor below `cwd`."""
        folder, name = os.path.split(path)
        folder = os.path.realpath(folder)
        below = relative(os.path.join(folder, name), self._root(folder) or self._cwd)
        return below and f"/{below}"

    def _root(self, folder: str) -> str:
        if folder not in self._roots:
            project = projects.containing(folder)
            self._roots[folder] = project.root if project else ""
        return self._roots[folder]

    def _has_read(self, path: str) -> bool:
        known = documents.by_path(self._store, _real(path))
        return bool(known and reads.of_documents(self._store, self._actor, [known.doc_id]))

    @cached_property
    def _folders(self) -> list[str]:
        try:
            chosen = locations.read_config().get(FOLDERS_KEY, DEFAULT_FOLDERS)
        except KronicleError:  # Any folder may have been named, and a read that is not recorded now is lost.
            chosen = DEFAULT_FOLDERS
        return [posixpath.normpath(name) for name in map(str.strip, chosen.split(",")) if name]


def is_other_peoples(path: str) -> bool:
    return not set(path.split("/")).isdisjoint(OTHER_PEOPLES)


def list_for_front(workspace: Workspace) -> None:
    """Writes down, once an epoch, the documents that the front cannot tell by their names. Best effort."""
    path = os.path.join(workspace.data_dir, clearance.FOLDER, TRACKED)
    epoch, _ = clearance.read_stamp(workspace.data_dir)  # First, so that a write in between voids the list.
    with suppress(OSError):
        if epoch and not (os.path.exists(path) and files.read(path).startswith(f"{epoch}\0".encode())):
            listed = "\0".join([epoch, *_other_tracked(workspace.local), ""])
            files.write_atomic(path, listed.encode(errors="replace"), sync=False)


def _other_tracked(store: Store) -> list[str]:
    return documents.tracked_paths(store, unless_ending=DOCUMENT_ENDINGS)


def _real(path: str) -> str:
    return os.path.realpath(path).encode(errors="replace").decode()
