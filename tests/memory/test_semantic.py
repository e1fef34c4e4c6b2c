"""Recall with the real embedding model."""

import hashlib
import http.server
import json
import shutil
import sqlite3
import stat
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

pytest.importorskip("tokenizers", reason="the semantic extra is not installed")

from kronicle_shims.memory.facts.remember import forget, remember
from kronicle_shims.memory.recall import embedding, nearness, semantic, vectors
from tests.support import programs, reworded
from tests.support.sandbox import KRONICLE

BACKUPS, QUESTION = "Backups are taken every night", "How often do we save a copy of the data?"
WITHOUT_EXTRA = "import sys; sys.modules['onnxruntime'] = None; from kronicle_shims.entry import main; main()"


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(semantic, "model_folder", programs.model)


def state(author, text=BACKUPS, **options):
    return remember(author.session, text, "wiki", **options)


def related(reader, query=QUESTION, **options):
    return [each["content"] for each in reader.recall(query, **options)["related"]]


def vector_count(sandbox):
    with closing(sqlite3.connect(sandbox.data / "vectors.sqlite3")) as connection:
        return connection.execute("SELECT count(*) FROM vectors").fetchone()[0]


@pytest.fixture
def hub():
    """A model hub on loopback that has the one model, and the paths that it was asked for."""
    folder, asked = Path(programs.model()), []

    class Hub(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            file = folder / self.path.removeprefix(f"/{semantic.MODEL}/resolve/").partition("/")[2]
            data = file.read_bytes() if file.is_file() else b""
            self.send_response(200 if data else 404)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", f'"{hashlib.sha256(data).hexdigest()}"')
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            return data

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_three_sessions_store_resume_correct_and_are_refused(sandbox, project):
    programs.slow()
    applied = sandbox.fake("terraform")

    def session(name):
        return lambda line: project.run(f"kronicle {line}", KRONICLE_ACTOR=name).ok()

    first, second, third = map(session, ("monday", "tuesday", "wednesday"))
    first("shim install")
    first(f"setup --semantic --model {programs.model()}")
    first(f"remember '{BACKUPS}' --source runbook --key backups")
    first("remember 'The billing service is owned by the payments team' --source wiki --about billing")
    first("remember 'We chose Postgres for the ledger' --source ADR-7 --kind decision")
    first("remember 'The restore drill has not been approved' --source mail --kind blocker --key drill")
    first("remember 'Rotate the signing key' --source audit --kind next-step --due 2020-01-31")

    found = second(f"recall '{QUESTION}' --json").json
    assert (found["hits"], found["related"][0]["content"]) == ([], BACKUPS)
    assert found["channels"] == ["words", "semantic", "recency"]
    assert "payments team" in second("recall --about Billing").stdout
    briefing = second("orient").stdout
    order = [
        "> The restore drill",
        "OVERDUE",
        "> Rotate the signing key",
        "source: ADR-7",
        "> We chose Postgres",
    ]
    assert sorted(order, key=briefing.index) == order
    second("forget drill")

    assert "## Blockers" not in third("orient").stdout
    assert BACKUPS in third("recall backups").stdout
    second("correct backups 'Backups are taken every hour' --source INC-57")
    refused = project.run("terraform apply", KRONICLE_ACTOR="wednesday")
    assert refused.exit_code == 77 and "[-night-]{+hour+}" in refused.stderr
    third("read --pending")
    project.run("terraform apply", KRONICLE_ACTOR="wednesday").ok()
    assert applied() == ["apply"]
    assert not list(sandbox.home.rglob("*onnxruntime*")), "its telemetry left a device id"


def test_setup_fetches_the_model_and_a_recall_never_does(sandbox, project, hub):
    programs.slow()
    sandbox.env["HF_ENDPOINT"], asked = hub
    project.kronicle("remember", BACKUPS, "--source", "wiki").ok()
    project.kronicle("setup", "--semantic", "--dry-run").ok()
    assert (project.kronicle("recall", QUESTION, "--json").json["channels"], asked) == (["words"], [])
    project.kronicle("setup", "--semantic").ok()
    assert vector_count(sandbox) == 1 and not sandbox.shims.exists()

    asked.clear()
    assert BACKUPS in project.kronicle("recall", QUESTION).ok().stdout
    without = project.run([sys.executable, "-c", WITHOUT_EXTRA, "recall", "backups"]).ok()
    assert BACKUPS in without.stdout and ".[semantic]" in without.stderr
    shutil.rmtree(sandbox.home / ".cache/huggingface")
    lost = project.kronicle("recall", "backups", "--json").ok().json
    assert (len(lost["hits"]), lost["channels"], asked) == (1, ["words"], [])
    assert "kronicle setup --semantic" in lost["warnings"][0]

    failed = project.kronicle("setup", "--semantic", HF_ENDPOINT=f"{hub[0]}/elsewhere")
    assert failed.exit_code and "cannot fetch" in failed.stderr and "--model" in failed.stderr
    project.kronicle("setup", "--semantic", "--remove").ok()
    assert project.kronicle("recall", "backups").ok().stderr == ""


@pytest.mark.parametrize("weights", [None, b"version https://git-lfs.github.com/spec/v1\n"])
def test_a_folder_without_a_working_model_is_refused(sandbox, project, weights):
    project.write("model/tokenizer.json", Path(programs.model(), "tokenizer.json").read_bytes())
    if weights:
        project.write("model/model.onnx", weights)
    refused = project.run([KRONICLE, "setup", "--semantic", "--model", "model"])
    assert refused.exit_code and str(project.path / "model") in refused.stderr
    assert len(refused.stderr.splitlines()) == 1 and not list(sandbox.home.rglob("config.json"))


def test_the_model_puts_enough_reworded_questions_in_the_top_three(alice, model):
    reworded.store(alice.workspace, alice.cwd, "unseen")
    found = reworded.in_top_three(alice.workspace, alice.cwd, "unseen")
    assert sum(found) >= 0.7 * len(found)
    for unrelated in ("How do I bake sourdough bread?", "What is the capital of Peru?", "giraffes"):
        result = alice.recall(unrelated)
        assert (result["hits"], result["absence"]["verdict"]) == ([], "absent_in_searched")


def test_only_new_text_gets_a_vector(alice, model, sandbox, monkeypatch):
    alice.put()
    alice.recall("first")
    embedded, embed = [], embedding.Model.embed
    monkeypatch.setattr(
        embedding.Model, "embed", lambda self, text: embedded.append(text) or embed(self, text)
    )
    alice.put("copy", alice.text_of() + "\nAsk first.\n")
    (sandbox.data / "search.sqlite3").unlink()
    alice.recall("second")
    assert sorted(embedded) == ["Ask first.", "second"]
    assert stat.S_IMODE((sandbox.data / "vectors.sqlite3").stat().st_mode) == 0o600


def test_what_does_not_apply_is_not_related_however_near(agent, alice, sandbox, model, monkeypatch):
    monkeypatch.setattr(vectors, "_ROUNDS", (2, 6))
    other = agent("agent-b", sandbox.project("other").path)
    state(alice)
    for number in range(3):
        state(other, f"We often save a copy of the data, number {number}")
    state(alice, "Copies of the data are saved often", key="gone")
    alice.put(markdown="Giraffes sleep standing.\n\nBread needs yeast.\n\nLima is in Peru.")
    alice.recall(QUESTION)
    forget(alice.session, "gone")
    assert related(alice) == [BACKUPS]


def test_a_recall_that_runs_out_of_time_says_so_and_the_next_goes_on(alice, model, monkeypatch):
    state(alice)
    with monkeypatch.context() as hurried:
        hurried.setattr(nearness, "_RECALL_SECONDS", 0)
        assert "no vector yet: 1." in alice.recall(QUESTION)["warnings"][0]
    assert related(alice) == [BACKUPS]


@pytest.mark.parametrize(
    "spoil",
    [
        "UPDATE made SET model = 'another'",
        "UPDATE vectors SET vector = x'00'",
        "DELETE FROM made",
        b"junk" * 5000,
        b"",
    ],
    ids=lambda spoil: str(spoil)[:20],
)
def test_spoiled_vectors_are_made_again(alice, model, sandbox, by_hand, spoil):
    state(alice)
    alice.recall(QUESTION)
    if isinstance(spoil, bytes):
        (sandbox.data / "vectors.sqlite3").write_bytes(spoil)
    else:
        by_hand(spoil, file="vectors.sqlite3")
    result = alice.recall(QUESTION)
    assert ([each["content"] for each in result["related"]], result["warnings"]) == ([BACKUPS], [])


def test_a_read_only_store_uses_the_vectors_that_it_has(agent, bob, model, sandbox):
    state(bob)
    assert agent("agent-a", read_only=True).recall("backups")["channels"] == ["words"]
    bob.recall(QUESTION)
    state(bob, "The office is in Oslo")
    result = agent("agent-a", read_only=True).recall(QUESTION)
    assert result["related"][0]["content"] == BACKUPS and "no vector yet" in json.dumps(result["warnings"])
    assert vector_count(sandbox) == 1


def test_a_purge_removes_the_vectors_even_where_it_was_not_run(alice, model, project, sandbox):
    state(alice)
    state(alice, "The door code is swordfish-tango", key="door", about="Vault-77")
    alice.recall(QUESTION)
    file = sandbox.data / "vectors.sqlite3"
    before = file.read_bytes()
    with closing(sqlite3.connect(file)) as connection:
        made = [vector for (vector,) in connection.execute("SELECT vector FROM vectors")]
    project.kronicle("purge", "door", "--reason", "pasted", "--operator").ok()
    assert not file.exists()
    file.write_bytes(before)  # As on another machine of a fleet.
    assert related(alice) == [BACKUPS]
    assert sum(vector in file.read_bytes() for vector in made) == 1
    assert not [
        path for path in sandbox.data.rglob("*") if path.is_file() and b"swordfish" in path.read_bytes()
    ]
