import os
from dataclasses import asdict

import click

from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import locations
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.hosts.loading.folders import project_root
from kronicle_shims.hosts.record.documents import DEFAULT_FOLDERS, FOLDERS_KEY
from kronicle_shims.hosts.settings.setup import SetupReport, found_hosts, set_up


@click.command("setup", epilog="Example: kronicle setup claude codex")
@click.argument("hosts", nargs=-1, type=click.Choice(HOSTS))
@click.option("--project", is_flag=True, help="Use this repository's settings, not your own.")
@click.option("--mcp", is_flag=True, help="Also register the MCP server, and a skill that uses it.")
@click.option(
    "--doc-folders",
    metavar="A,B",
    help=f"Where an agent's reads of Markdown count. At first: {DEFAULT_FOLDERS}.",
)
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Take out all that setup put in the hosts' settings.")
@json_option
def command(
    hosts: tuple[str, ...],
    project: bool,
    mcp: bool,
    doc_folders: str | None,
    dry_run: bool,
    remove: bool,
    as_json: bool,
) -> None:
    """Guard the named agent hosts, or those that are found."""
    chosen = list(dict.fromkeys(hosts)) or found_hosts(os.getcwd())
    if not chosen and not remove:
        raise KronicleError(
            f"found no agent host. Name one ({', '.join(HOSTS)}), or start another with `kronicle run -- COMMAND`."
        )
    root = project_root(os.getcwd()) if project else ""
    report = set_up(chosen, root, mcp=mcp, remove=remove, dry_run=dry_run)
    if doc_folders is not None and not dry_run:
        locations.update_config(**{FOLDERS_KEY: doc_folders})
    if as_json:
        emit_json({**asdict(report), "dry_run": dry_run})
    else:
        _present(report, remove=remove, dry_run=dry_run)


def _present(report: SetupReport, *, remove: bool, dry_run: bool) -> None:
    if report.shims_installed:
        say(f"{'Would install' if dry_run else 'Installed'} the shims in {report.shim_dir}")
    for host in report.hosts:
        for path in host.changed:
            say(f"{host.host}: {'would change' if dry_run else 'changed'} {path}")
        if not host.changed:
            say(f"{host.host}: {'nothing to remove' if remove else 'already set up'}")
    if remove:
        say("The shims and the store stay. `kronicle shim uninstall` removes the shims.")
        return
    say("\nLeft for you to do:")
    for step in dict.fromkeys(step for host in report.hosts for step in host.steps):
        say(f"  - {step}")
    say("  - For a pre-push hook as well, run `kronicle shim install --git-hook` in each repository.")
    say("  - Start a new session, and have the agent run `kronicle doctor`.")
