import os
import sys
from collections.abc import Iterator
from dataclasses import asdict

import click

from kronicle_shims import files, times
from kronicle_shims.cli.context import operator_option, require_operator, with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger import file_text, stored_documents
from kronicle_shims.ledger.purge import folder
from kronicle_shims.ledger.purge.cleaner import Cleaner
from kronicle_shims.ledger.purge.old_versions import OldVersions
from kronicle_shims.ledger.purge.one_text import OneText
from kronicle_shims.ledger.readers import unrecorded
from kronicle_shims.memory.session import Session
from kronicle_shims.purge import targets
from kronicle_shims.purge.run import InStore, Purge, Purged
from kronicle_shims.store import after_purge
from kronicle_shims.text import moments
from kronicle_shims.text.display import count, size

_MOST_NAMED = 10
_OUT_OF_REACH = "Earlier exports, backups and reports are out of reach, and keep what they had."
_FLEET = (
    "machines still on kronicle 0.1.0 will refuse everything until they are upgraded. Each machine cleans its "
    "search index at its next contact, but its tracked files and its log of decisions need a purge there. "
    "The server keeps old rows until `VACUUM FULL`, and its logs and backups keep what they had."
)


@click.command(
    short_help="Take a text, documents or old versions out for good.",
    epilog='Example: kronicle purge --text-from - --reason "a password was pasted"',
)
@click.argument("names", nargs=-1, metavar="[PATH|SLUG|KEY]...")
@click.option("--text-from", metavar="FILE", help="Purge the text in this file; - for stdin or a prompt.")
@click.option("--before", metavar="TIME", help="Versions replaced before then: an ISO time, or a span (90d).")
@click.option("--dry-run", is_flag=True, help="Say what would be purged, and change nothing.")
@click.option("--reason", default="", help="Why, for the ledger. Required.")
@operator_option
@json_option
@with_context(actor=False)
def command(
    context: Context,
    names: tuple[str, ...],
    text_from: str | None,
    before: str | None,
    dry_run: bool,
    reason: str,
    operator: bool,
    as_json: bool,
) -> int:
    """Take a text, whole documents or old versions out of the ledger for good. It clears nothing."""
    if [bool(names), text_from is not None, before is not None].count(True) != 1:
        raise click.UsageError("Give one of: names, --text-from, --before.")
    if not (dry_run or reason.strip()):
        raise click.UsageError("--reason is missing or empty.")
    by = "" if dry_run else require_operator(operator, "a purge")
    cleaner: Cleaner | None = None
    if text_from is not None:
        cleaner = OneText(_text(context, text_from))
    elif before is not None:
        cleaner = OldVersions(times.iso(min(moments.parse_moment(before), times.now() + times.DAY)))
    unfinished = ""
    with context.open(read_only=dry_run) as workspace, progress_bar("Purging") as progress:
        if not dry_run:
            unrecorded.take_in(workspace)
        cleaner = cleaner or targets.of_names(Session.of(context, workspace), names)
        reason = stored_documents.cleared(workspace, "reason", cleaner.value(reason, "reason"), redact=True)
        purge = Purge(workspace, cleaner, by, reason)
        purge.commit(progress)
        try:
            if not dry_run:
                purge.clean_up()
        except KronicleError as error:
            unfinished = str(error)
    result = purge.result
    left = (
        folder.holding(context.data_dir, cleaner.text) if cleaner.text and not (dry_run or unfinished) else []
    )
    warnings = [*_warnings(result, cleaner, left, text_from), *filter(None, [unfinished])]
    if as_json:
        emit_json(
            {"ok": not (unfinished or left), "dry_run": dry_run, **asdict(result), "warnings": warnings}
        )
    else:
        say("\n".join(_summary(result, cleaner, dry_run)))
    for warning in warnings:
        warn(warning)
    return int(bool(unfinished or left))


def _text(context: Context, source: str) -> str:
    """Never an argument, which the shell's history and the list of processes would show."""
    if source == "-" and sys.stdin.isatty():
        return str(click.prompt("The text to purge", hide_input=True, err=True))
    if source == "-":
        name, data = "stdin", sys.stdin.buffer.read(files.MAX_BYTES + 1)
    else:
        with open(context.path(source), "rb") as file:  # It may be a pipe.
            name, data = source, file.read(files.MAX_BYTES + 1)
    file_text.check_size(name, len(data))
    return file_text.as_text(name, data).removesuffix("\n")


def _summary(result: Purged, cleaner: Cleaner, dry_run: bool) -> Iterator[str]:
    if not result.stores:
        yield "The ledger does not hold this text." if cleaner.text else "There is nothing to purge."
    yield from (_in_store(done, dry_run) for done in result.stores)
    if result.files:
        yield f"{'Would clean' if dry_run else 'Cleaned'} in the data folder: {_some(result.files)}."
    if result.stores:
        yield _OUT_OF_REACH
    if dry_run:
        yield "This was a dry run, so nothing was changed."


def _in_store(done: InStore, dry_run: bool) -> str:
    what = f"{count(len(done.purged_seqs), 'event')} and {count(done.reads, 'read')} in {done.store}"
    lines = [f"Would purge {what}." if dry_run else f"Purged {what}, recorded as seq {done.chain_seq}."]
    if done.documents:
        lines.append(f"documents: {_some(done.documents)}")
    if done.bytes_freed >= 100_000:
        lines.append(f"{'would free' if dry_run else 'freed'}: about {size(done.bytes_freed)}")
    return "\n  ".join(lines)


def _warnings(result: Purged, cleaner: Cleaner, left: list[str], text_from: str | None) -> Iterator[str]:
    if cleaner.text != cleaner.text.strip():
        yield "the text begins or ends with a blank or a line break, so it was looked for only with that."
    if result.held_by:
        yield (
            f"the text is still in {_some(result.held_by)}, and the next look there would bring it back. "
            "Take it out there, then purge again."
        )
    for path in left:
        if os.path.basename(path) in after_purge.LIVE:
            why = "as part of a path, an actor's name or an id, which the gate works by"
        else:
            why = "which kronicle leaves alone. Delete it, or take the text out"
        yield f"the text is still in {cleaner.value(path, 'reason')}, {why}."
    if text_from not in (None, "-") and os.path.isfile(text_from or ""):
        yield f"{cleaner.value(text_from, 'reason')} holds the text too. Delete it when you are done."
    if any(done.shared for done in result.stores):
        yield _FLEET


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")
