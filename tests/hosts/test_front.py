"""The hook's front: which events it answers alone, and which it must leave to the ordinary program."""

import json
import sys

import pytest

from kronicle_shims.ledger import blocks, stored_documents
from kronicle_shims.store.workspace import Workspace
from tests.support.host_payloads import AGENTS, Claude, Copilot, Cursor, Gemini

ORDINARY_CALL = {
    "": "entry errors files front times",
    "front.": "calls clearance hook hosts jsonlite locations payload settings",
}
STANDARD = {"__future__", "os", "posixpath", "genericpath", "stat", "_stat", "_collections_abc", "gc"}
STANDARD |= {"errno", "_json", "_blake2", "kronicle_shims"}


def imports_of(project, *argv, given=""):
    done = project.run(
        [sys.executable, "-I", "-S", "-X", "importtime", *argv], input=given, KRONICLE_ACTOR=None
    )
    assert done.exit_code == 0
    return {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}, done.stdout


def launched(kind, project):
    """A started agent whose hooks run as setup registers them. `imported` gathers what they import."""
    agent = kind(project).start()
    agent.read("docs/deploy.md")
    agent.imported = set()
    launcher = str(project.sandbox.shims / ".kronicle/launch.py")

    def send(payload):
        names, answer = imports_of(project, launcher, "hook", agent.host, given=json.dumps(payload))
        agent.imported |= names
        assert answer or agent.host != "cursor"
        return json.loads(answer or "{}")

    agent.send = send
    return agent


def stayed_in_front(agent):
    return "kronicle_shims.hosts" not in agent.imported


@pytest.mark.parametrize("kind", AGENTS)
def test_an_ordinary_hook_imports_only_the_front(guarded, kind):
    guarded.write("src/main.py", "print(1)\n")
    agent = launched(kind, guarded)
    assert agent.before("ls -l") == agent.after("ls -l", "total 0") == {}
    agent.edit("src/main.py", "print(1)", "print(2)")
    ours = {f"kronicle_shims.{at}{name}" for at, names in ORDINARY_CALL.items() for name in names.split()}
    ours |= {f"kronicle_shims.front.{name}" for name in ("mentions", "doubled_hooks")}
    assert agent.imported - imports_of(guarded, "-c", "pass")[0] - STANDARD - ours == set()

    for line in ("sed -i s/1/2/ src/main.py && rm -rf build", "git add docs/*.md && make 2>&1"):
        assert agent.before(line) == {}
    agent.read("src/main.py")
    assert agent.before("git diff --stat && npm test && git push") == {}
    assert agent.after("cat src/main.py", "print(2)") == {}
    for line in ("ls docs", "git status", "wc -l docs/*.md", "ls -l docs/deploy.md", "grep -r print src"):
        assert agent.after(line, agent.run(line).stdout) == {}
    assert stayed_in_front(agent)
    assert "git push" in guarded.kronicle("shim", "log").ok().stdout


def test_a_hook_that_records_a_read_imports_no_other_host_and_nothing_heavy(guarded):
    agent = launched(Claude, guarded)
    guarded.write("docs/new.md", "# New\n")
    agent.read("docs/new.md")
    others = (f"hosts.{name}" for name in ("settings", "codex", "gemini", "cursor", "copilot"))
    unwanted = {
        "dataclasses",
        "pathlib",
        "click",
        "rich",
        *(f"kronicle_shims.{n}" for n in ("shims", *others)),
    }
    assert not stayed_in_front(agent) and agent.imported & unwanted == set()


@pytest.mark.parametrize("name", ["limits.yaml", "link.txt"])
@pytest.mark.parametrize("by_shell", [False, True])
def test_a_file_that_another_actor_has_just_tracked_is_a_document(guarded, name, by_shell):
    guarded.write("limits.yaml", "replicas: 3\n")
    (guarded.path / "link.txt").symlink_to("limits.yaml")
    agent = Claude(guarded).start()
    agent.read("docs/deploy.md")
    agent.read(name)
    guarded.kronicle("read", "limits.yaml", "--actor", "other").ok()
    agent.before("ls")
    agent.shell(f"cat {name}") if by_shell else agent.read(name)
    guarded.edit("limits.yaml", "3", "5")
    assert agent.is_refused()


@pytest.mark.parametrize("kind", [Cursor, Copilot])
def test_a_read_of_source_code_still_records_the_instructions_on_the_way(guarded, kind):
    guarded.write("app/AGENTS.md", "Use tabs.\n")
    guarded.write("app/src/main.py", "print()\n")
    agent = kind(guarded).start()
    agent.read("app/src/main.py")
    guarded.edit("app/AGENTS.md", "tabs", "spaces")
    assert agent.is_refused()


def test_a_change_that_was_undone_is_news_again_when_it_comes_back(guarded):
    agent = Gemini(guarded).start()
    agent.read("docs/deploy.md")
    for _ in range(2):
        guarded.edit("docs/deploy.md", "prod-a", "prod-b")
        assert "prod-b" in agent.context(agent.after("ls", ""))
        assert agent.after("ls", "") == {}
        guarded.edit("docs/deploy.md", "prod-b", "prod-a")
        agent.before("ls")
        assert agent.after("ls", "") == {}


def test_the_early_notice_tells_of_a_note_whose_source_changed(guarded):
    guarded.kronicle("put", "source", "-", "--actor", "writer", input="Use db-1.").ok()
    agent = Claude(guarded).start()
    with Workspace(str(guarded.sandbox.data)) as workspace:
        [source] = blocks.select(workspace.local, "content = 'Use db-1.'")
        named = [{"block_id": source.block_id, "content_hash": source.content_hash}]
        note = stored_documents.Put("note", "Migrate db-1 first.", derived_from=named)
        stored_documents.put(workspace, note, "claude:s1")
    assert agent.after("ls", "") == {}
    guarded.kronicle("put", "source", "-", "--actor", "writer", input="Use db-2.").ok()
    assert "db-2" in agent.context(agent.after("ls", ""))
    assert agent.after("ls", "") == {} and agent.is_refused()
