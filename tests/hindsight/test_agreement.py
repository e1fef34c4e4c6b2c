"""Whatever happens, `why` comes to the verdict that the gate came to."""

import random

import pytest

from kronicle_shims.front.identity import Caller
from kronicle_shims.front.request import PULSE, Request
from kronicle_shims.gate import read_pending, upkeep
from kronicle_shims.gate.check import Check
from kronicle_shims.gate.findings import Question
from kronicle_shims.gate.operator import ack
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hindsight import why
from kronicle_shims.ledger import decisions, file_text, tracked_files
from kronicle_shims.ledger.readers import record_read
from kronicle_shims.memory.session import Session
from kronicle_shims.store import creation
from kronicle_shims.store.workspace import Workspace


def some_text(chance):
    steps = [
        f"Step {number} goes to prod-{chance.choice('aaab')}." for number in range(chance.choice((3, 3, 4)))
    ]
    return "# Deploy\n\n" + "\n\n".join(steps) + "\n" * chance.randint(1, 2)


def check(project, actor):
    request = Request(["git", "push"], PULSE, None)
    request.actor, request.cwd, request.data_dir = actor, str(project.path), str(project.sandbox.data)
    running = Check(request, timeout=600)
    running.log(running.run())
    upkeep.after_check(running.workspace, running.pending)
    running.close()
    return running.pending


def act(project, workspace, chance):
    actor, path, scope = chance.choice("ab"), project.path / "runbook.md", Scope(str(project.path))
    what = chance.choice(("edit", "edit", "edit", "read", "glance", "catch up", "ack", "delete"))
    if what == "edit":
        path.write_text(some_text(chance))
    elif what == "delete":
        path.unlink(missing_ok=True)
    elif what == "ack":
        ack.acknowledge(workspace, scope, operator="ops", reason="", actor=actor, through=None)
    elif what == "catch up":
        pending = collect(workspace, Question(Caller([actor]), scope))
        read_pending.record(workspace, read_pending.next_page(pending, str(project.path)).sections)
    elif path.exists():
        source = file_text.load(str(path), workspace.key)
        ordinals = [chance.randrange(4)] if what == "glance" else None
        shown = record_read.Shown(
            tracked_files.track(workspace.local, source, actor), source, ordinals=ordinals
        )
        record_read.record(workspace.local, actor, [shown], via="read")


def diffs(changes):
    return [(change.what, change.diff(500)) for change in changes]


@pytest.mark.parametrize("seed", range(4))
def test_every_decision_is_recomputed_alike_afterwards(sandbox, project, seed):
    chance, data, shown = random.Random(seed), str(sandbox.data), {}
    creation.create(data)
    with Workspace(data) as workspace:
        for _ in range(80):
            act(project, workspace, chance)
            pending = check(project, chance.choice("ab"))
            shown[next(decisions.newest_first(data)).id] = diffs(pending.changes())
        session = Session(workspace, Caller(["a"]), str(project.path))
        explained = {decision: why.why(session, decision) for decision in shown}
    assert {found.recomputed for found in explained.values()} == {"allow", "deny"}
    assert all(found.matches for found in explained.values())
    assert {decision: diffs(found.changes) for decision, found in explained.items()} == shown
