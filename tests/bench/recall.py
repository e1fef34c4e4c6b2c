"""A recall on a running server, beside the bare FTS5 query plus a tool call that does nothing."""

import contextlib
import random
import sqlite3
import subprocess
import sys
import time

from kronicle_shims.git import projects
from kronicle_shims.ledger import stored_documents
from kronicle_shims.store.workspace import Workspace
from tests.bench import idle_server
from tests.bench.stores import WORDS, guarded, prose
from tests.bench.timing import Timed, compare
from tests.support import mcp

DOCUMENTS, PARAGRAPHS = 1000, 75  # With their headings, 100,000 blocks.
BARE_QUERY = "SELECT rowid FROM words WHERE words MATCH ? ORDER BY bm25(words) LIMIT 12"


def filled(root):
    project = guarded(root)
    home = projects.containing(str(project.path))
    with Workspace(str(project.sandbox.data)) as workspace, workspace.local.writing():
        for number in range(DOCUMENTS):
            request = stored_documents.Put(f"doc-{number}", prose(number, PARAGRAPHS), project=home)
            stored_documents.put(workspace, request, "writer")
    return project


def run(root):
    project = filled(root)
    with mcp.over_stdio(project) as client, idle() as nothing:
        timed(client, "recall", query="first")
        with contextlib.closing(sqlite3.connect(project.sandbox.data / "search.sqlite3")) as index:
            queries = random.Random(0).sample(WORDS, 200)
            for work, recalls_before in (
                ("12 hits that are new to the actor", 0),
                ("hits that it has read", 2),
            ):
                ours, baseline = Timed(), Timed()
                for query in queries:
                    asked = {"query": query, "actor_id": f"agent-{query}"}
                    for _ in range(recalls_before):  # Until the best are all read.
                        timed(client, "recall", **asked)
                    ours.samples.append(timed(client, "recall", **asked))
                    start = time.perf_counter()
                    index.execute(BARE_QUERY, (query,)).fetchall()
                    searched = (time.perf_counter() - start) * 1000
                    baseline.samples.append(searched + timed(nothing, "nothing"))
                compare(f"A recall over 100,000 blocks: {work}", ours, "FTS5 and an empty call", baseline, 3)


def timed(client, tool, **arguments):
    start = time.perf_counter()
    client.send(mcp.message("tools/call", {"name": tool, "arguments": arguments}))
    reply = client.process.stdout.readline()
    elapsed = (time.perf_counter() - start) * 1000
    assert '"structuredContent"' in reply, reply
    return elapsed


@contextlib.contextmanager
def idle():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-P", idle_server.__file__], text=True, **pipes) as process:
        client = mcp.StdioClient(process)
        client.ask("initialize", **mcp.HELLO)
        yield client
