import os
import sys
from dataclasses import asdict

import click

from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.cli.semantic_setup import set_up_model
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import locations
from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.hosts.loading.folders import project_root
from kronicle_shims.hosts.record.documents import FOLDERS_KEY
from kronicle_shims.hosts.settings import team
from kronicle_shims.hosts.settings.proof import Result
from kronicle_shims.hosts.settings.registered import Owner, registered
from kronicle_shims.hosts.settings.setup import SetupReport, found_hosts, set_up

_OTHER_AGENTS = "Start any other agent with `kronicle run -- COMMAND`."
_PROVED = {
    Result.REFUSED: "its hooks refused a made-up stale push",
    Result.WARNED: "its hooks warned of a made-up stale push",
    Result.FAILED: "its hooks did NOT refuse a made-up stale push",
    Result.NOT_TRIED: "its hooks were not tried",
}


class _Host(click.Choice[str]):
    def get_invalid_choice_message(self, value: object, ctx: click.Context | None) -> str:
        return f"kronicle has no hooks for `{value}`, only for {', '.join(HOSTS)}. {_OTHER_AGENTS}"


@click.command("setup", epilog="Example: kronicle setup claude codex")
@click.argument("hosts", nargs=-1, type=_Host(HOSTS), metavar="[HOST]...")
@click.option("--team", "for_team", is_flag=True, help="Write settings to commit, which guard every clone.")
@click.option("--project", is_flag=True, help="Use this repository's settings, for this machine alone.")
@click.option("--mcp", is_flag=True, help="Also register the MCP server, and a skill that uses it.")
@click.option(
    "--doc-folders",
    metavar="A,B",
    help="Count an agent's reads of Markdown only in these folders. `.` is everywhere.",
)
@click.option("--semantic", is_flag=True, help="Fetch a model, so that recall compares meaning too.")
@click.option("--model", metavar="DIR", help="With --semantic: use the model in this folder.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@click.option("--remove", is_flag=True, help="Take out all that setup put in the hosts' settings.")
@json_option
def command(
    hosts: tuple[str, ...],
    for_team: bool,
    project: bool,
    mcp: bool,
    doc_folders: str | None,
    semantic: bool,
    model: str | None,
    dry_run: bool,
    remove: bool,
    as_json: bool,
) -> None:
    """Guard the named agent hosts, or those that are found.

    HOST is claude, codex, gemini, cursor, copilot, opencode or qwen.
    """
    if for_team and project:
        raise KronicleError("--team and --project exclude each other. Give one of them.")
    recall: dict[str, object] = {}
    if semantic or model is not None:
        recall["model"], done = set_up_model(model, remove=remove, dry_run=dry_run)
        if not as_json:
            say(done)
        if not (
            hosts or for_team or project or mcp or doc_folders is not None
        ):  # Only the model was asked for.
            if as_json:
                emit_json({**recall, "dry_run": dry_run})
            return
    root = team.root_of(os.getcwd()) if for_team else project_root(os.getcwd()) if project else ""
    chosen = list(dict.fromkeys(hosts)) or found_hosts(os.getcwd())
    if not chosen and not remove:
        raise KronicleError(f"found no agent host. Name one ({', '.join(HOSTS)}). {_OTHER_AGENTS}")
    report = set_up(chosen, root, for_team=for_team, mcp=mcp, remove=remove, dry_run=dry_run)
    if doc_folders is not None and not dry_run:
        locations.update_config(**{FOLDERS_KEY: doc_folders})
    if project and not remove:
        warn(
            "the files of --project name paths on this machine, so do not commit them. "
            "`kronicle setup --team` writes files that are for committing."
        )
    if as_json:
        emit_json({**asdict(report), **recall, "dry_run": dry_run})
    else:
        _present(report, for_team=for_team, remove=remove, dry_run=dry_run)
    if any(host.proof and host.proof.result == Result.FAILED for host in report.hosts):
        sys.exit(1)


def _present(report: SetupReport, *, for_team: bool, remove: bool, dry_run: bool) -> None:
    changed = "would change" if dry_run else "changed"
    if report.shims_installed:
        say(f"{'Would install' if dry_run else 'Installed'} the shims in {report.shim_dir}")
    for host in report.hosts:
        for path in host.changed:
            say(f"{host.host}: {changed} {path}")
        if not host.changed:
            say(f"{host.host}: {'nothing to remove' if remove else 'already set up'}")
    if report.policy:
        say(f"policy: {changed} {report.policy}")
    if remove:
        say("The shims and the store stay. `kronicle shim uninstall` removes the shims.")
        if not for_team and any(Owner.TEAM in registered(host.host, os.getcwd()) for host in report.hosts):
            say("Your team's hooks stay too. `kronicle setup --team --remove` takes them out.")
        return
    say("\nLeft for you to do:")
    if for_team:
        say("  - Commit these files. A teammate then needs only to install kronicle.")
    for step in dict.fromkeys([*report.steps, *(step for host in report.hosts for step in host.steps)]):
        say(f"  - {step}")
    say("  - For a pre-push hook as well, run `kronicle shim install --git-hook` in each repository.")
    say("  - Start a new session, and have the agent run `kronicle doctor`.")
    if not dry_run:
        say("\nTried with a temporary store:")
    for host in report.hosts:
        if host.proof:
            say(f"  {host.host}: {_PROVED[host.proof.result]} ({host.proof.detail})")
