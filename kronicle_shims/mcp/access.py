"""What one request may do."""

import os
from dataclasses import dataclass

from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.scope import inside
from kronicle_shims.ledger import documents
from kronicle_shims.memory.session import Session


@dataclass(frozen=True)
class Access:
    """A caller over stdio can already read every file that the server can. One that is `remote` cannot."""

    writes: bool
    remote: bool


def check_path(session: Session, access: Access, given: str) -> None:
    """Reading a new file tracks it, which is a write. The refusal does not tell whether the file exists."""
    if "\0" in given:
        raise KronicleError("a path cannot hold a NUL character. Correct it.", code="invalid_source")
    if access.writes and not access.remote:
        return
    real = os.path.realpath(os.path.join(session.cwd, given))
    document = documents.by_path(session.workspace.local, real)
    if (document and document.on_disk) or (access.writes and _is_project_file(session, real)):
        return
    also = " or a text file inside the server's project" if access.writes else ""
    raise KronicleError(
        f"{given} is not a tracked file{also}. Run `kronicle track` on it where the server runs.",
        code="invalid_source",
    )


def check_slug(session: Session, access: Access, slug: str) -> None:
    """A slug can stand for a file that is no longer tracked, or that has become a link."""
    document = documents.by_slug(session.workspace.local, slug)
    if document and document.path:
        check_path(session, access, document.path)


def _is_project_file(session: Session, real: str) -> bool:
    """The store's keys and tokens are not, nor git's files, whose remotes can hold credentials."""
    if not session.scope.projects or inside(real, os.path.realpath(session.workspace.data_dir)):
        return False
    project = session.scope.projects[0]
    return inside(real, project.root) and ".git" not in real[len(project.root) :].lower().split(os.sep)
