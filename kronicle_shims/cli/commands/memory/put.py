import os
import sys

import click

from kronicle_shims import files
from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.gate.context import Context
from kronicle_shims.git import projects
from kronicle_shims.hosts.instructions import chain_instructions
from kronicle_shims.ledger import file_text, stored_documents
from kronicle_shims.memory.session import Session
from kronicle_shims.memory.write import put
from kronicle_shims.text.blocks import is_markdown
from kronicle_shims.text.display import count


@click.command(epilog="Example: kronicle put deploy-notes notes.md")
@click.argument("slug", required=False)
@click.argument("file", required=False)
@click.option("--title", default="", help="Default: the slug.")
@click.option("--bind-git", is_flag=True, help="Record the file's path, commit and blob as the source.")
@click.option("--redact-secrets", is_flag=True, help="Store secrets redacted, instead of refusing.")
@click.option("--global", "everywhere", is_flag=True, help="It applies in every project.")
@click.option(
    "--from-instructions", is_flag=True, help="Track the instruction files that apply here instead."
)
@click.option("--stdin-hook", is_flag=True, help="With --from-instructions: a host's hook JSON is on stdin.")
@json_option
@with_context()
def command(
    context: Context,
    slug: str | None,
    file: str | None,
    title: str,
    bind_git: bool,
    redact_secrets: bool,
    everywhere: bool,
    from_instructions: bool,
    stdin_hook: bool,
    as_json: bool,
) -> None:
    """Store FILE (- for stdin) in the ledger as SLUG. It counts as your read."""
    if from_instructions and slug is None:
        _put_instructions(context, stdin_hook, as_json)
        return
    if slug is None or file is None or from_instructions or stdin_hook or (bind_git and file == "-"):
        raise click.UsageError(
            "Give SLUG and FILE, or else --from-instructions; --bind-git needs a real file."
        )
    stored_documents.check_slug(slug)
    path = context.path(file)
    data = sys.stdin.buffer.read(files.MAX_BYTES + 1) if file == "-" else file_text.read_bytes(path)
    file_text.check_size(file, len(data))
    project = None if everywhere else projects.current(context.cwd)
    request = stored_documents.Put(slug, file_text.as_text(file, data), title, project, redact_secrets)
    if os.path.splitext(file)[1] not in ("", ".txt") and not is_markdown(file):
        request.details["syntax"] = "plain"
    if bind_git:
        request.details["source"] = stored_documents.source_of(path, bind_git=True)
    with context.open(create=True) as workspace:
        stored = put.put(Session.of(context, workspace), request)
    if as_json:
        counts = {"events": stored.events, "redactions": stored.redactions}
        emit_json({**stored.document.as_json(), "head": stored.head.as_json(), **counts})
    else:
        redacted = f", {count(stored.redactions, 'secret')} redacted" if stored.redactions else ""
        say(f"{slug}: revision {stored.document.revision}{'' if stored.events else ', unchanged'}{redacted}.")


def _put_instructions(context: Context, stdin_hook: bool, as_json: bool) -> None:
    payload = sys.stdin.buffer.read(files.MAX_BYTES).decode(errors="replace") if stdin_hook else None
    with context.open(create=True) as workspace:
        chained = chain_instructions(workspace, context.cwd, context.reader().actor_id, payload)
    if as_json:
        emit_json({"documents": [document.as_json() for document in chained]})
    elif not stdin_hook:  # A host may pass a hook's stdout on to the model.
        say(f"Tracking {count(len(chained), 'instruction file')}.")
