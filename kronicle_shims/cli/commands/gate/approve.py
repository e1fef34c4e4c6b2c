import os

import click

from kronicle_shims.cli.context import operator_option, require_operator, with_context
from kronicle_shims.cli.options import json_option
from kronicle_shims.cli.output import emit_json, say, warn
from kronicle_shims.front import calls
from kronicle_shims.gate import freezes
from kronicle_shims.gate.command import Command
from kronicle_shims.gate.context import Context
from kronicle_shims.gate.operator import approvals, freeze_and_approve
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import stored_documents
from kronicle_shims.secrets.masking import shown_command


@click.command(
    short_help="Let one command through a freeze, once.",
    epilog="Example: kronicle approve --actor agent-a -- git push origin hotfix",
    context_settings={"allow_interspersed_args": False},
)
@click.argument("argv", nargs=-1, required=True)
@click.option("--actor", required=True, metavar="NAME", help="Who may run it.")
@click.option("--reason", default="", help="Why. The ledger records it.")
@operator_option
@json_option
@with_context(actor=False)
def command(
    context: Context, argv: tuple[str, ...], actor: str, reason: str, operator: bool, as_json: bool
) -> None:
    """Let one actor run exactly this command once, in spite of a freeze."""
    who, actor = require_operator(operator, "an approval"), calls.valid_actor(actor)
    kind = Command.of(argv, context.cwd, os.environ).kind
    scope = Scope(kind.target, kind.git_dir)
    with context.open(create=True) as workspace:
        reason = stored_documents.cleared(workspace, "reason", reason, redact=True)
        seq = freeze_and_approve.approve(workspace, who, reason, actor, argv, scope)
        if not freezes.in_force(workspace, scope):
            warn("nothing is frozen here, so this approval waits for the next freeze.")
    if as_json:
        emit_json({"seq": seq, "actor_id": actor, "argv": approvals.recorded(argv)})
    else:
        say(f"{actor} may run `{shown_command(list(argv))}` once.")
