"""Using an approval: once, though one command may be checked by several layers on its way.

A host's hook or `kronicle pulse` only claims it, since the command has not started; a shim or the pre-push hook
may then take the claim over. Their use names the process, so that git's own pre-push hook is let through too.
"""

import os
import sys
from collections.abc import Sequence

from kronicle_shims import times
from kronicle_shims.front.request import HOST, PRE_PUSH, PULSE, SHIM
from kronicle_shims.front.rules import mcp
from kronicle_shims.front.rules.table import tool_name
from kronicle_shims.gate import freezes
from kronicle_shims.gate.scope import Scope
from kronicle_shims.git import parent_processes
from kronicle_shims.hashing import seal
from kronicle_shims.ledger import chain
from kronicle_shims.ledger.events import Event, EventType
from kronicle_shims.secrets.masking import mask_argv
from kronicle_shims.store.base import Store

GRANTED, USED = EventType.GATE_APPROVED, EventType.GATE_APPROVAL_USED
_USE_LASTS = 15 * times.MINUTE  # A host may ask its user before it starts the command.


class Attempt:
    """`parent` is the process that started the check: the shim that becomes the tool, or the hook."""

    def __init__(self, actor_id: str, argv: list[str], scope: Scope, layer: str, parent: int) -> None:
        self.actor_id, self.scope, self.layer = actor_id, scope, layer
        # The pre-push hook is not told git's arguments.
        self.gits = parent_processes.gits_above(parent) if layer == PRE_PUSH else {}
        self.processes = self.gits or {parent: argv}

    def process_for(self, event: Event) -> int | None:
        """The process whose command the event is about."""
        if event.payload["actor"] != self.actor_id or not self.scope.covers(freezes.project_of(event)):
            return None
        return next(
            (pid for pid, argv in self.processes.items() if recorded(argv) == event.payload["argv"]), None
        )


def recorded(argv: Sequence[str]) -> list[str]:
    """The form in which commands are chained and compared."""
    if argv and mcp.is_call(argv[0]):
        return [mcp.plain(argv[0])]
    words = mask_argv([tool_name(argv[0]), *argv[1:]]) if argv else []
    return [word.encode(errors="backslashreplace").decode() for word in words]


def would_pass(store: Store, attempt: Attempt) -> bool:
    in_force = _in_force(freezes.standing(store))
    return any(_is_open_to(event, attempt) or _is_own_use(event, attempt) for event in in_force)


def use(store: Store, attempt: Attempt) -> str | None:
    """Who approved, or None if there is no approval. Raises if the use cannot be recorded."""
    if not would_pass(store, attempt):
        return None
    with store.writing(wait=5):
        standing = freezes.standing(store)
        in_force = _in_force(standing)
        own = next((event for event in in_force if _is_own_use(event, attempt)), None)
        # A claim is taken over before another approval is spent.
        claims_first = sorted(in_force, key=lambda event: event.event_type != USED)
        event = own or next((event for event in claims_first if _is_open_to(event, attempt)), None)
        if event is None:
            return None
        approver = event.payload.get("approved_by", event.actor_id)
        if not own:
            expired = [other.seq for other in standing if other.event_type == USED and other not in in_force]
            payload = {name: event.payload[name] for name in ("actor", "argv", "project")}
            payload.update(approved_by=approver, layer=attempt.layer, pid=attempt.process_for(event))
            payload["machine"] = _machine()
            chain.append(store, attempt.actor_id, [(USED, {**payload, "ends": [event.seq, *expired]})])
        return str(approver)


def _in_force(standing: list[Event]) -> list[Event]:
    oldest = times.iso(times.now() - _USE_LASTS)
    return [
        e for e in standing if e.event_type == GRANTED or (e.event_type == USED and e.occurred_at > oldest)
    ]


def _machine() -> str:
    """A fleet's containers have the same few process ids."""
    return seal((os.environ.get("COMPUTERNAME") if sys.platform == "win32" else os.uname().nodename,))


def _is_open_to(event: Event, attempt: Attempt) -> bool:
    is_claim = event.event_type == USED and event.payload["layer"] in (HOST, PULSE)
    is_open = event.event_type == GRANTED or (is_claim and attempt.layer in (SHIM, PRE_PUSH))
    return is_open and attempt.process_for(event) is not None


def _is_own_use(event: Event, attempt: Attempt) -> bool:
    """Whether it was used by the very git that now runs this hook."""
    payload = event.payload
    if attempt.layer != PRE_PUSH or event.event_type != USED or payload["layer"] not in (SHIM, PRE_PUSH):
        return False
    if payload["machine"] != _machine():
        return False
    if os.name == "nt":  # There the shim does not become git, and its process cannot be told.
        return bool(payload["actor"] == attempt.actor_id and payload["argv"][0] == "git")
    return bool(payload["actor"] == attempt.actor_id and payload["pid"] in attempt.gits)
