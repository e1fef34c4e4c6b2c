"""What a hook does about an event. Most events only look for news, so the rest is imported when it is needed."""

from __future__ import annotations

import os

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import calls
from kronicle_shims.front.rules.table import tool_name
from kronicle_shims.hosts import events, notice, shellline
from kronicle_shims.hosts.agent import Agent
from kronicle_shims.hosts.guard import Guard
from kronicle_shims.ledger import untold
from kronicle_shims.ledger.unrecorded import take_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from kronicle_shims.front.shell.commands import SimpleCommand
    from kronicle_shims.hosts.events import Event
    from kronicle_shims.store.workspace import Workspace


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
        self.unguarded = ""  # Unlike the rest of the context, this is kept until it can be said.
        self.fault: Exception | None = None
        self.commands: list[SimpleCommand] = []
        self.is_recording = False  # The event reports reads, and they are not safe yet.

    def respond(self) -> Answer:
        """Never raises. A step that fails costs no other step, and a refusal that it had decided stands."""
        event, was = self.event, dict(vars(self.call))
        self._attempt(self._parse_line)
        if event.kind == events.BEFORE_TOOL:
            self._attempt(lambda: self._before_tool(self.commands))
        self._attempt(self._use_store)
        if event.kind == events.START:
            self._attempt(lambda: _put_on_claudes_path(self.agent.shim_dir))
        if event.kind == events.START and not event.parent:
            self._attempt(self._tell_of_outdated_hooks)
        if event.kind != events.END:
            self._attempt(lambda: self._remember_call(was))
        return self._answer(self.fault)

    def out_of_time(self) -> Answer:
        """Called from another thread, while `respond` is stuck."""
        late = f"no answer in {self.agent.timeout:g} s (KRONICLE_SHIM_TIMEOUT). See `kronicle doctor`."
        return self._answer(None if self.guard.cut_short(late) else KronicleError(late))

    def _attempt(self, step: Callable[[], object]) -> None:
        try:
            step()
        except Exception as error:
            self.fault = self.fault or error

    def _answer(self, fault: Exception | None) -> Answer:
        if self.is_recording:
            self._attempt(lambda: self._name_lost_reads(fault))
        data_dir, actor, unguarded = self.agent.data_dir, self.agent.actor, self.unguarded
        if self.event.can_inform and not self.guard.refusal:
            unguarded = untold.postponed(data_dir, actor) + unguarded
        elif unguarded and not untold.postpone(data_dir, actor, unguarded):
            fault = KronicleError(unguarded.removeprefix("kronicle: "))
        return Answer(self.guard.refusal, unguarded + self.guard.notices + self.context, fault)

    def _name_lost_reads(self, fault: Exception | None) -> None:
        from kronicle_shims.hosts import intake

        paths = intake.at_stake(self.event, self.commands)
        self.unguarded += untold.unguarded(dict.fromkeys(paths, f"could not be recorded ({fault})"))

    def _parse_line(self) -> None:
        self.commands = shellline.commands_of(self.event, self.call, self.guard.tools)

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

    def _use_store(self) -> None:
        event = self.event
        finished = self.commands if event.kind == events.AFTER_TOOL else []
        reports = finished or event.shown or event.patterns or event.edited or event.deleted or event.loaded
        self.is_recording = bool(reports) or event.kind == events.START
        workspace = self.agent.open(create=self.is_recording)
        if workspace is None:
            return
        with workspace:
            if event.kind == events.END:
                if not (event.parent and self.agent.named):  # That shares its parent's name, and so its life.
                    from kronicle_shims.ledger import sessions

                    sessions.end(workspace, self.agent.actor)
                return
            is_written = True
            if self.is_recording:
                from kronicle_shims.hosts import intake

                self.unguarded, is_written = intake.take(workspace, self.agent, finished)
                self.is_recording = False
            if is_written:  # Or these would only wait for the same lock.
                self._attempt(lambda: self._keep_up(workspace))
                self._attempt(lambda: self._follow_line(workspace, finished))
            self._tell_news(workspace)

    def _keep_up(self, workspace: Workspace) -> None:
        if not take_in(workspace):
            self.agent.wake(workspace)

    def _follow_line(self, workspace: Workspace, finished: list[SimpleCommand]) -> None:
        if finished or (shellline.will_print_markdown(self.event) and not self.guard.refusal):
            from kronicle_shims.hosts import intake

            if finished:
                self.context += intake.replay(self.agent, finished)
            else:
                intake.prepare(workspace, self.agent, self.commands)

    def _tell_news(self, workspace: Workspace) -> None:
        if self.guard.has_shown_changes:
            notice.news(workspace, self.agent.request(), self.call)  # Only to note them as told.
        elif self.event.can_inform and not self.guard.refusal:
            self.context += notice.news(workspace, self.agent.request(), self.call)

    def _tell_of_outdated_hooks(self) -> None:
        from kronicle_shims.hosts.setup.outdated import start_notice

        self.context += start_notice(self.event.host, self.event.cwd)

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
