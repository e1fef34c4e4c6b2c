"""The before-tool layer: the gate's own check, for each plainly world-changing command in a shell line."""

from __future__ import annotations

import os

from kronicle_shims.errors import KronicleError
from kronicle_shims.front.rules.table import DEFAULT_TOOLS, tool_name
from kronicle_shims.gate.decide import Outcome, Reason
from kronicle_shims.hosts.shellline import shown_line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.front.rules.classify import Classification
    from kronicle_shims.front.shell.commands import SimpleCommand
    from kronicle_shims.gate.check import Check
    from kronicle_shims.gate.decide import Verdict
    from kronicle_shims.hosts.agent import Agent

_ELSEWHERE = "x/" * 16  # Deep, so that a `..` after it does not lead back.


class Guard:
    """The check and the classifier are imported late, since most lines need neither."""

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        phrases = agent.settings.world
        self.tools = [*(agent.settings.commands or DEFAULT_TOOLS), *(p.partition(" ")[0] for p in phrases)]
        self.refusal = ""
        self.notices = ""  # What checks that let the line pass had to say.
        self.has_shown_changes = False
        self._is_guess = False
        self._running: Check | None = None

    def is_about(self, command: SimpleCommand) -> bool:
        """Where the line hides the verb or the folder, only the shim can tell.

        If no shim will run, the last folder that is known has to do: the other choice is no check at all.
        """
        if tool_name(command.argv[0]) not in self.tools:
            return False
        verb = "".join(command.argv[1:2])
        if command.unexpanded and "$" in verb and not verb.startswith("-"):
            return False
        if not self._classify(command.argv, command.cwd, command.env).world:
            return False
        return not (self._hides_folder(command) and self._meets_shim(command))

    def _classify(self, argv: list[str], cwd: str, env: dict[str, str]) -> Classification:
        from kronicle_shims.gate.command import classify

        return classify(argv, cwd, {**os.environ, **env}, self.agent.settings.world)

    def _hides_folder(self, command: SimpleCommand) -> bool:
        """Whether it would act somewhere else if what the line leaves open had another value."""
        if not (command.unexpanded or command.cwd_is_guess or command.env):
            return False
        from kronicle_shims.front.shell.commands import EXPANDING

        other = str.maketrans(dict.fromkeys(EXPANDING, _ELSEWHERE))
        argv = [word.translate(other) for word in command.argv] if command.unexpanded else command.argv
        cwd = os.path.join(command.cwd, _ELSEWHERE) if command.cwd_is_guess else command.cwd
        env = {name: value.translate(other) for name, value in command.env.items()}
        target = self._classify(command.argv, command.cwd, command.env).target
        return self._classify(argv, cwd, env).target != target

    def _meets_shim(self, command: SimpleCommand) -> bool:
        event, program = self.agent.event, command.argv[0]
        if command.other_path or "PATH" in map(str.upper, command.env) or os.path.dirname(program):
            return False
        if not any(os.path.isfile(os.path.join(self.agent.shim_dir, program + end)) for end in ("", ".cmd")):
            return False
        # Setup cannot put the shims on these shells' PATH, so they have the host's, as this process does.
        inherits = event.in_powershell or event.host == "copilot"
        return not inherits or os.path.realpath(self.agent.shim_dir) in map(
            os.path.realpath, os.get_exec_path()
        )

    def check(self, command: SimpleCommand) -> None:
        from kronicle_shims.gate.check import Check

        self._is_guess = self._hides_folder(command)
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
            self._conclude(check, check.cut_short(Reason.TIMED_OUT, why), brief=True)
        return check is not None

    def _conclude(self, check: Check, verdict: Verdict, *, brief: bool) -> None:
        from kronicle_shims.gate import refusal

        self.has_shown_changes |= verdict.reason == Reason.PENDING
        if verdict.decision == Outcome.DENY:
            line = refusal.Line(shown_line(self.agent.event), self._is_guess)
            # The first one stands if the diff fails.
            self.refusal = refusal.text(check.request, check.pending, verdict, brief=True, line=line)
            self.refusal = refusal.text(check.request, check.pending, verdict, brief=brief, line=line)
        else:
            self.notices += refusal.text(check.request, check.pending, verdict, brief=brief)
        check.log(verdict, share=not brief)

    def _inherit(self) -> None:
        """For a sub-agent whose start went unreported. What is wrong with the store is for the check to say."""
        try:
            if workspace := self.agent.open(create=False):
                with workspace:
                    self.agent.wake(workspace)
        except KronicleError:
            pass
