"""Sends a made-up stale push through the commands that setup has registered, with a store of its own."""

import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from kronicle_shims.front.hook import PROVING
from kronicle_shims.front.hosts import facts
from kronicle_shims.front.payload import BEFORE_TOOL, START, fields_of
from kronicle_shims.gate.decide import Outcome, Reason
from kronicle_shims.hosts.settings.hooks import TIMEOUT, HostHook, settings_of
from kronicle_shims.hosts.settings.plan import SetupTarget
from kronicle_shims.ledger import decisions
from kronicle_shims.store import creation

_INSTRUCTIONS = ("AGENTS.md", "CLAUDE.md", "GEMINI.md")  # Each host loads one of them.
_REFUSED = "kronicle: did NOT run `git push`"


class Result(StrEnum):
    REFUSED = "refused"
    WARNED = "warned"  # The install is in warn mode.
    FAILED = "failed"
    NOT_TRIED = "not-tried"


@dataclass
class Proof:
    result: Result
    detail: str


def prove(host: str, target: SetupTarget) -> Proof:
    start, before = (_first_hook(host, kind) for kind in (START, BEFORE_TOOL))
    program = target.argv(host, start)[0]
    if not os.path.isabs(program) and not shutil.which(program, path=_path(target)):
        return Proof(Result.NOT_TRIED, f"{program} is not on PATH")
    with tempfile.TemporaryDirectory(prefix="kronicle-", ignore_cleanup_errors=True) as scratch:
        project, store = Path(scratch, "project"), os.path.join(scratch, "store")
        project.mkdir()
        creation.create(store)
        try:
            for hook, text in ((start, "Release from main.\n"), (before, "Release after the audit.\n")):
                for name in _INSTRUCTIONS:
                    (project / name).write_text(text)
                done = _send(host, hook, target, project, store)
        except (OSError, subprocess.TimeoutExpired) as error:
            return Proof(Result.FAILED, getattr(error, "strerror", None) or f"no answer in {TIMEOUT} s")
        logged = [(entry.decision, entry.reason) for entry in decisions.newest_first(store)]
    if _REFUSED in done.stdout and (Outcome.DENY, Reason.PENDING) in logged:
        return Proof(Result.REFUSED, _REFUSED)
    if (Outcome.WARN, Reason.PENDING) in logged:
        return Proof(Result.WARNED, "the install is in warn mode")
    return Proof(Result.FAILED, done.stderr.strip().rpartition("\n")[2] or "the hook let it pass")


def _first_hook(host: str, kind: str) -> HostHook:
    return next(hook for hook in settings_of(host).hooks if _spec(host, hook)["kind"] == kind)


def _spec(host: str, hook: HostHook) -> dict[str, str]:
    events: dict[str, dict[str, str]] = facts(host)["events"]
    return events.get(hook.event) or events[hook.event.lower()]


def _path(target: SetupTarget) -> str:
    """A team's hooks get the kronicle on PATH, as they would from a host. Setup says so if there is none."""
    return os.pathsep.join([*os.get_exec_path(), os.path.dirname(target.kronicle) or os.devnull])


def _send(
    host: str, hook: HostHook, target: SetupTarget, project: Path, store: str
) -> subprocess.CompletedProcess[str]:
    names = {field: keys[0] for field, keys in fields_of(host).items() if keys}
    payload: dict[str, object] = {names["event"]: hook.event, names["session"]: "setup", "cwd": str(project)}
    if _spec(host, hook)["kind"] == BEFORE_TOOL:
        call = {"command": "git push"}
        shell = next(iter(facts(host)["shells"]))
        payload |= call if "tool" in _spec(host, hook) else {names["tool"]: shell, names["input"]: call}
    # Setup may itself be running in an agent's shell, whose session must hear nothing of this.
    env = {name: value for name, value in os.environ.items() if not name.startswith(("KRONICLE_", "GIT_"))}
    env.pop(settings_of(host).script_variable, None)
    env |= {
        PROVING: "1",
        "KRONICLE_DATA_DIR": store,
        "KRONICLE_SHIM_TIMEOUT": str(TIMEOUT),
        "PATH": _path(target),
    }
    return subprocess.run(
        target.argv(host, hook),
        input=json.dumps(payload),
        cwd=project,
        env=env,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=TIMEOUT,
    )
