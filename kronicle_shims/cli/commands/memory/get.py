import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import Recording, emit_json, say
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger import lookup
from kronicle_shims.memory import project_documents
from kronicle_shims.memory.read import read_document
from kronicle_shims.memory.session import Session


@click.command(epilog="Example: kronicle get runbook")
@click.argument("slug")
@json_option
@with_context()
def command(context: Context, slug: str, as_json: bool) -> None:
    """Print one document by its slug, as kronicle-lite does. It counts as read."""
    with context.open() as workspace:
        served = read_document(Session.of(context, workspace), slug)
        text = served.result["text"]
        if as_json and (found := lookup.find_slug(workspace, slug)):
            document = project_documents.refreshed(workspace, *found)
            version = {"revision": document.revision, "markdown_hash": document.markdown_hash}
            emit_json({"slug": slug, **version, "markdown": text})
        else:
            say(text.removesuffix("\n"))
        with Recording():
            served.record()
