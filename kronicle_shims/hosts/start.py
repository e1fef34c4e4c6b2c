"""What a hook does at the start of a session or a sub-agent."""

import os
from collections.abc import Callable

from kronicle_shims.hosts import teammate
from kronicle_shims.hosts.loading.launch import launch_of
from kronicle_shims.hosts.record import launch
from kronicle_shims.hosts.record.recorder import Recorder
from kronicle_shims.hosts.respond import Responder
from kronicle_shims.hosts.settings.hooks import settings_of
from kronicle_shims.hosts.settings.outdated import start_notice
from kronicle_shims.shims.env import SHELLS
from kronicle_shims.shims.install import refresh


class StartResponder(Responder):
    def steps(self) -> list[Callable[[], None]]:
        return [
            self._welcome_teammate,
            *super().steps(),
            self._put_shims_on_path,
            self._tell_of_outdated_hooks,
            self._refresh_shims,
        ]

    def has_reads(self) -> bool:
        return True

    def gather(self, recorder: Recorder) -> None:
        launch.gather_start(recorder, self.agent, self.activity)
        super().gather(recorder)

    def at_stake(self) -> list[str]:
        try:
            loaded = launch_of(self.event.host, self.event.cwd, self.event.other_roots)
        except Exception:
            return ["each instruction file"]
        return loaded.project + loaded.user

    def _welcome_teammate(self) -> None:
        if self.event.is_team:
            self.context += teammate.welcome(self.agent)

    def _put_shims_on_path(self) -> None:
        if self.event.facts.get("asks_for_shims"):
            self.fields["shims"] = self.agent.shim_dir
        script = os.environ.get(settings_of(self.event.host).script_variable)
        if script and os.path.isdir(self.agent.shim_dir):
            with open(script, "ab") as file:
                file.write(os.fsencode(f"\n{SHELLS['sh'](self.agent.shim_dir)}\n"))

    def _refresh_shims(self) -> None:
        if not self.event.parent:
            refresh(self.agent.shim_dir)

    def _tell_of_outdated_hooks(self) -> None:
        if not self.event.parent:
            self.context += start_notice(self.event.host, self.event.cwd)
