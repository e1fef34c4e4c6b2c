"""An agent's place in its store."""

from contextlib import suppress

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import calls
from kronicle_shims.front.hook import Agent
from kronicle_shims.gate import context
from kronicle_shims.ledger.readers import actors, sessions
from kronicle_shims.store.workspace import Workspace

_AWAKE_FOR = 10 * times.MINUTE


def open_store(agent: Agent, *, create: bool) -> Workspace | None:
    """The local store alone. None if there has never been one."""
    request = agent.request()
    request.is_local_only = True
    return context.open_if_any(request, create=create)


def keep_awake(workspace: Workspace, agent: Agent) -> None:
    """Keeps it among the live readers, with a write only now and then."""
    actor = actors.get(workspace.local, agent.actor)
    if actor.ended or not actor.active_at:
        sessions.wake(workspace, agent.actor, agent.parent)
    elif actor.active_at < times.now() - _AWAKE_FOR:
        with suppress(KronicleError):  # The next tool call will do as well.
            actors.touch(workspace.local, agent.actor, wait=0)


def end(workspace: Workspace, agent: Agent) -> None:
    sessions.end(workspace, agent.actor)
    calls.forget(agent.data_dir, agent.actor)  # Even if it had ended before, so that its name is free.
