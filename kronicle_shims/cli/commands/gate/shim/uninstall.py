import click

from kronicle_shims.cli.options import dir_option, json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.shims.install import uninstall
from kronicle_shims.text.display import count


@click.command("uninstall", epilog="Example: kronicle shim uninstall")
@dir_option
@json_option
def command(shim_dir: str | None, as_json: bool) -> None:
    """Remove the shims and git hooks, and keep the store."""
    done = uninstall(shim_dir, ".")
    if as_json:
        emit_json({"dir": done.shim_dir, "tools": done.tools, "notes": done.notes})
        return
    say(f"Removed {count(len(done.tools), 'shim')} from {done.shim_dir}. The store and the settings stay.")
    for note in done.notes:
        say(note)
    if done.tools:
        say("Remove `kronicle shim env` from your shell's profile, and run `hash -r` in open shells.")
