import os
import sys

import click

from kronicle_shims.cli import backup_settings
from kronicle_shims.cli.options import data_dir_option, json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import locations
from kronicle_shims.gate.context import Context
from kronicle_shims.ledger.transfer import backup
from kronicle_shims.text.display import count

_PASSPHRASE = "KRONICLE_BACKUP_PASSPHRASE"
_file_argument = click.argument("path", metavar="FILE", type=click.Path(exists=True, dir_okay=False))


@click.group(
    short_help="Keep the store, keys and settings in one encrypted file.",
    epilog="Example: kronicle backup create --out kronicle.backup",
)
def command() -> None:
    """Keep the local store, its keys and its settings in one encrypted file."""


@command.command(epilog="Example: kronicle backup create --out kronicle.backup")
@click.option("--out", "path", required=True, metavar="FILE", help="Where to write it.")
@data_dir_option
@json_option
def create(path: str, data_dir: str | None, as_json: bool) -> None:
    """Write a backup, while others go on working. The passphrase is asked for, or is KRONICLE_BACKUP_PASSPHRASE."""
    with Context(os.curdir, data_dir=data_dir or "").open(read_only=True) as workspace:
        passphrase = _passphrase(confirm=True)
        with progress_bar("Backing up") as progress:
            contents = backup.create(workspace, backup_settings.collect(), path, passphrase, progress)
    if workspace.store_url:
        warn("the shared ledger is not in this backup. Use pg_dump, or `kronicle export --with-reads`.")
    _report(contents, f"Backed up to {path}", as_json, path=path)


@command.command(epilog="Example: kronicle backup verify kronicle.backup")
@_file_argument
@click.option("--data-dir", hidden=True, expose_value=False)  # So that one set of flags suits all three.
@json_option
def verify(path: str, as_json: bool) -> None:
    """Check that a backup opens, and that the store in it verifies."""
    passphrase = _passphrase(confirm=False)
    with progress_bar("Verifying") as progress:
        contents = backup.verify(path, passphrase, progress)
    _report(contents, f"ok: {path}", as_json, path=path)


@command.command(epilog="Example: kronicle backup restore kronicle.backup")
@_file_argument
@data_dir_option
@json_option
def restore(path: str, data_dir: str | None, as_json: bool) -> None:
    """Restore a backup into a data folder that has no store, or an unused one. Nothing is ever overwritten."""
    folder, passphrase = locations.data_dir(data_dir), _passphrase(confirm=False)
    with progress_bar("Restoring") as progress:
        contents = backup.restore(path, passphrase, folder, progress)
    written = backup_settings.put_back(contents.settings, folder)
    _report(contents, f"Restored to {folder}", as_json, data_dir=folder, settings_written=written)
    if written and not as_json:
        say(f"Settings are in {', '.join(written)}. On a new machine, run `kronicle setup` next.")


def _passphrase(*, confirm: bool) -> str:
    if given := os.environ.get(_PASSPHRASE):
        return given
    if not sys.stdin.isatty():
        raise KronicleError(f"there is no terminal to ask for the passphrase on. Set {_PASSPHRASE}.")
    return str(click.prompt("Passphrase", hide_input=True, confirmation_prompt=confirm, err=True))


def _report(contents: backup.Contents, what: str, as_json: bool, **fields: object) -> None:
    if as_json:
        emit_json({"ok": True, **fields, **contents.as_json()})
    else:
        say(f"{what}: {count(contents.head.seq, 'event')}, with reads and keys.")
