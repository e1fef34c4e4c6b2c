"""Skills, slash commands and sub-agent definitions are documents."""

import json

import pytest

from tests.support.host_payloads import Claude, Codex, Copilot, Cursor, Gemini

TEXT = "---\nname: rollout\ndescription: How we ship\n---\n\nRoll out to the amber cluster.\n"
SKILL, PLUGIN = "skills/rollout/SKILL.md", "../home/.claude/plugins/cache/team/ops/1.0"


def skill_tool(name):
    return lambda agent: agent.hook("PostToolUse", tool_name="Skill", tool_input={"skill": name})


def event(name, **fields):
    return lambda agent: agent.hook(name, **fields)


@pytest.mark.parametrize(
    ("kind", "name", "load"),
    [
        (Claude, f".claude/{SKILL}", skill_tool("rollout")),
        (Claude, ".claude/skills/other-name/SKILL.md", skill_tool("rollout")),
        (Claude, f"../home/.claude/{SKILL}", skill_tool("rollout")),
        (Claude, ".claude/skills/changelog/SKILL.md", skill_tool("changelog")),
        (Claude, ".claude/commands/release-notes.md", skill_tool("release-notes")),
        (Claude, f"{PLUGIN}/{SKILL}", skill_tool("ops:rollout")),
        (Claude, ".claude/commands/ops/ship.md", event("UserPromptExpansion", command_name="ops:ship")),
        (Claude, f"../home/.claude/{SKILL}", lambda agent: agent.read(f"../home/.claude/{SKILL}")),
        (Codex, f".agents/{SKILL}", event("UserPromptSubmit", prompt="Now use $rollout.")),
        (Codex, f"../home/.agents/{SKILL}", lambda agent: agent.shell(f"cat ~/.agents/{SKILL}")),
        (Gemini, f".gemini/{SKILL}", lambda agent: agent.tool("activate_skill", {"name": "rollout"})),
        (Gemini, ".gemini/agents/x.md", lambda agent: agent.tool("invoke_agent", {"agent_name": "rollout"})),
        (Copilot, f".github/{SKILL}", lambda agent: agent.tool("skill", {"skill": "rollout"}, "Loaded.")),
        (Copilot, f".github/{SKILL}", event("userPromptSubmitted", prompt="/rollout")),
        (Cursor, ".cursor/commands/ship.md", event("beforeSubmitPrompt", prompt="/ship now")),
    ],
)
def test_a_definition_is_guarded_once_it_has_been_loaded(guarded, kind, name, load):
    guarded.run("git init -q ~").ok()
    guarded.write(f"{PLUGIN}/.claude-plugin/plugin.json", '{"name": "ops"}')
    guarded.write(name, TEXT)
    agent, other = kind(guarded).start(), kind(guarded, session="other").start()
    load(agent)
    assert not agent.is_refused()
    guarded.write(name, TEXT + "\nNever on a Friday.\n")
    assert agent.is_refused() and not other.is_refused()


def test_a_command_of_geminis_is_known_by_the_prompt_that_it_became(guarded):
    for name in ("amber", "teal"):
        guarded.write(f".gemini/commands/{name}.toml", f'prompt = """\nShip {{{{args}}}} to {name}.\n"""\n')
    agent = Gemini(guarded).start()
    agent.hook("BeforeAgent", prompt="Ship the shop to amber.\n")
    guarded.edit(".gemini/commands/teal.toml", "Ship", "Send")
    assert not agent.is_refused()
    guarded.edit(".gemini/commands/amber.toml", "Ship", "Send")
    assert agent.is_refused()


@pytest.mark.parametrize("changed", [".claude/agents/x.md", f".claude/{SKILL}"])
def test_a_sub_agent_relies_on_its_definition_and_the_skills_that_it_lists(guarded, changed):
    guarded.write(
        ".claude/agents/x.md", "---\nname: shipper # ours\nskills:\n  - rollout\n---\n\nUse amber.\n"
    )
    guarded.write(f".claude/{SKILL}", TEXT)
    parent = Claude(guarded).start()
    child = Claude(guarded, agent="a1").start(agent_type="shipper")
    guarded.edit(changed, "amber", "violet")
    assert child.is_refused() and not parent.is_refused()


@pytest.mark.parametrize("was_loaded", [False, True])
def test_loading_a_changed_skill_clears_nothing_since_the_host_may_have_kept_the_old_text(
    guarded, was_loaded
):
    guarded.write(f".claude/{SKILL}", TEXT)
    agent = Claude(guarded).start()
    if was_loaded:
        skill_tool("rollout")(agent)
    guarded.edit(f".claude/{SKILL}", "amber", "violet")
    skill_tool("rollout")(agent)
    assert "violet" in agent.shell("git push").stderr
    agent.read(f".claude/{SKILL}")
    skill_tool("rollout")(agent)
    assert not agent.is_refused()


def test_a_plugin_is_found_through_the_hosts_list_or_else_named_as_unguarded(guarded):
    folder = guarded.write(f"../plugins/ops/{SKILL}", TEXT).parents[2]
    guarded.run("git init -q ../plugins").ok()
    agent = Claude(guarded).start()
    assert "ops:rollout" in agent.context(skill_tool("ops:rollout")(agent))
    listed = {"plugins": {"ops@team": [{"installPath": str(folder)}]}}
    guarded.write("../home/.claude/plugins/installed_plugins.json", json.dumps(listed))
    assert skill_tool("ops:rollout")(agent) == skill_tool("built-in")(agent) == {}
    guarded.edit(folder / SKILL, "amber", "violet")
    assert agent.is_refused()


def test_a_skill_that_is_linked_in_from_another_repository_applies_here(guarded):
    other = guarded.sandbox.project("other")
    other.write(SKILL, TEXT)
    guarded.run("mkdir .claude && ln -s ../../other/skills .claude/skills").ok()
    agent = Claude(guarded).start()
    skill_tool("rollout")(agent)
    other.edit(SKILL, "amber", "violet")
    assert agent.is_refused()


def test_a_skill_opened_in_another_project_applies_there_only(guarded):
    other = guarded.sandbox.project("other")
    path = other.write(f".claude/{SKILL}", TEXT)
    agent = Claude(guarded).start()
    agent.read(path)
    other.edit(path, "amber", "violet")
    assert not agent.is_refused() and agent.refusal(agent.before("git -C ../other push"))
