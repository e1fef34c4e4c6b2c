"""put, edit, read, revert, rename and ack, against a model in which pending is `read != current`."""

import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from kronicle_shims.front.identity import Caller
from kronicle_shims.gate import read_pending, upkeep
from kronicle_shims.gate.findings import Question
from kronicle_shims.gate.operator import ack
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import lookup, stored_documents
from kronicle_shims.ledger.integrity.verify_store import verify_chain
from kronicle_shims.store import creation
from kronicle_shims.store.workspace import Workspace
from tests.support.programs import stress_count

ACTORS = ("a", "b")
FILES = ("one.md", "two.md", "three.md")
actors, files = st.sampled_from(ACTORS), st.sampled_from(FILES)
texts = st.lists(st.sampled_from(["# Plan", "## Step", "Use db-1.", "Use db-2.", "Wait."]), max_size=5).map(
    tuple
)


class Gate(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.scratch = tempfile.TemporaryDirectory()
        self.root = Path(self.scratch.name).resolve()
        creation.create(str(self.root / "store"))
        self.workspace = Workspace(str(self.root / "store"))
        self.scope = Scope(str(self.root))
        self.now = {}
        self.earlier = {}
        self.known = {
            actor: {} for actor in ACTORS
        }  # The texts of a name that need no new read: [read, acked].

    def teardown(self):
        assert verify_chain(self.workspace).as_json()["ok"]
        self.workspace.close()
        self.scratch.cleanup()

    def pending(self, actor):
        return collect(self.workspace, Question(Caller([actor]), self.scope))

    def behind(self, actor):
        return {name for name, known in self.known[actor].items() if self.now.get(name) not in known}

    @rule(name=files, text=texts, gap=st.sampled_from(["\n\n", "\r\n\r\n", " \n\n\n"]))
    def edit(self, name, text, gap):
        self.earlier[name], self.now[name] = self.now.get(name, ()), text
        (self.root / name).write_bytes(gap.join(text).encode())

    @rule(name=files)
    def revert(self, name):
        self.edit(name, self.earlier.get(name, ()), "\n\n")

    @rule(old=files, new=files)
    def rename(self, old, new):
        if old in self.now:
            os.replace(self.root / old, self.root / new)
            self.now[new] = self.now.pop(old)

    @rule(actor=actors, text=texts)
    def put(self, actor, text):
        stored_documents.put(self.workspace, stored_documents.Put("note", "\n\n".join(text)), actor)
        self.now["note"], self.known[actor]["note"] = text, [text]

    @rule(actor=actors, name=st.sampled_from([*FILES, "note"]))
    def read(self, actor, name):
        if name in self.now:
            opened = lookup.open_document(self.workspace, name, str(self.root))
            lookup.record(actor, [opened], via="read")
            self.known[actor][name] = [self.now[name]]

    @rule(actor=actors)
    def read_pending(self, actor):
        read_pending.record(
            self.workspace, read_pending.next_page(self.pending(actor), str(self.root)).sections
        )
        self.catch_up(actor, keep=0)

    @rule(actor=st.none() | actors)
    def acknowledge(self, actor):
        ack.acknowledge(self.workspace, self.scope, operator="ops", reason="", actor=actor, through=None)
        for waived in [actor] if actor else ACTORS:
            self.catch_up(waived, keep=1)

    @rule(actor=actors)
    def check(self, actor):
        upkeep.after_check(self.workspace, self.pending(actor))

    def catch_up(self, actor, keep):
        for name in self.behind(actor):
            known = self.known[actor].pop(name)
            if name in self.now:
                self.known[actor][name] = [*known[:keep], self.now[name]]

    @invariant()
    def pending_is_what_differs_from_what_was_read(self):
        for actor in ACTORS:
            assert {
                os.path.basename(stale.origin.slug) for stale in self.pending(actor).stale
            } == self.behind(actor)


TestGate = pytest.mark.stress(Gate.TestCase)
TestGate.settings = settings(max_examples=stress_count(60, 1000), stateful_step_count=30)
