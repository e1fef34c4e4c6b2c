"""The before-tool layer: the gate's own check, for each plainly world-changing command in a shell line."""

from __future__ import annotations

import os

from kronicle_shims.errors import KronicleError
from kronicle_shims.gate.rules.table import DEFAULT_TOOLS, tool_name

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.gate.pulse import Check, Verdict
    from kronicle_shims.gate.rules.shellwords import SimpleCommand
    from kronicle_shims.hosts.agent import Agent


class Guard:
    """The check and the classifier are imported late, since most lines need neither."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        phrases = agent.settings.world
        self.tools = [*(agent.settings.commands or DEFAULT_TOOLS), *(p.partition(" ")[0] for p in phrases)]
        self.refusal = ""
        self.notices = ""  # What checks that let the line pass had to say.
        self.has_shown_changes = False
        self._running: Check | None = None

    def is_about(self, command: SimpleCommand) -> bool:
        """Where a `$` hides the verb or the folder, only the shim can tell."""
        if tool_name(command.argv[0]) not in self.tools:
            return False
        from kronicle_shims.gate.rules.classify import classify

        kind = classify(command.argv, command.cwd, {**os.environ, **command.env}, self.agent.settings.world)
        hidden = command.unexpanded and any("$" in word for word in (kind.target, *command.argv[1:2]))
        return kind.world and not hidden

    def check(self, command: SimpleCommand) -> None:
        from kronicle_shims.gate.pulse import Check

        self._running = check = Check(self.agent.request(command), self.agent.timeout)
        if self.agent.parent:
            self._inherit()
        self._conclude(check, verdict := check.run(), brief=False)
        self._running = None
        # No shim follows a refusal, so nothing else would chain the text that it rested on.
        if self.refusal:
            check.keep_up(verdict)
        check.close()

    def cut_short(self, why: str) -> bool:
        """Concludes the check that another thread is stuck in. False if there is none."""
        if check := self._running:
            from kronicle_shims.gate.pulse import TIMED_OUT

            self._conclude(check, check.cut_short(TIMED_OUT, why), brief=True)
        return check is not None

    def _conclude(self, check: Check, verdict: Verdict, *, brief: bool) -> None:
        from kronicle_shims.gate import pulse, refusal

        self.has_shown_changes |= verdict.reason == pulse.PENDING
        if verdict.decision == pulse.DENY:
            self.refusal = refusal.text(check, verdict, brief=True)  # This one stands if the diff fails.
            self.refusal = refusal.text(check, verdict, brief=brief)
        else:
            self.notices += refusal.text(check, verdict, brief=brief)
        check.log(verdict, share=not brief)

    def _inherit(self) -> None:
        """For a sub-agent whose start went unreported. What is wrong with the store is for the check to say."""
        try:
            if workspace := self.agent.open(create=False):
                with workspace:
                    self.agent.wake(workspace)
        except KronicleError:
            pass
