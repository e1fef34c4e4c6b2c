"""What a hook does about an event. Most events only look for news, so the rest is imported when it is needed."""

from __future__ import annotations

import os

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate import calls
from kronicle_shims.gate.rules.table import tool_name
from kronicle_shims.hosts import events, notice, shellline
from kronicle_shims.hosts.agent import Agent
from kronicle_shims.hosts.guard import Guard

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.gate.rules.shellwords import SimpleCommand
    from kronicle_shims.hosts.events import Event


class Answer:
    """`refusal` stops the tool call. `context` is for the model. `fault` is what went wrong, for the log."""

    def __init__(self, refusal: str, context: str, fault: Exception | None) -> None:
        self.refusal, self.context, self.fault = refusal, context, fault


class Responder:
    def __init__(self, event: Event, shim_dir: str | None) -> None:
        self.event = event
        self.agent = Agent(event, shim_dir)
        self.guard = Guard(self.agent)
        self.call = calls.latest(self.agent.data_dir, self.agent.actor) or calls.Call(self.agent.actor)
        self.context = ""

    def respond(self) -> Answer:
        """Never raises. A refusal that was decided before a fault stands."""
        was, fault = dict(vars(self.call)), None
        try:
            commands = shellline.commands_of(self.event, self.call, self.guard.tools)
            if self.event.kind == events.BEFORE_TOOL:
                self._before_tool(commands)
            elif self.event.kind == events.START:
                _put_on_claudes_path(self.agent.shim_dir)
            self._use_store(commands)
        except Exception as error:
            fault = error
        if self.event.kind != events.END:
            self._remember_call(was)
        return self._answer(fault)

    def out_of_time(self) -> Answer:
        """Called from another thread, while `respond` is stuck."""
        late = f"no answer in {self.agent.timeout:g} s (KRONICLE_SHIM_TIMEOUT). See `kronicle doctor`."
        return self._answer(None if self.guard.cut_short(late) else KronicleError(late))

    def _answer(self, fault: Exception | None) -> Answer:
        return Answer(self.guard.refusal, self.guard.notices + self.context, fault)

    def _before_tool(self, commands: list[SimpleCommand]) -> None:
        checked = list(filter(self.guard.is_about, commands))
        for command in checked:
            self.guard.check(command)
            if self.guard.refusal:
                return
        if self.event.command or self.event.calls_mcp:
            own = [command for command in commands if tool_name(command.argv[0]) == "kronicle"]
            tools = [tool_name(command.argv[0]) for command in checked + own]
            self.call.tools = [calls.MCP] if self.event.calls_mcp else tools
            self.call.cwd, self.call.started = self.event.cwd, times.now()

    def _use_store(self, commands: list[SimpleCommand]) -> None:
        event, guard = self.event, self.guard
        finished = commands if event.kind == events.AFTER_TOOL else []
        reports = finished or event.shown or event.patterns or event.edited or event.deleted or event.loaded
        records = bool(reports) or event.kind == events.START
        workspace = self.agent.open(create=records)
        if workspace is None:
            return
        with workspace:
            if event.kind != events.END:
                self.agent.wake(workspace)
            if records or event.kind == events.END:
                from kronicle_shims.hosts import intake

                self.context += intake.take(workspace, self.agent, finished)
            elif shellline.will_print_markdown(event) and not guard.refusal:
                from kronicle_shims.hosts import intake

                intake.prepare(workspace, self.agent, commands)
            if guard.has_shown_changes:
                notice.news(workspace, self.agent.request(), self.call)  # Only to note them as told.
            elif event.can_inform and not guard.refusal:
                self.context += notice.news(workspace, self.agent.request(), self.call)

    def _remember_call(self, was: dict[str, object]) -> None:
        event, call = self.event, self.call
        if event.kind == events.AFTER_TOOL and (event.command or event.calls_mcp):
            call.started = 0
        # Hooks run side by side, and one with nothing to add must not write over another's call.
        if vars(call) != was or call.heard < times.now() - times.MINUTE:
            pid = os.environ.get(calls.HOST_PID, "")
            call.heard, call.host_pid = times.now(), int(pid) if pid.isdecimal() else os.getppid()
            calls.save(self.agent.data_dir, call)


def _put_on_claudes_path(shim_dir: str) -> None:
    """Claude runs this file before each command."""
    script = os.environ.get("CLAUDE_ENV_FILE")
    if script and os.path.isdir(shim_dir):
        from kronicle_shims.shims.env import SHELLS

        with open(script, "ab") as file:
            file.write(os.fsencode(f"\n{SHELLS['sh'](shim_dir)}\n"))
