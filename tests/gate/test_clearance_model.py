"""Whenever the front says "clear", the full decision passes without a word, whatever has happened since."""

import contextlib
import json
import os
import shutil
import sqlite3
import tempfile
import time
from unittest import mock

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from kronicle_shims.errors import KronicleError
from kronicle_shims.front import check as front
from kronicle_shims.front.identity import Caller
from kronicle_shims.front.request import SHIM, Request
from kronicle_shims.front.settings import Settings
from kronicle_shims.gate import clearance, read_pending, refusal
from kronicle_shims.gate.check import Check
from kronicle_shims.gate.findings import Question
from kronicle_shims.gate.operator import freeze_and_approve
from kronicle_shims.gate.pending import collect
from kronicle_shims.gate.scope import Scope
from kronicle_shims.ledger import lookup, stored_documents
from kronicle_shims.ledger.readers import sessions
from kronicle_shims.store import creation
from kronicle_shims.store.workspace import Workspace
from tests.support.programs import stress_count
from tests.support.sandbox import Sandbox

FILES = ("runbook.md", "docs/plan.md", ".claude/rules/new.md")
POLICIES = (
    "",
    'upstream = "origin/main"\n',
    '[[document]]\npath = "**/*.md"\nrequired = true\n',
    '[[document]]\npath = "runbook.md"\ncommands = ["helm"]\n',
    "unknown = 1\n",
)
actors = st.sampled_from(["a", "a", "b", "user:someone"])
files = st.sampled_from(FILES)
texts = st.sampled_from(
    ["Use db-1.\n", "Use db-2.\n", "Use\ndb-1.\n", "", "---\npaths: [x]\n---\nOnly there.\n"]
)


class Clearances(RuleBasedStateMachine):
    answered = left = 0

    def __init__(self):
        super().__init__()
        self.stack = contextlib.ExitStack()
        self.sandbox = Sandbox(self.stack.enter_context(tempfile.TemporaryDirectory()))
        self.project = self.sandbox.project()
        self.project.run("git update-ref refs/remotes/origin/main HEAD").ok()
        self.project.write(".claude/rules/notes.txt", "So that the folder is there.\n")
        self.folder, self.data = str(self.project.path), str(self.sandbox.data)
        self.ahead = 0
        real = time.time_ns
        self.stack.enter_context(mock.patch("time.time_ns", lambda: real() + self.ahead * 10**9))
        creation.create(self.data)
        expects = json.dumps({"groups": [[[self.folder, ".claude/rules/**/*.md"]]]})
        with self.opened() as workspace, workspace.local.writing():
            sessions.launched(workspace.local, "a", expects, self.folder)
        self.read("a", "runbook.md")

    def teardown(self):
        self.stack.close()

    @contextlib.contextmanager
    def opened(self, reader=None):
        with Workspace(self.data) as workspace:
            yield workspace
            if reader:
                clearance.renew(workspace, self.question(reader))

    def question(self, actor):
        return Question(Caller([actor]), Scope(self.folder))

    def request(self, actor):
        installed = Settings()
        installed.data_dir = self.data
        request = Request(["git", "-C", self.folder, "push"], SHIM, installed)
        request.env, request.started = {"KRONICLE_ACTOR": actor}, time.monotonic()
        return request

    @rule(name=files, text=texts)
    def edit(self, name, text):
        self.project.write(name, text)

    @rule(name=files, link=st.booleans())
    def remove_or_link(self, name, link):
        path = self.project.path / name
        if os.path.lexists(path):
            path.unlink()
            if link:
                path.symlink_to(self.project.write("elsewhere.txt", "Use db-3.\n"))

    @rule(text=st.sampled_from(POLICIES))
    def set_policy(self, text):
        self.project.write(".kronicle.toml", text)

    @rule(text=texts, pack=st.booleans())
    def move_upstream(self, text, pack):
        tree = "printf '100644 blob %s\\trunbook.md\\n' $(git hash-object -w --stdin) | git mktree"
        line = f"git update-ref refs/remotes/origin/main $(git commit-tree -m up -p origin/main $({tree}))"
        self.project.run(f"{line} && git pack-refs --all" if pack else line, input=text).ok()

    @rule(actor=actors, name=st.sampled_from([*FILES, "note"]))
    def read(self, actor, name):
        with contextlib.suppress(KronicleError), self.opened(actor) as workspace:
            lookup.record(actor, [lookup.open_document(workspace, name, self.folder)], via="read")

    @rule(actor=actors, renews=st.booleans())
    def read_pending(self, actor, renews):
        with contextlib.suppress(KronicleError), self.opened(actor if renews else None) as workspace:
            read_pending.record(
                workspace, read_pending.next_page(collect(workspace, self.question(actor)), "/").sections
            )

    @rule(actor=actors, text=texts)
    def put(self, actor, text):
        with contextlib.suppress(KronicleError), self.opened(actor) as workspace:
            stored_documents.put(workspace, stored_documents.Put("note", text), actor)

    @rule(on=st.booleans())
    def freeze_or_thaw(self, on):
        with contextlib.suppress(KronicleError), self.opened() as workspace:
            if on:
                freeze_and_approve.freeze(workspace, "ops", "incident", None, [], None)
            else:
                freeze_and_approve.thaw(workspace, "ops", "over", None, None)

    @rule(seconds=st.sampled_from([60, 13 * 3600]))
    def wait(self, seconds):
        self.ahead += seconds

    @rule(how=st.sampled_from(["a row", "the file", "the key", *["nothing"] * 5]))
    def damage(self, how):
        database = self.sandbox.data / "ledger.sqlite3"
        if how == "a row":
            with (
                contextlib.suppress(sqlite3.Error),
                contextlib.closing(sqlite3.connect(database)) as raw,
                raw,
            ):
                raw.execute("UPDATE events SET nonce = 'x'")
        elif how == "the file":
            shutil.copy(self.sandbox.home / ".gitconfig", database)
        elif how == "the key":
            (self.sandbox.data / "redaction.key").write_text("00" * 32)

    @rule(actor=actors)
    def check(self, actor):
        check = Check(self.request(actor))
        check.keep_up(check.run())
        check.close()

    @invariant()
    def a_pass_of_the_front_is_a_silent_pass_of_the_full_check(self):
        for actor in ("a", "b", "user:someone"):
            entry = front.passing(self.request(actor), lambda *_: None, " ".join)
            Clearances.answered += entry is not None
            Clearances.left += entry is None
            if entry is not None:
                check = Check(self.request(actor))
                verdict = check.run()
                check.close()
                assert (verdict.decision, verdict.reason) == ("allow", entry["reason"])
                assert refusal.text(check.request, check.pending, verdict) == ""


@pytest.mark.stress
def test_the_front_never_passes_what_the_full_check_would_not():
    counts = settings(max_examples=stress_count(50, 1500), stateful_step_count=14)
    run_state_machine_as_test(Clearances, settings=counts)
    assert min(Clearances.answered, Clearances.left) > 50
