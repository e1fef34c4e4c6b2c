"""Which of the files that an agent opens are documents."""

import os
from contextlib import suppress

from kronicle_shims import files
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import clearance, locations
from kronicle_shims.front.hook import DOCUMENT_ENDINGS, TRACKED
from kronicle_shims.gate.instructions import is_instruction_file
from kronicle_shims.gate.scope import relative
from kronicle_shims.git import projects
from kronicle_shims.ledger import documents
from kronicle_shims.store.base import Store
from kronicle_shims.store.workspace import Workspace

FOLDERS_KEY, DEFAULT_FOLDERS = "doc_folders", "docs,runbooks"
_OTHER_PEOPLES = ("node_modules", "site-packages", "vendor", ".terraform", ".git")


def is_document(store: Store, path: str, cwd: str) -> bool:
    real = os.path.realpath(path).encode(errors="replace").decode()
    known = documents.by_path(store, real)
    if known and known.on_disk:
        return True
    if not path.lower().endswith(DOCUMENT_ENDINGS):
        return False
    folder = os.path.realpath(os.path.dirname(path))
    project = projects.containing(folder)
    below = f"/{relative(folder, project.root if project else os.path.realpath(cwd))}/"
    if any(f"/{name}/" in below for name in _OTHER_PEOPLES):
        return False
    names = _folders().split(",")
    in_folder = any(name == "." or f"/{name.strip('/')}/" in below for name in map(str.strip, names) if name)
    return in_folder or is_instruction_file(path, None)


def list_for_front(workspace: Workspace) -> None:
    """Writes down, once an epoch, the documents that the front cannot tell by their names. Best effort."""
    path = os.path.join(workspace.data_dir, clearance.FOLDER, TRACKED)
    epoch, _ = clearance.read_stamp(workspace.data_dir)  # First, so that a write in between voids the list.
    with suppress(OSError):
        if epoch and not (os.path.exists(path) and files.read(path).startswith(f"{epoch}\0".encode())):
            tracked = (document.path for document in documents.select(workspace.local) if document.on_disk)
            others = [name for name in tracked if not name.lower().endswith(DOCUMENT_ENDINGS)]
            files.write_atomic(path, "\0".join([epoch, *others, ""]).encode(errors="replace"), sync=False)


def _folders() -> str:
    try:
        return locations.read_config().get(FOLDERS_KEY, DEFAULT_FOLDERS)
    except KronicleError:  # Any folder may have been named, and a read that is not recorded now is lost.
        return "."
