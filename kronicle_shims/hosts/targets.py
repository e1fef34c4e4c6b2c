"""An agent relies on what a tool points at from its first use of that tool, and follows its own switches."""

import os

from kronicle_shims.errors import KronicleError
from kronicle_shims.front.hook import Agent
from kronicle_shims.front.rules import points_at
from kronicle_shims.front.shell.commands import SimpleCommand
from kronicle_shims.gate import context
from kronicle_shims.gate.causes import output
from kronicle_shims.gate.findings import Pending
from kronicle_shims.gate.pending import find_locally
from kronicle_shims.ledger.outputs import latest, switches, targets
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.ledger.outputs.source import NoOutput, Output
from kronicle_shims.ledger.outputs.targets import Target
from kronicle_shims.ledger.readers import actors, reads, record_read
from kronicle_shims.store.workspace import Workspace
from kronicle_shims.text.display import safe

_VIA = "first use"
_UNASKED = "unasked"  # A note on an actor: the slugs of the targets that it was told are not guarded.


def forget_last_call(agent: Agent) -> None:
    """One that never reported its end was turned down, and switched nothing."""
    if agent.event.command:
        switches.withdraw(agent.data_dir, agent.actor)


def before_call(
    workspace: Workspace, agent: Agent, commands: list[SimpleCommand], wait: float, *, will_run: bool
) -> str:
    """Returns what to tell the agent."""
    store = workspace.local
    with store.reading():
        held = reads.of_actor(store, actors.get(store, agent.actor))
    relied = targets.relied_on(workspace.data_dir, held)
    aims = points_at.first_uses(commands, [target.key for target in relied])
    new = list({aim.key: targets.of_aim(aim) for aim in aims}.values())
    told = _rely(workspace, agent.actor, new, wait)
    typed: dict[str, list[str] | None] = {}
    for target in (*relied, *new):
        if found := [command for command in commands if _switches(command, target)]:
            is_open = any(_leaves_name_open(command, target) for command in found)
            is_behind = is_open and any(
                s.origin.slug == target.slug for s in _pending(workspace, agent).stale
            )
            words = [
                part for command in found for word in command.argv for part in (word, word.partition("=")[2])
            ]
            typed[target.slug] = None if is_open and not is_behind else words
    if typed and will_run:
        switches.announce(workspace, agent.call, typed)
    return told


def after_call(workspace: Workspace, agent: Agent, wait: float) -> None:
    if switches.of_running_call(workspace.data_dir, agent.actor):
        output.keep_up(workspace, _pending(workspace, agent), wait)
    switches.withdraw(workspace.data_dir, agent.actor)


def _rely(workspace: Workspace, actor: str, new: list[Target], wait: float) -> str:
    store, told = workspace.local, ""
    for target, now in zip(new, latest.of_each(workspace, new, Renew.NEVER), strict=True):
        try:
            if now.failure:
                raise NoOutput(now.failure)
            with store.writing(wait):
                record_read.record(
                    store, actor, [record_read.Shown(Output(target, now.text).chain(store))], via=_VIA
                )
        except KronicleError as error:
            if not isinstance(error, NoOutput) or _is_news(workspace, actor, target, wait):
                told += safe(
                    f"kronicle: a switch of {target.title} is NOT guarded: {str(error).rstrip('.')}.\n"
                )
    return told


def _is_news(workspace: Workspace, actor_id: str, target: Target, wait: float) -> bool:
    store = workspace.local
    with store.writing(wait):
        actor = actors.get(store, actor_id)
        told = actor.note(_UNASKED) or []
        if target.slug not in told:
            actor.set_note(_UNASKED, [*told, target.slug])
            actors.save(store, actor)
    return target.slug not in told


def _switches(command: SimpleCommand, target: Target) -> bool:
    argv = points_at.launched(command.argv)
    if not any(points_at.is_phrase(phrase, argv) for phrase in target.switches):
        return False
    env = {**os.environ, **command.env}
    aim = points_at.aim(argv, command.cwd, env)
    if aim is None or aim.rule.name != target.rule.name:  # Another program, such as kubectx.
        aim = points_at.without_flags(target.rule, command.cwd, env)
    is_hidden = "$" in aim.place or (command.cwd_is_guess and aim.place.startswith(command.cwd))
    return aim.key == target.key or is_hidden


def _leaves_name_open(command: SimpleCommand, target: Target) -> bool:
    argv = points_at.launched(command.argv)
    is_loose = any(points_at.is_phrase(phrase, argv) for phrase in target.rule.spec.get("switched_by", ()))
    return is_loose or command.unexpanded or "-" in command.argv


def _pending(workspace: Workspace, agent: Agent) -> Pending:
    request = agent.request()
    question = context.question(request, request.caller())._replace(fetch_budget=0, is_brief=True)
    return Pending(question, find_locally(workspace, question))
