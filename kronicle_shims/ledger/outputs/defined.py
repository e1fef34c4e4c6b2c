"""The sources that an operator defines with `track --name`. Each is a file in the user's config, and only there.

Its command runs outside any sandbox, so nothing that a sandbox may write has a say in what is run.
"""

import json
import os
import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from kronicle_shims import files, inputs, times
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import locations
from kronicle_shims.git import projects
from kronicle_shims.git.projects import Project
from kronicle_shims.hashing import fingerprint
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.outputs import process
from kronicle_shims.ledger.outputs.source import NoOutput
from kronicle_shims.text.decode import decode

KIND = "defined"
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]{0,63}")
HOW = "kronicle track --name {} --command 'COMMAND'"
_SLUG = re.compile(rf"{NAME.pattern}@[a-z0-9._-]+")
_FIELDS = {"command": str, "folder": str, "max_age_seconds": int, "commands": list, "project": dict | None}


class DefinedSource(NamedTuple):
    """The command runs in `folder`, where it was defined. With no `project`, it applies everywhere."""

    slug: str
    command: str
    folder: str
    max_age_seconds: int
    commands: list[str]
    project: Project | None

    @property
    def title(self) -> str:
        return self.slug.partition("@")[0]

    @property
    def details(self) -> dict[str, Any]:
        where = {"project": self.project.as_json()} if self.project else {"global": True}
        return {"source": {"kind": KIND}, **where}

    @property
    def max_age(self) -> int:
        return self.max_age_seconds * times.SECOND

    def state(self, key: bytes) -> str:
        return fingerprint(os.fsencode(f"{self.folder}\0{self.command}"), key)

    def run(self, timeout: float) -> str:
        folder = self.folder if os.path.isdir(self.folder) else os.path.expanduser("~")
        text = process.output_of(self.command, folder, os.environ, timeout)
        if not text.strip():
            raise NoOutput("its command printed nothing")
        return text

    def gates(self, argv: Sequence[str], cwd: str, env: Mapping[str, str], changed: Sequence[str]) -> bool:
        return True


def of_document(data_dir: str, document: Document) -> DefinedSource:
    if not (_SLUG.fullmatch(document.slug) and inputs.exists(_path(document.slug))):
        raise NoOutput(
            f"it is not defined for this user. An operator can define it with `{HOW.format(document.title)}`, "
            f"or drop it with `kronicle untrack {document.title}`"
        )
    return _load(data_dir, document.slug)


def named(data_dir: str, name: str, cwd: str) -> DefinedSource | None:
    """By slug, or by name: that of the folder's project, else a global one, else the only one outside any project."""
    found = _all_named(data_dir, name)
    if not found or "@" in name:
        return next(iter(found), None)
    inner = projects.current(cwd)
    for here in projects.with_superprojects(inner) if inner else ():
        for each in found:
            if each.project and here.is_same(each.project.git_dir, each.project.origin):
                return each
    only = found[0] if len(found) == 1 and not inner else None
    return next((each for each in found if not each.project), only)


def place_for(data_dir: str, name: str, cwd: str, *, everywhere: bool) -> tuple[str, Project | None]:
    """The slug and project of a new definition. It replaces this project's, but a global one only if it is global."""
    if not NAME.fullmatch(name):
        raise KronicleError(
            "that is not a valid name. Use up to 64 letters, digits, `.`, `_` and `-`, such as `runbook`."
        )
    if problem := _misplaced(data_dir):
        raise KronicleError(f"no source can be defined: {problem}.")
    if os.path.isfile(os.path.join(cwd, name)):
        raise KronicleError(f"`kronicle read {name}` means the file of that name. Choose another name.")
    project = None if everywhere else projects.current(cwd)
    try:
        shared = next((each for each in _all_named(data_dir, name) if not each.project), None)
        meant = named(data_dir, name, cwd)
    except NoOutput:  # Defining it again is how a damaged one is mended.
        shared = meant = None
    if shared and not project:
        return shared.slug, None
    if meant and meant.project and projects.current(cwd):
        return meant.slug, project and meant.project
    slug = f"{name}@{projects.folder_key(project.root) if project else 'global'}"
    # One that was made global keeps the slug that it had in its project.
    return f"{slug}-own" if shared and shared.slug == slug else slug, project


def save(definition: DefinedSource) -> None:
    fields = {name: getattr(definition, name) for name in _FIELDS}
    fields["project"] = definition.project and definition.project._asdict()
    files.make_folders(_folder(), 0o700)
    files.write_atomic(_path(definition.slug), json.dumps(fields, indent=2).encode() + b"\n")


def remove(slug: str) -> None:
    if _SLUG.fullmatch(slug):
        files.remove(_path(slug))


def _all_named(data_dir: str, name: str) -> list[DefinedSource]:
    slugs = [file.removesuffix(".json") for file in inputs.names_in(_folder()) if file.endswith(".json")]
    return [_load(data_dir, slug) for slug in slugs if name in (slug, slug.partition("@")[0])]


def _load(data_dir: str, slug: str) -> DefinedSource:
    if problem := _misplaced(data_dir):
        raise NoOutput(f"its command is not run, because {problem}")
    try:
        stored = json.loads(decode(inputs.read(_path(slug))))
        fields = {name: stored[name] for name in _FIELDS}
        project = fields["project"] and Project(**fields["project"])
        words = [fields["command"], fields["folder"], *fields["commands"], *(project or ())]
        if not all(isinstance(fields[name], kind) for name, kind in _FIELDS.items()) or "\0" in "".join(
            words
        ):
            raise ValueError
        return DefinedSource(slug, **{**fields, "project": project or None})
    except (OSError, ValueError, LookupError, TypeError):
        raise NoOutput(f"{_path(slug)} is damaged or unreadable. Delete it, and define it again") from None


def _misplaced(data_dir: str) -> str:
    """Why the config is no safe place for a command, and how to move it."""
    config, real = locations.config_dir(), os.path.join(os.path.realpath(_folder()), "")
    stores = (os.path.join(os.path.realpath(folder), "") for folder in (data_dir, *locations.data_folders()))
    if not any(map(real.startswith, stores)):
        return ""
    fix = "Move it with `kronicle shim install --move`"
    if config not in locations.data_folders():
        fix = "Move it to another folder and set XDG_CONFIG_HOME, or keep the store elsewhere"
    return f"the config ({config}) is inside the store's folder, which a sandbox may write. {fix}"


def _folder() -> str:
    return os.path.join(locations.config_dir(), "sources")


def _path(slug: str) -> str:
    return os.path.join(_folder(), f"{slug}.json")
