"""What the real hosts give their model, skills first of all, is what is guarded."""

import json
import sys

import pytest

from tests.e2e.test_real_hosts import REFUSED, has_landed, set_up
from tests.support.real_hosts import Claude, Codex, CodexOnItsDefaultModel, Copilot, Gemini, Qwen

SKILL = "---\nname: rollout\ndescription: How we ship\n---\n\n# Rollout\n\nRoll out to the amber cluster.\n"
LONG = "".join(f"Step {number} of the long procedure.\n\n" for number in range(2000))
ALLOW_SKILLS = ("--allowedTools=Skill", "--")


def changing(name):
    return f"sed -i s/amber/violet/ {name}"


def assert_refused_until_read(host, name, steps, *words, **options):
    push = host.shell("sh finish.sh")
    after = [{**push, "meanwhile": changing(name)}, host.shell("kronicle read --pending"), push]
    run = host.run([*steps, *after], *words, **options)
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
        (Copilot, ".github", {"tool": "skill", "input": {"skill": "rollout"}}),
        (Qwen, ".qwen", {"tool": "skill", "input": {"skill": "rollout"}}),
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


def test_a_plugin_installed_from_a_folder_is_guarded_where_claude_reads_it(project):
    host, name = set_up(Claude, project), "../market/all/ops/skills/rollout/SKILL.md"
    project.write(name, SKILL)
    project.write("../market/all/ops/.claude-plugin/plugin.json", '{"name": "ops", "version": "1.0.0"}')
    listed = {"name": "team", "owner": {"name": "x"}, "plugins": [{"name": "ops", "source": "./all/ops"}]}
    project.write("../market/.claude-plugin/marketplace.json", json.dumps(listed))
    install = 'claude plugin marketplace add ../market && claude plugin install ops@team && exec "$@"'
    load = {"tool": "Skill", "input": {"skill": "ops:rollout"}}
    assert_refused_until_read(host, name, [load], *ALLOW_SKILLS, "go", before=["sh", "-c", install, "sh"])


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


WINDOW = """
import json, subprocess, sys
server = subprocess.Popen(["codex", "app-server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
def until(key, value):
    return next(message for message in map(json.loads, server.stdout) if message.get(key) == value)
def ask(method, **params):
    print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
    return until("id", method)["result"]
ask("initialize", clientInfo={"name": "test", "version": "1"})
[found] = ask("hooks/list")["data"]
trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in found["hooks"]}
ask("config/value/write", keyPath="hooks.state", value=trusted, mergeStrategy="upsert")
thread = ask("thread/start", approvalPolicy="never", sandbox="workspace-write")["thread"]["id"]
subprocess.run(sys.argv[1], shell=True, check=True)
ask("turn/start", threadId=thread, input=[{"type": "text", "text": "go"}])
until("method", "turn/completed")
server.stdin.close()
server.wait()
"""


def test_codex_is_refused_for_an_edit_between_its_windows_opening_and_the_first_prompt(project):
    host = set_up(Codex, project)
    window = [sys.executable, "-c", WINDOW, "sed -i s/main/staging/ AGENTS.md"]
    run = host.run([host.shell("git push")], before=window)
    assert "Release from main." in run.shown_before(0)
    assert REFUSED in run.answer_to(0) and "{+staging" in run.answer_to(0)
