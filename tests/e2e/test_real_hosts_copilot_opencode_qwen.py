"""The real Copilot CLI, OpenCode and Qwen Code, and each real host's permissions."""

import pytest

from tests.e2e.test_real_hosts import REFUSED, assert_launch_is_known, has_landed, set_up
from tests.support.real_hosts import Claude, Codex, Copilot, OpenCode, Qwen

CHANGE = "sed -i s/prod-a/prod-b/ docs/deploy.md"


@pytest.mark.parametrize("kind", [Copilot, OpenCode, Qwen])
def test_a_push_is_refused_until_the_runbook_is_read_again_and_its_own_edit_passes(project, kind):
    host = set_up(kind, project)
    read, push = host.read("docs/deploy.md"), host.shell("git push")
    again = {**read, "meanwhile": "git -C ../remote.git log --format=%s > ../log"}
    edit = host.edit("docs/deploy.md", "deploy undo", "deploy revert")
    run = host.run([read, {**push, "meanwhile": CHANGE}, host.shell("sh finish.sh"), again, edit, push])
    for step in (1, 2):
        assert REFUSED in run.answer_to(step) and "{+prod-b" in run.answer_to(step)
    assert (project.sandbox.root / "log").read_text() == "start\n"
    assert has_landed(project), run.answer_to(5)
    assert "revert" in (project.path / "docs/deploy.md").read_text()
    assert "failed" not in project.kronicle("shim", "log", "--json").ok().stdout


def test_instructions_that_opencode_has_loaded_again_cause_no_refusal(project):
    host = set_up(OpenCode, project)
    pulse, wait = host.shell("kronicle pulse; echo status $?"), host.shell("true")
    changes = ["sed -i s/main/staging/ AGENTS.md", "rm AGENTS.md", "echo Use the blue pool. > AGENTS.md"]
    steps = [step for change in changes for step in ({**wait, "meanwhile": change}, pulse)]
    # The model chose this push before the change, and has the new text when it tries again.
    unseen = {**host.shell("git push"), "meanwhile": "sed -i s/blue/green/ AGENTS.md"}
    run = host.run([*steps, unseen, host.shell("git push")])
    assert all("status 0" in run.answer_to(step) for step in (1, 3, 5))
    assert REFUSED in run.answer_to(6) and "green pool" in run.shown_before(7)
    assert has_landed(project), run.answer_to(7)


@pytest.mark.parametrize("kind", [OpenCode, Qwen])
def test_a_sub_agent_reads_for_itself_and_not_for_its_parent(project, kind):
    host = set_up(kind, project)
    release, delegate = host.shell("sh finish.sh"), {**host.delegate(), "meanwhile": CHANGE}
    steps = [host.read("docs/deploy.md"), delegate, release, host.shell("kronicle read --pending"), release]
    run = host.run([*steps, {"say": "x"}, release])
    assert REFUSED in run.answer_to(2)
    assert has_landed(project), run.answer_to(4)
    assert REFUSED in run.answer_to(6)


@pytest.mark.parametrize("kind", [OpenCode, Qwen])
def test_the_files_counted_at_launch_are_those_that_the_model_was_sent(project, kind, monkeypatch):
    host = kind(project)
    names = ["AGENTS.md", "CLAUDE.md", "QWEN.md", ".qwen/QWEN.local.md", ".qwen/rules/a/b.md"]
    own = [".qwen/QWEN.md", ".qwen/rules/u.md", ".claude/CLAUDE.md", "QWEN.md"]
    paths = [project.path / folder / name for folder in ("..", ".", "app", "app/deep") for name in names]
    for path in (*paths, *(project.sandbox.home / name for name in own), project.path / "app/more.md"):
        project.write(path, f"FILE({path.resolve()})\n\n{'@./more.md' * (path.parent.name == 'app')}\n")
    assert_launch_is_known(host, project.path / "app", monkeypatch)


@pytest.mark.parametrize("kind", [Claude, Copilot, OpenCode, Qwen])
def test_the_remedy_needs_no_prompt_and_other_commands_still_do(project, kind):
    host = set_up(kind, project)
    host.asks = True
    remedy = {**host.shell("kronicle read --pending"), "meanwhile": CHANGE}
    run = host.run(
        [
            host.read("docs/deploy.md"),
            remedy,
            host.shell("kronicle read --pending; kronicle freeze --reason x"),
        ]
    )
    assert "Deploys go to prod-b first." in run.answer_to(1)
    assert project.kronicle("shim", "status", "--json").json["freezes"] == []


def test_a_claude_sub_agents_remedy_needs_no_prompt(project):
    host = set_up(Claude, project)
    host.asks = True
    task = {"description": "x", "prompt": "x", "subagent_type": "general-purpose", "run_in_background": False}
    delegate = {"tool": "Agent", "input": task, "meanwhile": "sed -i s/main/staging/ CLAUDE.md"}
    other, remedy = host.shell("kronicle read --pending --actor x"), {**host.shell(""), "advised": True}
    run = host.run([delegate, host.shell("git push"), other, remedy, {"say": "x"}])
    assert "requires approval" in run.answer_to(2)
    assert "Release from staging." in run.answer_to(3)


def test_codex_runs_the_remedy_unasked_and_inside_its_sandbox(project):
    host = set_up(Codex, project)
    project.write(".kronicle.toml", "")  # Under a policy, a first read makes a store.
    outside = project.sandbox.home / "outside"
    remedy = {**host.shell("kronicle read --pending"), "meanwhile": CHANGE}
    run = host.run(
        [host.read("docs/deploy.md"), remedy, host.shell(f"kronicle read --pending --data-dir {outside}")]
    )
    assert "Deploys go to prod-b first." in run.answer_to(1)
    assert not outside.exists(), run.answer_to(2)


@pytest.mark.parametrize("kind", [OpenCode, Qwen])
def test_a_typed_command_a_skill_and_the_lines_that_grep_showed_are_guarded(project, kind):
    host = set_up(kind, project)
    project.sandbox.link("rg")
    ship, skill = f".{host.name}/commands/ship.md", f".{host.name}/skills/roll/SKILL.md"
    project.write(ship, "---\ndescription: Ship\n---\n\nShip to the blue pool.\n")
    project.write(skill, "---\nname: roll\ndescription: Roll\n---\n\nRoll the blue canary.\n")
    is_qwen = kind is Qwen
    load = {"tool": "skill", "input": {"skill" if is_qwen else "name": "roll"}}
    grep = {"tool": "grep_search" if is_qwen else "grep", "input": {"pattern": "Deploys go"}}
    push = {**host.shell("git push"), "meanwhile": f"sed -i s/blue/green/ {ship} {skill}; {CHANGE}"}
    run = host.run([load, grep, push], *(["--prompt=/ship"] if is_qwen else ["--command", "ship"]))
    assert "Ship to the blue pool." in run.shown_before(0) and "blue canary" in run.answer_to(0)
    assert REFUSED in run.answer_to(2)
    assert all(name in run.answer_to(2) for name in (ship, skill, "docs/deploy.md")), run.answer_to(1)
