"""Which of the files that an agent opens are documents."""

import os
from contextlib import suppress

from kronicle_shims import files
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import clearance, locations
from kronicle_shims.front.hook import DOCUMENT_ENDINGS, TRACKED, list_label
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
    """Writes down the documents that the front cannot tell by their names. Best effort."""
    data_dir = workspace.data_dir
    path = os.path.join(data_dir, clearance.FOLDER, TRACKED)
    with suppress(OSError):
        # Before the store is read, and while no write is under way, so that a later one voids the list.
        epoch, state = clearance.read_stamp(data_dir)
        label = list_label(data_dir, epoch)
        if state != clearance.store_state(data_dir) or (
            os.path.exists(path) and files.read(path).startswith(label)
        ):
            return
        tracked = (document.path for document in documents.select(workspace.local) if document.on_disk)
        others = (f"{name}\0" for name in tracked if not name.lower().endswith(DOCUMENT_ENDINGS))
        files.write_atomic(path, label + "".join(others).encode(errors="replace"), sync=False)


def _folders() -> str:
    try:
        return locations.read_config().get(FOLDERS_KEY, DEFAULT_FOLDERS)
    except KronicleError:  # Any folder may have been named, and a read that is not recorded now is lost.
        return "."
