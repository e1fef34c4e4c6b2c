import os

import click

from kronicle_shims.cli.context import operator_option, require_operator, with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger import catalog, documents, tracked_files
from kronicle_shims.ledger.documents import Document
from kronicle_shims.ledger.outputs import defined, targets
from kronicle_shims.store.base import Store
from kronicle_shims.text.display import count


@click.command(
    short_help="Stop tracking documents, and drop everyone's reads of them.",
    epilog="Example: kronicle untrack docs/old-runbook.md",
)
@click.argument("paths", nargs=-1, required=True, metavar="PATH|NAME...")
@operator_option
@json_option
@with_context()
def command(context: Context, paths: tuple[str, ...], operator: bool, as_json: bool) -> None:
    """Stop tracking files or commands' outputs, and drop everyone's reads of them. Their history stays.

    `kronicle purge` takes their text out of the ledger.
    """
    with context.open() as workspace, workspace.local.writing():
        store = workspace.local
        slugs = {name: slug for name in paths if (slug := _source_named(context, store, name))}
        if slugs:
            require_operator(operator, "dropping a source that an operator defined")
        named = (path for path in paths if path not in slugs)
        files = {item.doc_id: item for path in named for item in _tracked(store, context.path(path))}
        outputs = (documents.by_slug(store, slug) for slug in set(slugs.values()))
        for document in (*files.values(), *filter(None, outputs)):
            tracked_files.untrack(store, document, context.reader().actor_id)
    for slug in slugs.values():
        defined.remove(slug)
    if as_json:
        emit_json({"untracked": [*(document.path for document in files.values()), *slugs]})
    else:
        say(f"No longer tracking {', '.join([count(len(files), 'file'), *slugs] if files else slugs)}.")
        say("The text stays in the ledger. An operator can take it out with `kronicle purge`.")


def _source_named(context: Context, store: Store, name: str) -> str:
    """Its slug. A store may hold one that is not defined here, as after a restore."""
    if os.path.isfile(context.path(name)):
        return ""
    if definition := defined.named(context.data_dir, name, context.cwd):
        return definition.slug
    if targets.named(context.data_dir, name, context.cwd):
        raise KronicleError(
            f"{name} is a tool's target, which is guarded from an agent's first use of that tool. "
            "To accept a switch, run `kronicle read --pending`."
        )
    scope = context.scope()
    held = (document for document in catalog.readable(store, scope.projects) if document.is_output)
    return next((document.slug for document in held if name in (document.slug, document.title)), "")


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
