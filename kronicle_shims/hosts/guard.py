"""The before-tool layer: the gate's own check, for an MCP call or each command in a line that is not local."""

import os

from kronicle_shims.errors import KronicleError
from kronicle_shims.front.hook import Agent
from kronicle_shims.front.payload import Envelope
from kronicle_shims.front.shell.commands import SimpleCommand, assignments, simple_commands
from kronicle_shims.front.shell.line import hides_folder
from kronicle_shims.gate import refusal
from kronicle_shims.gate.check import Check
from kronicle_shims.gate.decide import Outcome, Reason, Verdict
from kronicle_shims.git import aliases
from kronicle_shims.hosts.record import sessions
from kronicle_shims.ledger.readers import unrecorded
from kronicle_shims.secrets.masking import mask, mask_argv, redact, shown_command


class Guard:
    def __init__(self, agent: Agent, timeout: float) -> None:
        self.agent, self.timeout = agent, timeout
        self.refusal = ""
        self.notices = ""  # What checks that let the line pass had to say.
        self.has_shown_changes = False
        self._is_guess = False
        self._running: Check | None = None

    def check(self, command: SimpleCommand) -> None:
        self._is_guess = hides_folder(self.agent.settings, command, aliases.look_up)
        self._running = check = Check(self.agent.request(command), self.timeout)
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
        self.has_shown_changes |= verdict.reason == Reason.PENDING
        if verdict.decision == Outcome.DENY:
            event = self.agent.event
            line = None if event.mcp_tool else refusal.Line(shown_line(event), self._is_guess)
            # The first one stands if the diff fails.
            self.refusal = refusal.text(check.request, check.pending, verdict, brief=True, line=line)
            self.refusal = refusal.text(check.request, check.pending, verdict, brief=brief, line=line)
        else:
            self.notices += refusal.text(check.request, check.pending, verdict, brief=brief)
        check.log(verdict, share=not brief)

    def _inherit(self) -> None:
        """For a sub-agent whose start went unreported. What is wrong with the store is for the check to say."""
        try:
            if workspace := sessions.open_store(self.agent, create=False):
                with workspace:
                    unrecorded.take_in(workspace)  # Its parent's reads may be among them.
                    sessions.keep_awake(workspace, self.agent)
        except KronicleError:
            pass


def shown_line(event: Envelope, key: bytes = b"") -> str:
    """With its secrets masked. Some are known only by the flag before them, so each command is masked too.

    With the `key`, a secret in a here-document gets the very marker that it has in a stored document.
    """
    line = whole = redact(event.command.strip(), key) if key else event.command.strip()
    commands = simple_commands(line, event.cwd, in_powershell=event.in_powershell)
    lists = [assignments(line, in_powershell=event.in_powershell)]
    for command in commands:
        lists += [command.argv, [f"{name}={value}" for name, value in command.env.items()]]
    hidden = {
        word: masked
        for words in lists
        for word, masked in zip(words, mask_argv(words), strict=True)
        if word != masked
    }
    for word in sorted(hidden, key=len, reverse=True):
        kept = len(os.path.commonprefix([word, hidden[word]]))  # noqa: RUF071 (These are not paths.)
        if word[kept:] not in whole:  # Quotes or escapes break it up.
            return " ... ".join(shown_command(command.argv) for command in commands)
        line = line.replace(word[kept:], hidden[word][kept:])
    return mask(line)
