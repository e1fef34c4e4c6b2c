"""SIGKILL at any moment of a purge leaves the ledger wholly before it, or wholly after."""

import random
import shutil
import subprocess
import time
from collections import Counter

import pytest

from kronicle_shims.ledger import stored_documents
from kronicle_shims.ledger.integrity.verify_store import verify_chain
from kronicle_shims.store.workspace import Workspace
from tests.support.database import sql
from tests.support.ledgers import verdicts, with_stale_and_fresh_readers
from tests.support.programs import stress_count
from tests.support.purges import SECRET, holders
from tests.support.sandbox import KRONICLE

pytestmark = pytest.mark.stress
DOCUMENTS = 40
STATE = (
    f"SELECT count(*) FILTER (WHERE body LIKE '%{SECRET}%'), count(*) FILTER (WHERE event_type = 'ledger.purged'), "
    "(SELECT user_version FROM pragma_user_version) FROM events"
)
BEFORE, AFTER = (2 * DOCUMENTS, 0, 1), (0, 1, 2)


def test_a_killed_purge_is_whole_or_absent_and_the_next_writer_finishes_it(project):
    data, saved = with_stale_and_fresh_readers(project).sandbox.data, project.sandbox.root / "saved"
    with Workspace(str(data)) as workspace, workspace.local.writing():
        for number in range(DOCUMENTS):
            text = f"Use {SECRET} for {number}.\n\n" + "Filler. " * 4000
            stored_documents.put(workspace, stored_documents.Put(f"doc-{number}", text), "writer")
    project.kronicle("recall", "use", KRONICLE_ACTOR="agent-c").ok()
    project.pulse("--", "git", "push", SECRET, KRONICLE_ACTOR="agent-c")
    project.write("../leak", SECRET)
    shutil.copytree(data, saved)
    duration = _purge(project, None)
    pick, tally, rounds = random.Random(0), Counter(), stress_count(6, 200)
    while tally.total() < rounds:
        shutil.rmtree(data)
        shutil.copytree(saved, data)
        if _purge(project, pick.uniform(0, duration)) is None:
            tally[_judge(project)] += 1
    print(f"\n{rounds} kills of a purge: {dict(tally)}")


def _purge(project, kill_after):
    """Counts from the moment at which it has opened the store. Returns how long it took, unless it was killed."""
    argv = [KRONICLE, "purge", "--operator", "--reason", "it leaked", "--text-from", "../leak"]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(argv, cwd=project.path, env=project.sandbox.env, **quiet) as process:
        while process.poll() is None and not (project.sandbox.data / "ledger.sqlite3-wal").exists():
            time.sleep(0.001)
        start = time.monotonic()
        try:
            assert process.wait(kill_after) == 0
        except subprocess.TimeoutExpired:
            process.kill()
            return None
    return time.monotonic() - start


def _judge(project):
    sandbox = project.sandbox
    with Workspace(str(sandbox.data), read_only=True) as workspace:
        verified = verify_chain(workspace)
    is_left = bool(holders(sandbox, SECRET))
    [state] = sql(sandbox, STATE)
    assert verified.ok and state in (BEFORE, AFTER)
    assert verdicts(project) == ["pending", "clear"]
    if state == BEFORE:
        return "before"
    assert verified.is_purge_unfinished or not is_left
    project.kronicle("put", "next", "-", input="Text.\n").ok()
    assert holders(sandbox, SECRET) == []
    return "after, clean-up left" if verified.is_purge_unfinished else "after"
