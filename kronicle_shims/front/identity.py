"""Who is asking, and whose reads it answers for."""

from __future__ import annotations

import os

from kronicle_shims.front import calls
from kronicle_shims.front.hosts import HOSTS, facts, session_in

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence

USER = "user:"


class Caller:
    """
    actor_ids    whose reads are its own; more than one only with `--pending-actor A,B`
    could_be     the actors, or the hosts' live sessions, that it also answers for; "" stands for readers known
                 only by a name
    all_readers  every live reader must have read for itself
    explicit     the identity came from a flag or a hook, so advice has to repeat it
    """

    __slots__ = ("actor_ids", "all_readers", "could_be", "explicit")

    def __init__(
        self, actor_ids: Sequence[str], could_be: Sequence[str] = (), *, explicit: bool = False
    ) -> None:
        self.actor_ids = list(dict.fromkeys(map(calls.valid_actor, actor_ids)))
        self.could_be = tuple(could_be)
        self.explicit = explicit
        self.all_readers = False

    @property
    def actor_id(self) -> str:
        return self.actor_ids[0]

    @property
    def is_anonymous(self) -> bool:
        return self.actor_id.startswith(USER)

    @property
    def is_alone(self) -> bool:
        """It answers for no other actor."""
        return not (self.is_anonymous or self.all_readers or self.could_be or len(self.actor_ids) > 1)


def identify(
    env: Mapping[str, str],
    named: Sequence[str] = (),
    *,
    terminal: bool,
    data_dir: str = "",
    tool: str = "kronicle",
) -> Caller:
    """`named` is from `--actor` or `--pending-actor`. `terminal` says whether stderr is one.

    With `data_dir`, what the hosts' hooks saw corrects a missing or wrong id. `tool` is the program that asks,
    or `calls.MCP` for the MCP server, which must ask again for each request.
    """
    if named:
        return Caller(named, explicit=True)
    actor = calls.actor_in(env)
    heirs = calls.of_actors(data_dir, calls.heir(actor, "")) if actor and data_dir else []
    if actor and not heirs:
        return Caller([actor])
    sessions = {host: f"{host}:{session}" for host in HOSTS if (session := session_in(env, host))}
    hosts = [host for host in HOSTS if any(map(env.get, facts(host)["markers"]))]
    if actor:
        family = [*heirs, *filter(None, [calls.latest(data_dir, actor)])]
        seen = _among(family, env, sessions, hosts, tool) or [actor]
    elif data_dir:
        seen = _seen_by_hooks(lambda prefix: calls.of_actors(data_dir, prefix), env, sessions, hosts, tool)
    else:
        seen = []
    if len(seen) > 1:
        return Caller([USER + _login(env)], seen)
    if seen or sessions:
        return Caller(seen or list(sessions.values())[:1])
    return Caller([USER + _login(env)], hosts or ([] if terminal else [""]))


def host_of(actor: str, env: Mapping[str, str], data_dir: str) -> str:
    """The host in whose session the actor is at work, or ""."""
    call = calls.latest(data_dir, actor)
    named = ((call and call.session) or actor).partition(":")[0]
    return named if named in HOSTS else next(iter(hosts_in(env)), "")


def hosts_in(env: Mapping[str, str]) -> list[str]:
    """Those whose shell this could be."""
    return [host for host in HOSTS if session_in(env, host) or any(map(env.get, facts(host)["markers"]))]


def _among(
    family: list[calls.Call], env: Mapping[str, str], sessions: dict[str, str], marked: list[str], tool: str
) -> list[str]:
    """`_seen_by_hooks`, for the sessions that share one KRONICLE_ACTOR."""
    actors = {call.session: call.actor for call in family}
    for call in family:
        call.actor = call.session

    def heard(prefix: str) -> list[calls.Call]:
        return [call for call in family if call.actor.startswith(prefix)]

    return [actors[session] for session in _seen_by_hooks(heard, env, sessions, marked, tool)]


def _seen_by_hooks(
    heard: Callable[[str], list[calls.Call]],
    env: Mapping[str, str],
    sessions: dict[str, str],
    marked: list[str],
    tool: str,
) -> list[str]:
    """The actors whose tool call this can be part of. `heard` gives the calls of those with some prefix."""

    def is_heard(actor: str) -> bool:
        return any(call.actor == actor for call in heard(actor))

    if tool == calls.MCP:
        found = [call for call in heard("") if call.is_running and tool in call.tools]
        found = _of_nearest_host(found)
        return [max(found, key=lambda call: call.started).actor] if found else []
    for host in sessions:
        if (variable := facts(host).get("sub_agent_variable")) and is_heard(f"{host}:{env.get(variable)}"):
            sessions = {**sessions, host: f"{host}:{env[variable]}"}
    unnamed = [host for host in marked if host not in sessions]
    unnamed += [host for host in sessions if _may_differ(host, env) and not is_heard(sessions[host])]
    found = [call for host in unnamed for call in heard(f"{host}:")]
    for session in sessions.values():
        family = heard(session)
        found += [call for call in family if session in (call.actor, call.actor.partition("/")[0])]
    # One host can be started from another's shell, and then has the variables of both.
    near = _of_nearest_host(found) if unnamed or len(sessions) > 1 else []
    running = [call.actor for call in _running(near or found, tool)]
    # A command left in the background is part of no call.
    return running or [call.actor for call in near or found if call.actor in sessions.values()][:1]


def _of_nearest_host(heard: list[calls.Call]) -> list[calls.Call]:
    """Those of the nearest host among this process's ancestors. Without /proc, only the parent is known."""
    pid = os.getppid()
    while heard and pid > 1:
        if found := [call for call in heard if call.host_pid == pid]:
            return found
        pid = _parent_of(pid)
    return []


def _running(heard: list[calls.Call], tool: str) -> list[calls.Call]:
    """Those that can have started `tool`. A line that names it is likelier than a script that might."""
    found = [call for call in heard if call.is_running]
    return [call for call in found if tool in call.tools] or [
        call for call in found if calls.MCP not in call.tools
    ]


def _parent_of(pid: int) -> int:
    try:
        with open(f"/proc/{pid}/stat", "rb") as file:
            return int(file.read().rpartition(b")")[2].split()[1])
    except (OSError, IndexError, ValueError):
        return 0


def _may_differ(host: str, env: Mapping[str, str]) -> bool:
    """Whether the host might give its shell another id than its hooks, as an older Codex does a sub-agent's."""
    return bool(facts(host).get("shell_id_may_differ")) or not env.get(facts(host)["session_variables"][0])


def _login(env: Mapping[str, str]) -> str:
    for variable in ("SUDO_USER", "LOGNAME", "USER", "USERNAME"):
        if env.get(variable):
            return env[variable]
    import getpass  # Slow to import, and seldom needed.

    try:
        return getpass.getuser()
    except (KeyError, OSError, ImportError):
        return "unknown"
