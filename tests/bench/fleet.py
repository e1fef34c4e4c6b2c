"""A passing check against PostgreSQL on loopback, beside a process that connects and asks one thing."""

import sys
import sysconfig

from kronicle_shims.ledger import lookup, stored_documents
from kronicle_shims.store.workspace import Workspace
from tests.bench.check import apply
from tests.bench.stores import guarded, prose
from tests.bench.timing import Run, compare, interleave
from tests.support import postgres

# It skips garbage collection and the interpreter's clean-up, as a check does.
BARE = """import gc, os, sys
gc.disable()
sys.path += sys.argv[2:]
import psycopg
psycopg.connect(sys.argv[1]).execute("SELECT 1").fetchall()
os._exit(0)"""


def run(root):
    with postgres.running() as server:
        url = server.new_database()
        project = guarded(root)
        project.sandbox.env["KRONICLE_STORE"] = url
        with Workspace(str(project.sandbox.data), url) as workspace:
            for number in range(300):
                stored_documents.put(
                    workspace, stored_documents.Put(f"doc-{number}", prose(number)), "writer"
                )
            opened = [lookup.open_document(workspace, f"doc-{number}", str(root)) for number in range(20)]
            lookup.record("agent-a", opened, via="read")
        assert project.pulse("--json").json["reason"] == "clear"
        ours = apply(project)
        argv = [sys.executable, "-I", "-S", "-c", BARE, url, sysconfig.get_path("platlib")]
        bare = Run(argv, project.sandbox.env, root)
        interleave(ours, bare, rounds=60)
    work = f"A passing check on PostgreSQL ({1000 / ours.median:.1f} a second, one at a time)"
    compare(work, ours, f"psycopg ({1000 / bare.median:.1f} a second)", bare, 1.5)
