"""A passing check while eight processes write without pause, to its store or to another."""

import contextlib
import multiprocessing
import time

from kronicle_shims.ledger import decisions, stored_documents
from kronicle_shims.store.workspace import Workspace
from tests.bench.check import apply
from tests.bench.stores import fill, guarded, prose
from tests.bench.timing import compare, interleave

WRITERS, TURNS, CHECKS_A_TURN = 8, 10, 100


def run(root):
    project, other = (fill(guarded(root / name), documents=300) for name in ("checked", "other"))
    same, elsewhere = apply(project), apply(project)
    for _ in range(TURNS):
        for check, written in ((same, project), (elsewhere, other)):
            with writers(str(written.sandbox.data)):
                interleave(check, rounds=CHECKS_A_TURN, warm_up=0)
    logged = decisions.recent(str(project.sandbox.data))
    assert len(logged) == 2 * TURNS * CHECKS_A_TURN
    unchecked = sum(decision.reason != "clear" for decision in logged)
    work = f"A passing check while {WRITERS} processes write ({unchecked} of {len(same.samples):,} unchecked)"
    compare(work, same, "writing to another store", elsewhere, 2, by="p95")


@contextlib.contextmanager
def writers(data_dir):
    stop, ready = multiprocessing.Event(), multiprocessing.Barrier(WRITERS + 1)
    processes = [
        multiprocessing.Process(target=write, args=(data_dir, n, ready, stop)) for n in range(WRITERS)
    ]
    for process in processes:
        process.start()
    try:
        ready.wait(60)
        yield
    finally:
        stop.set()
        for process in processes:
            process.join()
    assert all(process.exitcode == 0 for process in processes)


def write(data_dir, number, ready, stop):
    deadline = time.monotonic() + 300
    with Workspace(data_dir) as workspace:
        ready.wait(60)
        while not stop.is_set() and time.monotonic() < deadline:
            stored_documents.put(
                workspace,
                stored_documents.Put(f"busy-{number}", prose(time.time_ns(), 1)),
                f"writer-{number}",
            )
