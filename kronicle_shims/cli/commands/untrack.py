import os

import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger import documents, tracked_files
from kronicle_shims.ledger.documents import Document
from kronicle_shims.store.base import Store
from kronicle_shims.text.display import count


@click.command(epilog="Example: kronicle untrack docs/old-runbook.md")
@click.argument("paths", nargs=-1, required=True)
@json_option
@with_context()
def command(context: Context, paths: tuple[str, ...], as_json: bool) -> None:
    """Stop tracking files, and drop everyone's reads of them. Their history stays."""
    with context.open() as workspace, workspace.local.writing():
        found = {
            item.doc_id: item for path in paths for item in _tracked(workspace.local, context.path(path))
        }
        for document in found.values():
            tracked_files.untrack(workspace.local, document, context.reader().actor_id)
    if as_json:
        emit_json({"untracked": [document.path for document in found.values()]})
    else:
        say(f"No longer tracking {count(len(found), 'file')}.")


def _tracked(store: Store, path: str) -> list[Document]:
    real = os.path.realpath(path).encode(errors="replace").decode()
    below = real.rstrip(os.sep) + os.sep
    listed = documents.select(
        store, "path = ? OR (path >= ? AND path < ?)", (real, below, below + "\U0010ffff")
    )
    found = [document for document in listed if document.on_disk]
    if not found:
        raise KronicleError(f"{real} is not tracked. Check the path.", code="unknown_document")
    return found
