"""What counts as a read, and what does not."""

import shlex

import pytest

from tests.support.host_payloads import Claude, Codex, Copilot, Cursor, Gemini
from tests.support.programs import need
from tests.support.sandbox import RUNBOOK

LONG = "".join(f"Step {number} of the long procedure.\n\n" for number in range(2000))


@pytest.fixture
def stale(guarded):
    agent = Claude(guarded).start()
    agent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    return agent


@pytest.mark.parametrize(
    ("line", "clears"),
    [
        ("cat docs/deploy.md", True),
        ("cd docs && cat -- ../runbook.md *.md 2>/dev/null", True),
        ('cat "$PWD/docs/deploy.md"', True),
        ("cat ${HOME}/../repo/docs/deploy.md", True),
        ("head -n 5 docs/deploy.md", True),
        ("sed -n -e '1p;4,6p' docs/deploy.md", True),
        ("head -4 docs/deploy.md", False),
        ("head -c 40 docs/deploy.md", False),
        ("grep prod docs/deploy.md", True),
        ("grep undo docs/deploy.md", False),
        ("cat docs/deploy.md | wc -l", False),
        ("cat docs/deploy.md > /dev/null", False),
        ("x=$(cat docs/deploy.md)", False),
        ("false && cat docs/deploy.md", False),
        ("kronicle read --pending > /dev/null", False),
        ("kronicle read --pending > page.txt", False),
        ("kronicle read --pending | head -n 1", False),
        ("kronicle read --pending 2>&1 | tail -n 50", True),
    ],
)
def test_a_shell_line_clears_only_what_it_showed(stale, line, clears):
    stale.shell(line)
    assert stale.is_refused() != clears


def test_a_line_that_moves_claudes_shell_is_read_from_where_it_began(stale):
    line = "cd docs && cat deploy.md"
    stale.before(line)
    response = {"stdout": stale.text("docs/deploy.md")}
    stale.hook(
        "PostToolUse",
        cwd=stale.path("docs"),
        tool_name="Bash",
        tool_input={"command": line},
        tool_response=response,
    )
    assert not stale.is_refused()


def test_an_older_text_clears_nothing(stale):
    stale.after("cat docs/deploy.md", RUNBOOK)
    stale.read("docs/deploy.md", text=RUNBOOK)
    given = {"file_path": stale.path("docs/deploy.md")}
    stale.hook("PostToolUse", tool_name="Read", tool_input=given, tool_response={"type": "file_unchanged"})
    assert stale.is_refused()


def test_a_change_between_a_first_read_and_its_hook_is_pending(guarded):
    agent = Claude(guarded).start()
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    agent.read("docs/deploy.md", text=RUNBOOK)
    assert agent.is_refused()


@pytest.mark.parametrize("line", ["cat docs/deploy.md", "head -n 5 docs/deploy.md"])
@pytest.mark.parametrize("text", [RUNBOOK.replace("prod-a", "prod-b"), "# Deploy\n"])
def test_a_change_while_the_rest_of_the_line_runs_is_pending(guarded, line, text):
    agent = Codex(guarded).start()
    agent.before(f"{line} && make test")
    output = agent.run(line).stdout
    guarded.write("docs/deploy.md", text)
    agent.after(f"{line} && make test", output + "All passed.\n")
    assert agent.is_refused()
    agent.shell(line)
    agent.shell("kronicle read --pending")
    assert not agent.is_refused()


def test_a_paragraph_removed_after_cat_ran_stays_pending(guarded):
    agent = Codex(guarded).start()
    agent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "Deploys go to prod-a first.\n\n", "")
    agent.after("cat docs/deploy.md", RUNBOOK)
    assert agent.is_refused()


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini])
def test_output_that_the_host_cut_covers_only_what_is_left(guarded, kind):
    guarded.write("docs/long.md", LONG)
    agent = kind(guarded).start()
    output = f"{LONG[:5000]}…9 tokens truncated…{LONG[-5000:]}" if kind is Codex else LONG
    agent.after("cat docs/long.md", output, **({"persistedOutputPath": "x"} if kind is Claude else {}))
    guarded.edit("docs/long.md", "Step 500 of", "Stage 500 of")
    assert not agent.is_refused()
    guarded.edit("docs/long.md", "Step 5 of", "Stage 5 of")
    assert agent.is_refused()


def test_only_documents_are_tracked(guarded):
    counted = ["runbooks/db/failover.md", "app/docs/a.md", "app/AGENTS.md", "tracked.yaml", "README.md"]
    ignored = [
        "docs/conf.py",
        "src/main.py",
        "../outside.md",
        "node_modules/x/docs/a.md",
        "node_modules/x/CLAUDE.md",
    ]
    for name in counted + ignored:
        guarded.write(name, f"About {name}.\n")
    guarded.kronicle("track", "tracked.yaml").ok()
    agent = Claude(guarded).start()
    agent.shell(f"cat {' '.join(counted + ignored)}").ok()
    for name in counted + ignored:
        guarded.write(name, "Changed.\n")
    assert {item["path"] for item in guarded.pending("--actor", "claude:s1")} == set(map(agent.path, counted))


@pytest.mark.parametrize("folder", ["ops/guides", "./ops/guides/", "{}/ops"])
def test_the_folders_can_be_chosen(guarded, folder):
    guarded.kronicle("setup", "claude", "--doc-folders", folder.format(guarded.path)).ok()
    guarded.write("ops/guides/a.md", "One.\n")
    agent = Claude(guarded).start()
    agent.shell("cat ops/guides/a.md docs/deploy.md")
    guarded.write("docs/deploy.md", "Two.\n")
    assert not agent.is_refused()
    guarded.write("ops/guides/a.md", "Two.\n")
    assert agent.is_refused()


def test_files_that_the_agent_adds_and_deletes_are_not_pending(guarded):
    agent = Codex(guarded).start()
    agent.read("docs/deploy.md")
    guarded.write("AGENTS.md", "New rule.\n")
    (guarded.path / "docs/deploy.md").unlink()
    agent.patch("*** Add File: AGENTS.md\n+New rule.\n*** Delete File: docs/deploy.md")
    assert not agent.is_refused()
    guarded.write("AGENTS.md", "Other rule.\n")
    assert agent.is_refused()


@pytest.mark.parametrize("kind", [Cursor, Copilot])
def test_opening_a_file_loads_the_instructions_on_its_way_once(guarded, kind):
    guarded.write("app/AGENTS.md", "One.\n")
    guarded.write("app/src/main.py", "pass\n")
    agent = kind(guarded).start()
    agent.read("app/src/main.py")
    guarded.write("app/AGENTS.md", "Two.\n")
    agent.read("app/src/main.py")
    assert agent.is_refused()


@pytest.mark.parametrize("command", ["kronicle read --pending", "kronicle read --json docs/deploy.md"])
def test_a_read_on_a_read_only_store_is_recorded_by_the_hook(stale, command):
    data = shlex.quote(str(stale.project.sandbox.data))

    def sandboxed(line):
        script = f"mount --bind {data} {data} && mount -o remount,bind,ro {data} && {line}"
        return stale.run([need("unshare"), "--map-root-user", "--mount", "sh", "-c", script])

    assert sandboxed("git push").exit_code == 77
    read = sandboxed(command)
    assert "cannot record this read" in read.stderr
    assert sandboxed("git push").exit_code == 77
    assert "has now been recorded" in stale.context(stale.after(command, read.stdout + read.stderr))
    sandboxed("git push").ok()


def test_the_hook_does_not_record_the_page_after_the_one_shown(guarded):
    agent = Claude(guarded).start()
    agent.read("docs/deploy.md")
    guarded.write("docs/deploy.md", RUNBOOK + "\n" + LONG[:10_000])
    assert "Run the same command again" in agent.shell("kronicle read --pending").stdout
    assert agent.is_refused()
