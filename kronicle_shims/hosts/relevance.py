"""Which of the files that an agent opens are documents."""

from __future__ import annotations

import os

from kronicle_shims.errors import KronicleError
from kronicle_shims.front import locations
from kronicle_shims.gate.instructions import is_instruction_file
from kronicle_shims.gate.scope import relative
from kronicle_shims.git import projects
from kronicle_shims.ledger import documents
from kronicle_shims.text.blocks import is_markdown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.store.base import Store

FOLDERS_KEY, DEFAULT_FOLDERS = "doc_folders", "docs,runbooks"
_OTHER_PEOPLES = ("node_modules", "site-packages", "vendor", ".terraform", ".git")


def is_document(store: Store, path: str, cwd: str) -> bool:
    real = os.path.realpath(path).encode(errors="replace").decode()
    known = documents.by_path(store, real)
    if known and known.on_disk:
        return True
    if not (is_markdown(os.path.basename(path)) or path.endswith((".mdc", ".cursorrules"))):
        return False
    folder = os.path.realpath(os.path.dirname(path))
    project = projects.containing(folder)
    below = f"/{relative(folder, project.root if project else os.path.realpath(cwd))}/"
    if any(f"/{name}/" in below for name in _OTHER_PEOPLES):
        return False
    names = _folders().split(",")
    in_folder = any(name == "." or f"/{name.strip('/')}/" in below for name in map(str.strip, names) if name)
    return in_folder or is_instruction_file(path, None)


def _folders() -> str:
    try:
        return locations.read_config().get(FOLDERS_KEY, DEFAULT_FOLDERS)
    except KronicleError:  # Any folder may have been named, and a read that is not recorded now is lost.
        return "."
