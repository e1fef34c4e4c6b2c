"""What a hook does about an event that the front could not answer."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from kronicle_shims.errors import KronicleError
from kronicle_shims.front.hook import Agent
from kronicle_shims.front.payload import AFTER_TOOL, BEFORE_TOOL, END, PERMISSION
from kronicle_shims.front.shell import line
from kronicle_shims.front.shell.commands import SimpleCommand
from kronicle_shims.gate import clearance, context
from kronicle_shims.git import aliases
from kronicle_shims.hosts import notice, registry, targets
from kronicle_shims.hosts.guard import Guard
from kronicle_shims.hosts.record import documents, own_changes, sandboxed, sessions, tool_calls
from kronicle_shims.hosts.record.recorder import Recorder
from kronicle_shims.ledger.readers import unguarded_notice, unrecorded
from kronicle_shims.store.workspace import Workspace


class Answer(NamedTuple):
    refusal: str = ""  # Stops the tool call.
    context: str = ""  # For the model.
    fault: Exception | None = None  # For the log.
    fields: Mapping[str, object] = {}  # For the host itself.


class Responder:
    def __init__(self, agent: Agent, timeout: float) -> None:
        self.agent, self.event = agent, agent.event
        self.activity = registry.payloads(agent.event.host).activity(agent.event)
        self.guard = Guard(agent, timeout)
        self.patience = min(timeout / 4, 2.0)  # For the lock. There must be time left to set the reads aside.
        self.context = ""
        self.fields: dict[str, object] = {}
        self.unguarded = ""  # Unlike the rest of the context, this is kept until it can be said.
        self.fault: Exception | None = None
        self.commands: list[SimpleCommand] = []
        self.is_recording = False  # The event reports reads, and they are not safe yet.

    def respond(self) -> Answer:
        """Never raises. A step that fails costs no other step, and a refusal that it had decided stands."""
        for step in self.steps():
            self._attempt(step)
        return self._answer(self.fault)

    def out_of_time(self, late: KronicleError) -> Answer:
        """Called from another thread, while `respond` is stuck."""
        return self._answer(None if self.guard.cut_short(str(late)) else late)

    def steps(self) -> list[Callable[[], None]]:
        if self.event.kind == PERMISSION:
            return [self._allow_remedy]
        if self.event.kind == END:
            return [self._end]
        if self.event.kind == BEFORE_TOOL:
            return [
                self._close_last_call,
                self._parse_line,
                self._check_line,
                self._use_store,
                self.agent.save_call,
            ]
        return [self._parse_line, self._use_store, self.agent.save_call]

    def has_reads(self) -> bool:
        return bool(self._finished or self.activity.output) or self.activity.names_files

    def gather(self, recorder: Recorder) -> None:
        tool_calls.gather(recorder, self.agent, self.activity, self._finished)

    def at_stake(self) -> list[str]:
        """What `gather` might have found, as far as that can be told without a store."""
        return tool_calls.at_stake(self.agent, self.activity)

    @property
    def _finished(self) -> list[SimpleCommand]:
        return self.commands if self.event.kind == AFTER_TOOL else []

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
            unguarded = unguarded_notice.postponed(data_dir, actor) + unguarded
        elif unguarded and not unguarded_notice.postpone(data_dir, actor, unguarded):
            fault = KronicleError(unguarded.removeprefix("kronicle: "))
        return Answer(self.guard.refusal, unguarded + self.guard.notices + self.context, fault, self.fields)

    def _name_lost_reads(self, fault: Exception | None) -> None:
        self.unguarded += unguarded_notice.unguarded(
            dict.fromkeys(self.at_stake(), f"could not be recorded ({fault})")
        )

    def _allow_remedy(self) -> None:
        if self.agent.runs_remedy:
            self.fields |= self.event.facts["approval"]

    def _end(self) -> None:
        if workspace := sessions.open_store(self.agent, create=False):
            with workspace:
                sessions.end(workspace, self.agent)

    def _close_last_call(self) -> None:
        if self.agent.call.line and (workspace := sessions.open_store(self.agent, create=False)):
            with workspace:
                own_changes.before_call(workspace, self.agent, self.patience)

    def _parse_line(self) -> None:
        if self.agent.line_may_matter():
            self.commands = line.commands_of(self.agent)

    def _check_line(self) -> None:
        self._attempt(lambda: targets.forget_last_call(self.agent))
        checked = line.to_check(self.agent, self.commands, aliases.look_up)
        for command in checked:
            self.guard.check(command)
            if self.guard.refusal:
                return
        line.start_call(self.agent, self.commands, checked)
        own_changes.note_line(self.agent)

    def _use_store(self) -> None:
        self.is_recording = self.has_reads()
        workspace = sessions.open_store(self.agent, create=self.is_recording)
        if workspace is None:
            return
        with workspace:
            # Asked first, since recording would hide a change.
            may_have_changed = own_changes.may_have_changed(self.agent, self.activity)
            if not self.is_recording or self._record(
                workspace
            ):  # Or these would only wait for the same lock.
                self._attempt(lambda: self._keep_up(workspace))
                self._attempt(lambda: self._follow_line(workspace))
                self._attempt(lambda: self._follow_targets(workspace))
                if may_have_changed:
                    self._attempt(
                        lambda: own_changes.after_call(workspace, self.agent, self.activity, self.patience)
                    )
            self._tell_news(workspace)
            documents.list_for_front(workspace)

    def _record(self, workspace: Workspace) -> bool:
        """False if the store could not be written."""
        recorder = Recorder(workspace, self.agent.actor, self.agent.parent)
        self.gather(recorder)
        recorder.entries = own_changes.pass_to_elders(workspace, self.agent, recorder.entries)
        is_written = recorder.save(self.patience)
        self.unguarded, self.is_recording = unguarded_notice.unguarded(recorder.unguarded), False
        return is_written

    def _keep_up(self, workspace: Workspace) -> None:
        if not unrecorded.take_in(workspace):
            sessions.keep_awake(workspace, self.agent)

    def _follow_line(self, workspace: Workspace) -> None:
        if self._finished:
            told = {sandboxed.follow(self.agent, command, self.activity.output) for command in self._finished}
            self.context += "".join(told)
        elif self.agent.will_print_markdown() and not self.guard.refusal:
            recorder = Recorder(workspace, self.agent.actor, self.agent.parent)
            tool_calls.gather_before_printing(recorder, self.agent)
            recorder.save(self.patience)

    def _follow_targets(self, workspace: Workspace) -> None:
        if self.event.kind == BEFORE_TOOL and self.commands:
            will_run = not self.guard.refusal
            self.unguarded += targets.before_call(
                workspace, self.agent, self.commands, self.patience, will_run=will_run
            )
        elif self.event.kind == AFTER_TOOL and self.event.command:
            targets.after_call(workspace, self.agent, self.patience)

    def _tell_news(self, workspace: Workspace) -> None:
        """Each way but a refusal leaves a clearance for the next hook."""
        request, call = self.agent.request(), self.agent.call
        is_before_call = self.event.kind == BEFORE_TOOL
        if self.guard.has_shown_changes:
            notice.news(workspace, request, call, is_before_call=is_before_call)  # Only to note them as told.
        elif self.guard.refusal:
            return
        elif self.event.can_inform:
            self.context += notice.news(workspace, request, call, is_before_call=is_before_call)
        elif is_before_call:
            with clearance.looking(workspace, context.question(request, request.caller())) as pending:
                call.behind = clearance.behind(pending)
        else:
            clearance.renew(workspace, context.question(request, request.caller()))
