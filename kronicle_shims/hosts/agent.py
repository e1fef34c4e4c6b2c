"""The agent that an event is about, and the install and store that its hook answers to."""

from __future__ import annotations

import os

from kronicle_shims import times
from kronicle_shims.errors import KronicleError, StoreGone, StoreMissing
from kronicle_shims.front import identity, locations, settings
from kronicle_shims.front.request import DEFAULT_TIMEOUT, HOST, Request
from kronicle_shims.gate import context
from kronicle_shims.ledger import actors

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.front.shell.commands import SimpleCommand
    from kronicle_shims.hosts.events import Event
    from kronicle_shims.store.workspace import Workspace

_AWAKE_FOR = 10 * times.MINUTE


def hook_timeout() -> float:
    try:
        return Request([], HOST, None).timeout()
    except KronicleError:
        return DEFAULT_TIMEOUT


def _usual_shim_dir() -> str:
    try:
        return locations.shim_dir()
    except KronicleError:  # A broken config must not lose a read. The install's settings name the store.
        return locations.shim_dir(locations.shims_apart(locations.data_folders()[0]))


class Agent:
    def __init__(self, event: Event, shim_dir: str | None) -> None:
        self.event = event
        self.timeout = hook_timeout()
        self.shim_dir = shim_dir or _usual_shim_dir()
        self.settings = settings.load(self.shim_dir) or settings.Settings()
        locations.adopt_user_folders(self.settings.user_folders)
        self.data_dir = locations.data_dir(remembered=self.settings.data_dir)
        # The agent's shell inherits KRONICLE_ACTOR, so that comes first here too.
        self.named = identity.actor_in(os.environ)
        session = event.session or identity.session_in(os.environ, event.host)
        if not (self.named or session):
            raise KronicleError("the payload has no session id. Upgrade the host, or set KRONICLE_ACTOR.")
        self.actor = identity.valid_actor(self.named or f"{event.host}:{session}")
        self.parent = f"{event.host}:{event.parent}" if event.parent and not self.named else ""

    def request(self, command: SimpleCommand | None = None) -> Request:
        request = Request(command.argv if command else [], HOST, self.settings)
        request.cwd = command.cwd if command else self.event.cwd
        request.env = {**os.environ, **(command.env if command else {}), "KRONICLE_ACTOR": self.actor}
        # Advice names the actor, unless the agent's shell is sure to know it.
        known = self.event.host in ("claude", "codex") and not (self.parent or self.named)
        request.actor = "" if known and not self.settings.pending_actors else self.actor
        return request

    def open(self, *, create: bool) -> Workspace | None:
        """The local store alone. None if there has never been one."""
        try:
            return context.open_workspace(self.data_dir, "", self.settings, create=create)
        except StoreGone:
            raise
        except StoreMissing:
            return None

    def wake(self, workspace: Workspace) -> None:
        """Keeps it among the live readers, with a write only now and then."""
        actor = actors.get(workspace.local, self.actor)
        if actor.ended or not actor.active_at:
            from kronicle_shims.ledger import sessions

            sessions.wake(workspace, self.actor, self.parent)
        elif actor.active_at < times.now() - _AWAKE_FOR:
            try:
                actors.touch(workspace.local, self.actor, wait=0)
            except KronicleError:  # The next tool call will do as well.
                pass
