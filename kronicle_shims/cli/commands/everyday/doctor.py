import click

from kronicle_shims.cli.context import with_context
from kronicle_shims.cli.options import dir_option, json_option
from kronicle_shims.cli.output import emit_json
from kronicle_shims.cli.progress import progress_bar
from kronicle_shims.cli.tables import console, hosts_lines
from kronicle_shims.gate.context import Context
from kronicle_shims.health import hosts
from kronicle_shims.health.doctor import examine
from kronicle_shims.health.finding import Severity
from kronicle_shims.text.display import safe

_COLOURS = {Severity.OK: "green", Severity.NOTE: "blue", Severity.WARN: "yellow", Severity.FAIL: "red"}


@click.command(
    short_help="Check the hooks, the shims and the store, and give fixes.",
    epilog="Example: kronicle doctor --full",
)
@click.option("--full", is_flag=True, help="Verify every event, however many there are.")
@dir_option
@json_option
@with_context(actor=False)
def command(context: Context, full: bool, as_json: bool) -> int:
    """Check the store, the shims, the hooks and this shell, and give a fix for each finding. It never writes."""
    states = hosts.states(context)
    with progress_bar("Checking") as progress:
        findings = examine(context, full=full, progress=progress, is_bystander=hosts.is_bystander(states))
    is_well = all(finding.status != Severity.FAIL for finding in findings)
    if as_json:
        listed = [finding.as_json() for finding in findings]
        emit_json({"ok": is_well, "hosts": [state.as_json() for state in states], "findings": listed})
    elif states:
        console().print(hosts_lines(states), soft_wrap=True)
    width = max(len(finding.check) for finding in findings)
    for finding in () if as_json else findings:
        status = click.style(f"{finding.status:4}", fg=_COLOURS[finding.status])
        click.echo(f"{status}  {finding.check:{width}}  {safe(finding.message)}")
        if finding.fix:
            click.echo(f"{'':{width + 8}}fix: {safe(finding.fix)}")
    return 0 if is_well else 1
