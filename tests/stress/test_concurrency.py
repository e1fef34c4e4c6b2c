import multiprocessing
import time

import pytest

from kronicle_shims.front.identity import Caller
from kronicle_shims.gate.findings import Question
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import stored_documents
from kronicle_shims.ledger.integrity.verify_store import verify_chain
from kronicle_shims.ledger.readers import reads
from kronicle_shims.store import creation
from kronicle_shims.store.workspace import Workspace
from tests.support.ledgers import read
from tests.support.programs import stress_count

PROCESSES = 16


def work(data_dir, folder, number, rounds, start):
    """Each round opens the store anew, as a command does. All of them revise one document."""
    actor = f"agent-{number}"
    start.wait()
    creation.create(data_dir)
    for step in range(rounds):
        path = folder / f"{number}-{step}.md"
        path.write_text(f"Step {step}.\n")
        with Workspace(data_dir) as workspace:
            stored_documents.put(workspace, stored_documents.Put("shared", f"By {actor} at {step}.\n"), actor)
            read(workspace, actor, path)
            assert len(collect(workspace, Question(Caller([actor]), Scope(str(folder)))).probes) == step + 2


@pytest.mark.stress
def test_sixteen_processes_break_no_link_lose_no_read_and_meet_no_lock_error(tmp_path):
    rounds, data_dir, began = stress_count(4, 100), str(tmp_path / "store"), time.monotonic()
    context = multiprocessing.get_context("fork")
    start = context.Barrier(PROCESSES)
    workers = [
        context.Process(target=work, args=(data_dir, tmp_path, n, rounds, start)) for n in range(PROCESSES)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert [worker.exitcode for worker in workers] == [0] * PROCESSES
    with Workspace(data_dir) as workspace:
        result = verify_chain(workspace)
        assert result.problems() == []
        assert result.replay.revisions == len(reads.history(workspace.local)) == 2 * PROCESSES * rounds
    print(
        f"\n{result.replay.revisions} writes, {result.events_checked} events, {time.monotonic() - began:.0f} s"
    )
