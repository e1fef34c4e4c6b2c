"""What a check, a hook or a command is told, and the settings, store and caller that follow from it."""

from __future__ import annotations

import os
import time

from kronicle_shims.front import identity, locations
from kronicle_shims.front.identity import Caller
from kronicle_shims.front.settings import Settings, load, timeout_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

# The layers that one command can cross, in that order. Whatever is typed as `kronicle ...` is PULSE.
HOST, PULSE, SHIM, PRE_PUSH = "host", "pulse", "shim", "pre-push"


class Request:
    """`settings` are those of the install whose script or hook is asking. Without them, they are looked up."""

    def __init__(self, argv: Sequence[str], layer: str, settings: Settings | None) -> None:
        self.argv = list(argv)
        self.layer = layer
        self._settings = settings
        self.env: Mapping[str, str] = os.environ
        self.is_local_only = False  # Leave the shared store out.
        self.may_lack_kronicle = (
            False  # The shell that takes the advice may have another PATH than this process.
        )
        self.started = time.monotonic() - time.process_time()  # The interpreter's start is part of the wait.
        # The rest stand for command-line flags.
        self.cwd = ""
        self.actor = ""
        self.data_dir = ""
        self.store: str | None = None
        self.shim_dir = ""

    @property
    def settings(self) -> Settings:
        """Loaded on first use, so that `doctor` and `shim install` get by with a damaged file."""
        if self._settings is None:
            self._settings = load(self.shim_folder()) or Settings()
        return self._settings

    def caller(self) -> Caller:
        """Whom the gate takes the caller for."""
        tool = os.path.basename(self.argv[0]) if self.argv and self.layer != PULSE else "kronicle"
        caller = self._identify(self.settings.pending_actors, os.isatty(2), tool)
        caller.all_readers = self.settings.all_readers
        return caller

    def reader(self, tool: str = "kronicle") -> Caller:
        """Whose reads and writes these are. An installed `--pending-actor` gets those of no other identity.

        A terminal makes no difference: a person may be pasting what a script's refusal printed.
        """
        caller = self._identify([], False, tool)
        if caller.is_anonymous and not caller.explicit and len(self.settings.pending_actors) == 1:
            return Caller(self.settings.pending_actors)
        return caller

    def shim_folder(self) -> str:
        return locations.shim_dir(self.shim_dir)

    def folder(self) -> str:
        try:
            return os.path.abspath(self.cwd)
        except OSError:  # The current folder has been deleted.
            return os.path.abspath(os.sep)

    def store_folder(self) -> str:
        return locations.data_dir(self.data_dir, self._remembered().data_dir)

    def store_url(self) -> str:
        if self.is_local_only:
            return ""
        remembered = self._remembered()
        return locations.store_url(self.store, remembered.store if remembered.data_dir else None)

    def timeout(self) -> float:
        return timeout_in(self.env)

    def _identify(self, otherwise: Sequence[str], terminal: bool, tool: str) -> Caller:
        named = [self.actor] if self.actor else otherwise
        data_dir = "" if self.layer == HOST else self.store_folder()  # A hook has named the actor.
        return identity.identify(self.env, named, terminal=terminal, data_dir=data_dir, tool=tool)

    def _remembered(self) -> Settings:
        """Scripts and hooks remember their store. A typed command takes an install's only with `--dir`."""
        return Settings() if self.layer == PULSE and not self.shim_dir else self.settings
