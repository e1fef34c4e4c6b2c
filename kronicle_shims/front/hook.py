"""A hook's first try. It can only find that there is nothing to do or say, or leave the event to `hosts/hook.py`.

Each module costs a fiftieth of the process, so those that only some events need are imported where they are used.
"""

from __future__ import annotations

import _thread
import os
import time

from kronicle_shims import files, times
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import calls, clearance, hosts, locations, settings
from kronicle_shims.front.payload import (
    AFTER_TOOL,
    BEFORE_TOOL,
    END,
    PERMISSION,
    Envelope,
    envelope_of,
    read_payload,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any, NoReturn

    from kronicle_shims.front.mentions import Mentions, Sieve
    from kronicle_shims.front.request import Request
    from kronicle_shims.front.shell.commands import SimpleCommand

    # Follows a shell line that is about to run, and says whether that was all that it needed.
    Follow = Callable[["Agent"], bool]

# Beside the clearances: an epoch, then the tracked files that are not Markdown, each ended by a NUL.
# Tracking one ends the epoch.
TRACKED = "tracked"
_PRINTERS = ("cat", "head", "sed")  # Those whose words are believed where a host reports no output.
_POWERSHELL_PRINTERS = (*_PRINTERS, "get-content", "gc", "type")
REMEDY = "kronicle read --pending"
PROVING = "KRONICLE_PROVING"  # Set by setup for its made-up session, which must not reach a shared store.
_TICK = 20  # Milliseconds by which a file's time may lag the clock.
_LONGEST = 25.0  # Seconds. Setup has the hosts wait 30.
_LONGEST_TRY = 1.0  # A disk that hangs must not keep the full check from reporting its time-out.


class HookProcess:
    """What the front hands over. It has neither `envelope` nor `fault` if the payload has not come."""

    def __init__(self, host: str, shim_dir: str | None) -> None:
        self.host, self.shim_dir = host, shim_dir
        try:
            self.timeout = settings.timeout_in(os.environ)
        except KronicleError:
            self.timeout = settings.DEFAULT_TIMEOUT
        self.deadline = time.monotonic() + min(self.timeout, _LONGEST)
        self.envelope: Envelope | None = None
        self.fault: Exception | None = None


class Agent:
    """The agent that an event is about, its latest call, and the install and store that its hook answers to."""

    def __init__(self, event: Envelope, shim_dir: str | None) -> None:
        self.event = event
        self.shim_dir = shim_dir or _usual_shim_dir()
        self.settings = settings.load(locations.shim_dir(self.shim_dir)) or settings.Settings()
        locations.adopt_user_folders(self.settings.user_folders)
        self.data_dir = locations.data_dir(None, self.settings.data_dir)
        # The agent's shell inherits KRONICLE_ACTOR, so that comes first here too.
        self.named = calls.actor_in(os.environ)
        session = event.session or hosts.session_in(os.environ, event.host)
        if not (self.named or session):
            raise KronicleError("the payload has no session id. Upgrade the host, or set KRONICLE_ACTOR.")
        self.actor = calls.valid_actor(self._actor_of(session, may_bear=not event.parent))
        self.parent = event.parent and self._actor_of(event.parent, may_bear=True)
        self.call = calls.latest(self.data_dir, self.actor) or calls.Call(self.actor)
        self._saved_call = dict(vars(self.call))
        # From its clearance: what it relies on, and what switches that.
        self.targets: dict[str, list[str]] = {}
        is_first = self.named and session and not self.call.session
        if session:
            self.call.session, self.call.cap = f"{event.host}:{session}", event.cap
            self.call.diverts_read = False
        if is_first and event.kind != END:  # At once, since another session may be starting too.
            self.call.heard = times.now()
            calls.save(self.data_dir, self.call)

    @property
    def runs_remedy(self) -> bool:
        """Its line is what a refusal advises, and nothing more."""
        return self.event.command.strip() in (REMEDY, f"{REMEDY} --actor {self.actor}")

    def request(self, command: SimpleCommand | None = None) -> Request:
        from kronicle_shims.front.request import HOST, Request

        request = Request(command.argv if command else [], HOST, self.settings)
        request.cwd = command.cwd if command else self.event.cwd
        request.env = {**os.environ, **(command.env if command else {}), "KRONICLE_ACTOR": self.actor}
        request.is_local_only = PROVING in os.environ
        request.may_lack_kronicle = self.event.is_team and "shell_resets_path" in self.event.facts
        # Advice names the actor, unless the agent's shell is sure to know it.
        known = self.event.facts.get("shell_knows_session") and not (self.parent or self.named)
        request.actor = "" if known and not self.settings.pending_actors else self.actor
        return request

    def line_may_matter(self) -> bool:
        """Judged by its letters alone, so that most lines need not be parsed."""
        if self.event.kind == BEFORE_TOOL:
            return bool(self.event.mcp_tool) or self.will_print_markdown() or not self._only_looks()
        return self.event.mentions([*self.printers, "kronicle"])

    def will_print_markdown(self) -> bool:
        event = self.event
        return event.kind == BEFORE_TOOL and ".md" in event.command and event.mentions(self.printers)

    def mentions(self, sieve: Sieve) -> Mentions:
        """After a line, some hosts report the folder in which it ended, so the one where it began comes first."""
        from kronicle_shims.front.mentions import Mentions

        cwd = self.event.cwd
        folders = _up_to_repository(cwd)
        top = folders[-1] if os.access(os.path.join(folders[-1], ".git"), os.F_OK) else ""
        return Mentions(self.event.inputs(), [self.call.cwd if self.call.is_running else "", cwd, top], sieve)

    def may_have_changed(self, path: str) -> bool:
        """During the call. This only chooses what to compare."""
        return self.call.is_running and int(clearance.LOOKS["written"](path)) >= self.call.started - _TICK

    def start_call(self, tools: list[str]) -> None:
        if self.event.command or self.event.calls_mcp:
            self.call.tools = [calls.MCP] if self.event.calls_mcp else tools
            self.call.cwd, self.call.started, self.call.line = self.event.cwd, times.now(), ""

    def save_call(self) -> None:
        event, call = self.event, self.call
        if event.kind == AFTER_TOOL and (event.command or event.calls_mcp):
            call.started, call.line = 0, ""
        # Hooks run side by side, and one with nothing to add must not write over another's call.
        if vars(call) != self._saved_call or call.heard < times.now() - times.MINUTE:
            pid = os.environ.get(calls.HOST_PID, "")
            call.heard, call.host_pid = times.now(), int(pid) if pid.isdecimal() else os.getppid()
            calls.save(self.data_dir, call)

    def _only_looks(self) -> bool:
        commands, install = calls.rough_commands(self.event.command), self.settings
        if commands is None:
            return False
        programs = {words[0] for words in commands}
        listed = {phrase.partition(" ")[0] for phrase in (*install.commands, *install.added, *install.world)}
        return programs.issubset(calls.LOOKERS) and programs.isdisjoint(listed)

    def _actor_of(self, session: str, *, may_bear: bool) -> str:
        """The first session to be heard bears KRONICLE_ACTOR until it ends. Each other is an actor of its own."""
        own = f"{self.event.host}:{session}"
        if not (self.named and session):
            return self.named or own
        held, heir = calls.latest(self.data_dir, self.named), calls.heir(self.named, own)
        if held and held.session:
            return self.named if held.session == own else heir
        return self.named if may_bear and not calls.latest(self.data_dir, heir) else heir

    @property
    def printers(self) -> Sequence[str]:
        return _POWERSHELL_PRINTERS if self.event.in_powershell else _PRINTERS


def run(
    host: str,
    shim_dir: str | None,
    follow: Follow,
    in_full: Callable[[HookProcess], None],
    *,
    is_team: bool = False,
) -> NoReturn:
    """Whatever happens, the process exits 0."""
    process = HookProcess(host, shim_dir)
    turn = _thread.allocate_lock()  # Whoever takes it goes on. It is never given back.

    def hand_over() -> NoReturn:
        turn.acquire()
        try:
            in_full(process)
        finally:
            os._exit(0)

    def take_over() -> None:
        while True:
            time.sleep(min(process.timeout / 4, _LONGEST_TRY))
            if process.envelope or time.monotonic() >= process.deadline:
                hand_over()

    _thread.start_new_thread(take_over, ())
    try:
        if event := envelope_of(host, read_payload(0)):
            event.is_team = is_team
        process.envelope = event
    except Exception as error:
        process.fault = error
        hand_over()
    try:
        is_done = event is None or _is_done(Agent(event, shim_dir), host, follow)
    except Exception:  # The ordinary program meets it again, and knows what to say.
        is_done = False
    if not is_done:
        hand_over()
    turn.acquire()
    try:
        if event and event.nothing:
            os.write(1, event.nothing.encode())
    finally:
        os._exit(0)


def _may_touch_documents(agent: Agent, held: dict[str, Any]) -> bool:
    """After a tool. `held` is the clearance. Raises OSError."""
    from kronicle_shims.front.mentions import Sieve, may_hold_any

    event = agent.event
    epoch, *tracked = files.read(os.path.join(agent.data_dir, clearance.FOLDER, TRACKED)).decode().split("\0")
    sieve = Sieve(filter(None, tracked), held["patterns"])
    if epoch != held["epoch"] or any(map(sieve.passes, event.files())) or _may_load_on_the_way(event):
        return True
    if not event.is_shell and (event.patch or os.path.isfile(event.file)):
        return False
    output = event.all_output()
    if event.mentions(["kronicle"]):
        return True
    if event.mentions(agent.printers) and not (output.strip() and event.output()):
        return bool(agent.mentions(sieve).named)  # The host may report no output.
    if not output.strip():
        return False
    found = agent.mentions(sieve)
    if found.to_search or found.may_show_unnamed() or may_hold_any(output, found.named + held["outdated"]):
        return True
    labelled = found.labelled(output)
    return may_hold_any(output, labelled) or any(map(agent.may_have_changed, found.named + labelled))


def _is_done(agent: Agent, called_as: str, follow: Follow) -> bool:
    event = agent.event
    calls.note_fired(agent.data_dir, event.host)
    if event.kind == PERMISSION:
        return not agent.runs_remedy
    return _is_left_to_another(agent, called_as) or _is_quiet(agent, follow)


def _is_quiet(agent: Agent, follow: Follow) -> bool:
    """If so, the call has been noted."""
    event = agent.event
    if event.kind not in (BEFORE_TOOL, AFTER_TOOL) or event.has_other_files() or agent.settings.all_readers:
        return False
    if event.can_inform and os.access(calls.untold_file(agent.data_dir, agent.actor), os.F_OK):
        return False
    held = clearance.holding(agent.data_dir, agent.actor, event.cwd)
    if not (held and held["quiet"]):
        return False
    # A check in the midst of a line must know what it wrote. And the clearance knows nothing of another checkout.
    needs_line = calls.goes_on(event.command) if event.kind == BEFORE_TOOL else event.command
    if needs_line and calls.may_write(event.command, held["names"]):
        return False
    if event.kind == BEFORE_TOOL:
        agent.targets = held["targets"]
        agent.start_call([])
        agent.call.behind = held["behind"]
        if agent.line_may_matter() and not (_is_plainly_local(agent) or follow(agent)):
            return False
    elif _may_touch_documents(agent, held):
        return False
    if held["pass"]:  # Nothing is pending, so a change that comes back is news again.
        agent.call.told = []
    agent.save_call()
    return True


def _is_plainly_local(agent: Agent) -> bool:
    event, install = agent.event, agent.settings
    if event.mcp_tool:
        from kronicle_shims.front.rules import mcp, table

        return mcp.judge(event.mcp_tool, event.cwd, install.world, install.local)[0] == table.LOCAL
    if event.in_powershell or agent.will_print_markdown():
        return False
    from kronicle_shims.front import everyday

    phrases = [*install.world, *agent.targets["switches"]]
    return everyday.is_local(event.command, event.cwd, phrases, [*install.commands, *install.added])


def _is_left_to_another(agent: Agent, called_as: str) -> bool:
    event = agent.event
    root = os.environ.get(f"{called_as.upper()}_PROJECT_DIR") or _up_to_repository(files.real(event.cwd))[-1]
    if not (event.is_team or event.host != called_as or hosts.has_teams_hooks(called_as, root)):
        return False
    from kronicle_shims.front import doubled_hooks

    return doubled_hooks.is_left_to_another(event, called_as, root, agent.data_dir)


def _may_load_on_the_way(event: Envelope) -> bool:
    """Whether instruction files lie between the project's top and the file. The top's plain ones came at launch."""
    patterns = event.facts.get("loads_on_the_way")
    if not (patterns and event.file):
        return False
    folders = _up_to_repository(os.path.dirname(files.real(event.file)))
    top = _up_to_repository(files.real(event.cwd))[-1]
    return any(
        os.access(os.path.join(folder, pattern.partition("*")[0]), os.F_OK)
        for folder in folders
        for pattern in patterns
        if folder != top or "*" in pattern
    )


def _up_to_repository(folder: str) -> list[str]:
    parent = os.path.dirname(folder)
    is_top = parent == folder or os.access(os.path.join(folder, ".git"), os.F_OK)
    return [folder] if is_top else [folder, *_up_to_repository(parent)]


def _usual_shim_dir() -> str:
    locations.adopt_usual_install()
    try:
        return locations.shim_dir()
    except KronicleError:  # A broken config must not lose a read. The install's settings name the store.
        return locations.shim_dir(locations.shims_apart(locations.data_folders()[0]))
