"""A recall on a running server, beside the bare FTS5 query plus a tool call that does nothing."""

import contextlib
import random
import sqlite3
import time

from kronicle_shims.ledger import storing
from kronicle_shims.ledger.workspace import Workspace
from tests.bench.stores import WORDS, guarded, prose
from tests.bench.timing import Timed, compare
from tests.support import mcp

DOCUMENTS, PARAGRAPHS = 1000, 75  # With their headings, 100,000 blocks.
BARE_QUERY = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words) LIMIT 12"


def run(root):
    project = guarded(root)
    with Workspace(str(project.sandbox.data)) as workspace, workspace.local.writing():
        for number in range(DOCUMENTS):
            storing.put(workspace, storing.Put(f"doc-{number}", prose(number, PARAGRAPHS)), "writer")
    with mcp.over_stdio(project) as client:

        def call(tool, **arguments):
            start = time.perf_counter()
            client.send(mcp.message("tools/call", {"name": tool, "arguments": arguments}))
            reply = client.process.stdout.readline()
            assert '"isError":true' not in reply, reply
            return (time.perf_counter() - start) * 1000

        call("recall", query="first")
        with contextlib.closing(sqlite3.connect(project.sandbox.data / "search.sqlite3")) as index:
            queries = random.Random(0).sample(WORDS, 200)
            for work in ("12 hits that are new to the actor", "hits that it has read"):
                ours, baseline = Timed(), Timed()
                for query in queries:
                    for _ in range(0 if work.startswith("12") else 2):  # Until the best are all read.
                        call("recall", query=query)
                    ours.samples.append(call("recall", query=query))
                    start = time.perf_counter()
                    index.execute(BARE_QUERY, (query,)).fetchall()
                    searched = (time.perf_counter() - start) * 1000
                    baseline.samples.append(searched + call("anchor_status"))
                compare(f"A recall over 100,000 blocks: {work}", ours, "FTS5 and an empty call", baseline, 3)
