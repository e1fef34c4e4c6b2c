"""What a hook does about an event. Most events only look for news, so the rest is imported when it is needed."""

from __future__ import annotations

import os

from kronicle_shims import locations, times
from kronicle_shims.errors import KronicleError, StoreMissing
from kronicle_shims.gate import calls, identity, settings
from kronicle_shims.gate.request import DEFAULT_TIMEOUT, HOST, Request
from kronicle_shims.hosts import events, notice
from kronicle_shims.ledger import actors
from kronicle_shims.ledger.sqlite import COMMITS
from kronicle_shims.ledger.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from kronicle_shims.gate.pulse import Check, Verdict
    from kronicle_shims.gate.rules.shellwords import SimpleCommand
    from kronicle_shims.hosts.events import Event

_AWAKE_FOR = 10 * times.MINUTE


class Answer:
    """`refusal` stops the tool call. `context` is for the model. `fault` is what went wrong, for the log."""

    def __init__(self) -> None:
        self.refusal = ""
        self.context = ""
        self.fault: BaseException | None = None


class Responder:
    def __init__(self, event: Event, shim_dir: str | None) -> None:
        self.event = event
        self.shim_dir = shim_dir or locations.shim_dir()
        self.settings = settings.load(self.shim_dir) or settings.Settings()
        locations.adopt_user_folders(self.settings.user_folders)
        self.data_dir = locations.data_dir(remembered=self.settings.data_dir)
        self.named = identity.actor_in(
            os.environ
        )  # The agent's shell inherits it, so it comes first here too.
        if not (self.named or event.session) or not os.path.isabs(event.cwd):
            raise KronicleError("the payload has no session id, or no folder. Check the host's version.")
        self.actor = identity.valid_actor(self.named or f"{event.host}:{event.session}")
        self.answer = Answer()
        self.check: Check | None = None
        self.has_shown_changes = False

    @property
    def timeout(self) -> float:
        try:
            return self.request().timeout()
        except KronicleError:
            return DEFAULT_TIMEOUT

    def respond(self) -> Answer:
        try:
            self._respond()
        except Exception as error:  # A refusal that was decided before it stands.
            self.answer.fault = error
        return self.answer

    def out_of_time(self) -> Answer:
        """Called from another thread, while `respond` is stuck."""
        late = f"no answer in {self.timeout:g} s (KRONICLE_SHIM_TIMEOUT). See `kronicle doctor`."
        if check := self.check:
            from kronicle_shims.gate.pulse import TIMED_OUT

            self._conclude(check, check.cut_short(TIMED_OUT, late), brief=True)
        else:
            self.answer.fault = KronicleError(late)
        return self.answer

    def request(self, argv: Sequence[str] = (), command: SimpleCommand | None = None) -> Request:
        request = Request(argv, HOST, self.settings)
        request.cwd = command.cwd if command else self.event.cwd
        request.env = {**os.environ, **(command.env if command else {}), "KRONICLE_ACTOR": self.actor}
        # Advice names the actor, unless the agent's shell is sure to know it.
        known = self.event.host in ("claude", "codex") and not (self.event.parent or self.named)
        request.actor = "" if known and not self.settings.pending_actors else self.actor
        return request

    def _respond(self) -> None:
        event = self.event
        call = calls.latest(self.data_dir, self.actor) or calls.Call(self.actor)
        was = dict(vars(call))
        commands = self._commands(call)
        if event.kind == events.BEFORE_TOOL:
            self._before_tool(call, commands)
        elif event.kind == events.START:
            self._put_shims_on_path()
        try:
            self._use_store(call, commands)
        finally:
            if event.kind == events.AFTER_TOOL and (event.command or event.calls_mcp):
                call.started = 0
            # Hooks run side by side, and one with nothing to add must not write over another's call.
            if event.kind != events.END and (vars(call) != was or call.heard < times.now() - times.MINUTE):
                call.heard = times.now()
                pid = os.environ.get(calls.HOST_PID, "")
                call.host_pid = int(pid) if pid.isdecimal() else os.getppid()
                calls.save(self.data_dir, call)

    def _commands(self, call: calls.Call) -> list[SimpleCommand]:
        """The shell line's commands, if any of them can matter."""
        event = self.event
        words = self._checked_tools() if event.kind == events.BEFORE_TOOL else ("cat", "head", "sed")
        if not event.command or not any(word in event.command for word in (*words, "kronicle")):
            return []
        from kronicle_shims.gate.rules.shellwords import simple_commands

        # After the tool, Claude reports the folder that the line left its shell in.
        moved = event.host == "claude" and event.kind == events.AFTER_TOOL and "cd" in event.command
        return simple_commands(event.command, call.cwd if moved and call.is_running else event.cwd)

    def _checked_tools(self) -> list[str]:
        from kronicle_shims.gate.rules.table import DEFAULT_TOOLS

        return [
            *(self.settings.commands or DEFAULT_TOOLS),
            *(w.partition(" ")[0] for w in self.settings.world),
        ]

    def _before_tool(self, call: calls.Call, commands: list[SimpleCommand]) -> None:
        tools = [calls.MCP] if self.event.calls_mcp else []
        for command in commands:
            tool = os.path.basename(command.argv[0]).removesuffix(".exe")
            if tool == "kronicle" or (tool in self._checked_tools() and self._is_world_changing(command)):
                tools.append(tool)
                if tool != "kronicle" and not self.answer.refusal:
                    self._decide(command)
        if (self.event.command or tools) and not self.answer.refusal:
            call.tools, call.cwd, call.started = tools, self.event.cwd, times.now()

    def _is_world_changing(self, command: SimpleCommand) -> bool:
        """Where a `$` hides the verb or the folder, only the shim can tell."""
        from kronicle_shims.gate.rules.classify import classify

        kind = classify(command.argv, command.cwd, {**os.environ, **command.env}, self.settings.world)
        hidden = command.unexpanded and any("$" in word for word in (kind.target, *command.argv[1:2]))
        return kind.world and not hidden

    def _decide(self, command: SimpleCommand) -> None:
        from kronicle_shims.gate.pulse import Check

        if self.event.parent:
            self._wake_sub_agent()
        check = self.check = Check(self.request(command.argv, command), self.timeout)
        self._conclude(check, check.run(), brief=False)
        self.check = None
        check.close()

    def _conclude(self, check: Check, verdict: Verdict, *, brief: bool) -> None:
        from kronicle_shims.gate import pulse, refusal

        self.has_shown_changes |= verdict.reason == pulse.PENDING
        if verdict.decision == pulse.DENY:
            self.answer.refusal = refusal.text(check, verdict, brief=True)  # Stands if the diff fails.
            self.answer.refusal = refusal.text(check, verdict, brief=brief)
        else:
            self.answer.context += refusal.text(check, verdict, brief=brief)
        check.log(verdict, share=not brief)

    def _wake_sub_agent(self) -> None:
        """In case its start was not reported. What is wrong with the store is for the check to say."""
        try:
            with Workspace(self.data_dir) as workspace:
                self._wake(workspace)
        except KronicleError:
            pass

    def _use_store(self, call: calls.Call, commands: list[SimpleCommand]) -> None:
        event = self.event
        reports = event.shown or event.edited or event.deleted or event.loaded
        records = bool(reports or (commands and event.kind == events.AFTER_TOOL))
        workspace = self._open(create=records or event.kind == events.START)
        if workspace is None:
            return
        with workspace:
            if event.kind != events.END:
                self._wake(workspace)
            if records or event.kind in (events.START, events.END):
                from kronicle_shims.hosts import intake

                self.answer.context += intake.take(workspace, self.request(), event, commands)
            if self.has_shown_changes if self.answer.refusal else event.can_inform:
                news = notice.news(workspace, self.request(), call)
                self.answer.context += "" if self.has_shown_changes else news

    def _open(self, *, create: bool) -> Workspace | None:
        """Makes a first store, but never one in place of a store that is gone."""
        try:
            return Workspace(self.data_dir)
        except StoreMissing:
            if self.data_dir == self.settings.data_dir or os.path.exists(
                os.path.join(self.data_dir, COMMITS)
            ):
                raise
        if not create:
            return None
        from kronicle_shims.ledger import creation

        creation.create(self.data_dir)
        return Workspace(self.data_dir)

    def _wake(self, workspace: Workspace) -> None:
        actor = actors.get(workspace.local, self.actor)
        if actor.ended or actor.active_at < times.now() - _AWAKE_FOR:
            from kronicle_shims.hosts import sessions

            parent = f"{self.event.host}:{self.event.parent}" if self.event.parent and not self.named else ""
            sessions.wake(workspace, self.actor, parent)

    def _put_shims_on_path(self) -> None:
        """Claude runs this file before each command."""
        script = os.environ.get("CLAUDE_ENV_FILE")
        if script and os.path.isdir(self.shim_dir):
            from kronicle_shims.shims.env import SHELLS

            with open(script, "ab") as file:
                file.write(os.fsencode(f"\n{SHELLS['sh'](self.shim_dir)}\n"))
