"""What an operator chains: freezes, thaws and approvals."""

from collections.abc import Sequence

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate import freezes
from kronicle_shims.gate.freezes import Freeze
from kronicle_shims.gate.operator import approvals
from kronicle_shims.gate.scope import Scope
from kronicle_shims.git.projects import Project
from kronicle_shims.ledger import chain, events, retention
from kronicle_shims.ledger.events import Event
from kronicle_shims.store.workspace import Workspace

_LATEST = 253_402_300_799_000  # The end of the year 9999. Later times would not sort as text.


def freeze(
    workspace: Workspace,
    by: str,
    reason: str,
    project: Project | None,
    commands: Sequence[str],
    until: int | None,
) -> Freeze:
    if until is not None and until <= times.now():
        raise KronicleError(
            f"{times.iso(until)} has passed. Give --until a later time, or a span such as 2h."
        )
    store = workspace.library
    payload = {
        "reason": reason,
        "commands": list(commands),
        "until": None if until is None else times.iso(min(until, _LATEST)),
        "project": project.as_known(to_fleet=store.shared).as_json() if project else None,
    }
    with store.writing():
        standing = freezes.standing(store)
        over = [item for item in freezes.among(standing) if item.is_over]
        # An end is chained for good, and this clock may be fast.
        past = times.iso(retention.surely_past(store))
        unsure = [item.seq for item in over if item.until > past]
        ends = [seq for seq in _ending(standing, over) if seq not in unsure]
        head = chain.append(store, by, [(freezes.FROZE, {**payload, "ends": ends})])
        return Freeze.of(events.get(store, head.seq))


def thaw(workspace: Workspace, by: str, reason: str, scope: Scope | None, seq: int | None) -> list[Freeze]:
    """Lifts freeze `seq`, or else those that apply in `scope`, or with no scope the global ones."""
    lifted = []
    for store in workspace.stores:
        with store.writing():
            standing = freezes.standing(store)
            chosen = [item for item in freezes.among(standing) if _is_chosen(item, scope, seq)]
            if chosen:
                payload = {"reason": reason, "ends": _ending(standing, chosen)}
                chain.append(store, by, [(freezes.THAWED, payload)])
            lifted += chosen
    return lifted


def approve(workspace: Workspace, by: str, reason: str, actor: str, argv: Sequence[str], scope: Scope) -> int:
    project = (
        scope.projects[0].as_known(to_fleet=workspace.library.shared).as_json() if scope.projects else None
    )
    payload = {"reason": reason, "actor": actor, "argv": approvals.recorded(argv), "project": project}
    return chain.append(workspace.library, by, [(approvals.GRANTED, payload)]).seq


def _ending(standing: list[Event], ended: list[Freeze]) -> list[int]:
    """Their seqs, and those of the approvals that no remaining freeze needs: none outlives its occasion."""
    seqs = [item.seq for item in ended]
    left = [item for item in freezes.among(standing) if item.seq not in seqs and not item.is_over]
    return seqs + [
        event.seq
        for event in standing
        if ended
        and event.event_type != freezes.FROZE
        and not any(_overlap(item.project, freezes.project_of(event)) for item in left)
    ]


def _is_chosen(freeze: Freeze, scope: Scope | None, seq: int | None) -> bool:
    if seq is not None:
        return freeze.seq == seq
    if scope is None or freeze.project is None:
        return freeze.project is None
    return scope.project_of(freeze.project) is not None


def _overlap(one: Project | None, other: Project | None) -> bool:
    return one is None or other is None or one.is_same(other.git_dir, other.origin)
