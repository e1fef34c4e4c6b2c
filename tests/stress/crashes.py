"""Killing a writer at random moments. As a program, it does so on the small disk that it is given."""

import collections
import contextlib
import itertools
import os
import random
import shutil
import signal
import sys
import time
import traceback
from pathlib import Path

from kronicle_shims.errors import KronicleError
from kronicle_shims.ledger import events, stored_documents
from kronicle_shims.ledger.integrity.verify_store import verify_chain
from kronicle_shims.ledger.readers import reads
from kronicle_shims.store.workspace import Workspace
from tests.support.ledgers import read, with_stale_and_fresh_readers
from tests.support.sandbox import RUNBOOK, Sandbox

ROUNDS_PER_STORE = 20


def survive(project, rounds, *, fill_disk=False):
    """Returns how often each thing happened."""
    chance, tally, data = random.Random(6), collections.Counter(), project.sandbox.data
    for number in range(rounds):
        if number % ROUNDS_PER_STORE == 0:
            shutil.rmtree(data, ignore_errors=True)
            project.write("runbook.md", RUNBOOK)
            with_stale_and_fresh_readers(project)
        with _nearly_full(data.parent, chance) if fill_disk else contextlib.nullcontext():
            acknowledged = _kill_a_writer(project, number, chance, tally)
            verdict = project.pulse("--json")
            assert verdict.exit_code == 77, verdict
            tally[f"refused as {verdict.json['reason']}"] += 1
        with Workspace(str(data)) as workspace:
            assert verify_chain(workspace).problems() == []
            for seq, this_hash, doc_id in acknowledged:
                assert events.get(workspace.local, int(seq)).this_hash == this_hash
                assert reads.of_documents(workspace.local, "agent-a", [doc_id])
        tally["acknowledged writes"] += len(acknowledged)
    return dict(tally)


def _kill_a_writer(project, number, chance, tally):
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        try:
            _write_until_killed(project, number, writing)
        finally:
            traceback.print_exc()
            os._exit(1)
    os.close(writing)
    with open(reading) as pipe:
        lines = [pipe.readline().strip() for _ in range(chance.randint(1, 3))]
        time.sleep(chance.uniform(0, 0.03))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        lines = lines[1:] + pipe.read().splitlines()
    tally["writes refused"] += lines.count("refused")
    return [line.split() for line in lines if line != "refused"]


def _write_until_killed(project, number, pipe):
    """The stale actor is the writer, so its own row and digest are being rewritten when the kill comes."""
    os.write(pipe, b"started\n")
    for step in itertools.count():
        text = "".join(f"Line {line} of {number}.{step}.\n\n" for line in range(1 + step * 7 % 30))
        try:
            with Workspace(str(project.sandbox.data)) as workspace:
                stored = stored_documents.put(
                    workspace, stored_documents.Put(f"note-{number}-{step % 3}", text), "agent-a"
                )
                os.write(pipe, f"{stored.head.seq} {stored.head.hash} {stored.document.doc_id}\n".encode())
                read(workspace, "agent-b", project.write("runbook.md", text))
        except KronicleError:
            os.write(pipe, b"refused\n")


@contextlib.contextmanager
def _nearly_full(folder, chance):
    filler = folder / "filler"
    spare = chance.choice([0, chance.randrange(100) * 4096])
    filler.write_bytes(bytes(max(0, shutil.disk_usage(folder).free - spare)))
    yield
    filler.unlink()


if __name__ == "__main__":
    sandbox = Sandbox(sys.argv[1])
    sandbox.data = Path(sys.argv[2], "store")
    sandbox.env["KRONICLE_DATA_DIR"] = sandbox.data
    print(survive(sandbox.project(), int(sys.argv[3]), fill_disk=True))
