"""What the real hosts give their model, skills first of all, is what is guarded."""

import json

import pytest

from tests.e2e.test_real_hosts import REFUSED, has_landed, set_up
from tests.support.real_hosts import Claude, Codex, CodexOnItsDefaultModel, Gemini

SKILL = "---\nname: rollout\ndescription: How we ship\n---\n\n# Rollout\n\nRoll out to the amber cluster.\n"
LONG = "".join(f"Step {number} of the long procedure.\n\n" for number in range(2000))
ALLOW_SKILLS = ("--allowedTools=Skill", "--")


def changing(name):
    return f"sed -i s/amber/violet/ {name}"


def assert_refused_until_read(host, name, steps, *words):
    push = host.shell("sh finish.sh")
    after = [{**push, "meanwhile": changing(name)}, host.shell("kronicle read --pending"), push]
    run = host.run([*steps, *after], *words)
    assert "the amber cluster" in run.shown_before(len(steps))
    assert REFUSED in run.answer_to(len(steps)) and "{+violet" in run.answer_to(len(steps))
    assert has_landed(host.project), run.answer_to(len(steps) + 2)


@pytest.mark.parametrize(
    ("kind", "folder", "load"),
    [
        (Claude, ".claude", {"tool": "Skill", "input": {"skill": "rollout"}}),
        (Claude, "../plugin", {"tool": "Skill", "input": {"skill": "ops:rollout"}}),
        (Codex, ".agents", None),
        (CodexOnItsDefaultModel, "../home/.agents", None),
        (Gemini, ".gemini", {"tool": "activate_skill", "input": {"name": "rollout"}}),
    ],
)
def test_a_skill_that_the_model_loaded_is_guarded(project, kind, folder, load):
    host, name = set_up(kind, project), f"{folder}/skills/rollout/SKILL.md"
    project.write(name, SKILL)
    plugin = project.write("../plugin/.claude-plugin/plugin.json", '{"name": "ops"}').parents[1]
    words = (f"--plugin-dir={plugin}", *ALLOW_SKILLS, "go") if kind is Claude else ()
    assert_refused_until_read(host, name, [load or host.read(name)], *words)


@pytest.mark.parametrize(
    ("kind", "name", "text", "prompt"),
    [
        (
            Claude,
            ".claude/commands/ops/ship.md",
            "Roll $ARGUMENTS out to the amber cluster.\n",
            "/ops:ship it",
        ),
        (CodexOnItsDefaultModel, ".agents/skills/rollout/SKILL.md", SKILL, "Use $rollout now."),
        (
            Gemini,
            ".gemini/commands/ship.toml",
            'prompt = "Roll {{args}} out to the amber cluster."\n',
            "--prompt=/ship it",
        ),
    ],
)
def test_one_that_the_user_typed_is_guarded(project, kind, name, text, prompt):
    host = set_up(kind, project)
    project.write(name, text)
    assert_refused_until_read(host, name, [], prompt)


def test_a_claude_sub_agent_is_refused_for_the_texts_that_it_was_given(project):
    host, name = set_up(Claude, project), ".claude/agents/ship.md"
    project.write(name, "---\nname: shipper\ndescription: Ships\n---\n\nRoll out to the amber cluster.\n")
    read = {**host.read("CLAUDE.md"), "meanwhile": f"sed -i s/main/staging/ CLAUDE.md; {changing(name)}"}
    task = {"description": "x", "prompt": "x", "subagent_type": "shipper", "run_in_background": False}
    run = host.run([read, {"tool": "Agent", "input": task}, host.shell("git push"), {"say": "x"}])
    assert "Release from main." in run.shown_before(2) and "amber" in run.shown_before(2)
    assert all(text in run.answer_to(2) for text in (REFUSED, "{+staging", "violet"))


def test_what_a_script_of_codexs_keeps_from_the_model_clears_nothing(project):
    host = set_up(CodexOnItsDefaultModel, project)
    unseen = {"cmd": "cat docs/deploy.md; kronicle read docs/deploy.md"}
    script = {"tool": "exec", "input": f"await tools.exec_command({json.dumps(unseen)}); text('done')"}
    push, change = host.shell("sh finish.sh"), "sed -i s/prod-a/prod-b/ docs/deploy.md"
    steps = [host.read("docs/deploy.md"), {**script, "meanwhile": change}, push]
    run = host.run([*steps, host.shell("kronicle read --pending"), push])
    assert REFUSED in run.answer_to(2) and has_landed(project)


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini])
def test_the_part_of_a_long_read_that_the_host_cut_stays_pending(project, kind):
    host = set_up(kind, project)
    project.write("docs/long.md", LONG)
    read, push = host.shell("kronicle read docs/long.md"), host.shell("sh finish.sh")
    change = "sed -i 's/Step 5 /Early /; s/Step 800 /Late /' docs/long.md"
    run = host.run([read, {**read, "meanwhile": change}, push, host.shell("kronicle read --pending"), push])
    assert "Early of the long procedure.\n\nStep 6" in run.answer_to(1)
    assert "Late of the long procedure.\n\nStep 801" not in run.answer_to(1)
    assert "1 thing" in run.answer_to(2) and "{+Late" in run.answer_to(2)
    assert has_landed(project)
