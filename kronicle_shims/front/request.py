"""Everything that one check is told."""

from __future__ import annotations

import os
import time

from kronicle_shims.errors import KronicleError
from kronicle_shims.front import identity, locations
from kronicle_shims.front.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from kronicle_shims.front.identity import Caller

# The layers that one command can cross, in that order.
HOST, PULSE, SHIM, PRE_PUSH = "host", "pulse", "shim", "pre-push"
DEFAULT_TIMEOUT = 10.0


class Request:
    """`settings` are an install's, if there is one. The attributes after it stand for command-line flags."""

    def __init__(self, argv: Sequence[str], layer: str, settings: Settings | None) -> None:
        self.argv = list(argv)
        self.layer = layer
        self.settings = settings or Settings()
        self.env: Mapping[str, str] = os.environ
        self.cwd = ""
        self.actor = ""
        self.data_dir = ""
        self.store = ""
        self.started = time.monotonic() - time.process_time()  # The interpreter's start is part of the wait.

    def caller(self) -> Caller:
        named = [self.actor] if self.actor else self.settings.pending_actors
        tool = os.path.basename(self.argv[0]) if self.argv and self.layer != PULSE else "kronicle"
        caller = identity.identify(
            self.env, named, terminal=os.isatty(2), data_dir=self.store_folder(), tool=tool
        )
        caller.all_readers = self.settings.all_readers
        return caller

    def folder(self) -> str:
        try:
            return os.path.abspath(self.cwd)
        except OSError:  # The current folder has been deleted.
            return os.path.abspath(os.sep)

    def store_folder(self) -> str:
        return locations.data_dir(self.data_dir, self._remembered().data_dir)

    def store_url(self) -> str:
        remembered = self._remembered()
        return locations.store_url(self.store, remembered.store if remembered.data_dir else None)

    def timeout(self) -> float:
        text = self.env.get("KRONICLE_SHIM_TIMEOUT", "").strip().removesuffix("s")
        try:
            seconds = float(text or DEFAULT_TIMEOUT)
        except ValueError:
            seconds = 0
        if not 0 < seconds < 86400:
            raise KronicleError(
                f"KRONICLE_SHIM_TIMEOUT is not a number of seconds; using {DEFAULT_TIMEOUT:g}."
            )
        return seconds

    def _remembered(self) -> Settings:
        """Scripts and hooks remember their store. `kronicle pulse` finds it as every other command does."""
        return Settings() if self.layer == PULSE else self.settings
