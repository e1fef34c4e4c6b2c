import sqlite3
from contextlib import ExitStack, closing

import pytest

from kronicle_shims.front.identity import Caller
from kronicle_shims.ledger import lookup
from kronicle_shims.memory import read
from kronicle_shims.memory.pending import pending
from kronicle_shims.memory.recall.query import recall
from kronicle_shims.memory.session import Session
from kronicle_shims.memory.write.put import put_document
from kronicle_shims.store import creation
from kronicle_shims.store.workspace import Workspace

NOTES = "# Notes\n\n## Target\n\nDeploys go to prod-a first.\n\n## Paging\n\nPage the on-call engineer.\n"


class Agent:
    """Calls the library in this process, as a server does, on the store that the sandbox's commands use."""

    def __init__(self, workspace, name, cwd):
        self.workspace, self.name, self.cwd = workspace, name, str(cwd)

    @property
    def session(self):
        return Session(self.workspace, Caller([self.name]), self.cwd)

    def put(self, slug="notes", markdown=NOTES, **options):
        return put_document(self.session, slug, slug, markdown, **options)

    def track(self, name="runbook.md"):
        opened = lookup.open_document(self.workspace, name, self.cwd)
        lookup.record(self.name, [opened], via="read")
        return opened.slug

    def recall(self, query, **options):
        served = recall(self.session, query, **options)
        served.record_or_warn()
        return served.result

    def texts(self, query, **options):
        return [hit["content"] for hit in self.recall(query, **options)["hits"]]

    def hit(self, query, **options):
        [hit] = self.recall(query, **options)["hits"]
        return hit

    def text_of(self, slug="notes"):
        return read.read_document(self.session, slug).result["text"]

    def pending(self):
        return [change["diff"] for change in pending(self.session)["pending"]]


@pytest.fixture
def agent(sandbox, project):
    creation.create(str(sandbox.data))
    with ExitStack() as stack:

        def make(name, cwd=project.path, store_url="", **options):
            return Agent(stack.enter_context(Workspace(str(sandbox.data), store_url, **options)), name, cwd)

        yield make


@pytest.fixture
def alice(agent):
    return agent("agent-a")


@pytest.fixture
def bob(agent):
    return agent("agent-b")


@pytest.fixture
def by_hand(sandbox):
    def edit(sql, *parameters, file="ledger.sqlite3"):
        with closing(sqlite3.connect(sandbox.data / file)) as connection, connection:
            assert connection.execute(sql, parameters).rowcount

    return edit
