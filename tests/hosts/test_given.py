"""A session starts with the text that its host gave it, and no other session reads for it."""

import json
import time

import pytest

from tests.support.host_payloads import Claude, Codex, Gemini

FILES = {
    "../home/.codex/AGENTS.md": "Be brief.\n",
    "AGENTS.md": "Use amber.\n\nAsk first.\n",
    "app/AGENTS.md": "Use tabs.\n",
}
GIVEN = "Be brief.\n\n--- project-doc ---\n\nUse amber.\n\nAsk first.\n\n\nUse tabs.\n"


@pytest.mark.parametrize(
    ("name", "text", "told"),
    [
        ("AGENTS.md", FILES["AGENTS.md"], ""),
        ("AGENTS.md", "Use violet.\n\nAsk first.\n", "violet"),
        ("AGENTS.md", "Use amber.\n", "Ask first."),
        ("app/AGENTS.md", "Use spaces.\n", "spaces"),
        ("../home/.codex/AGENTS.md", "Be thorough.\n", "thorough"),
    ],
)
def test_codex_starts_with_the_text_in_its_transcript(guarded, name, text, told):
    for each, before in {**FILES, name: text}.items():
        guarded.write(each, before)
    state = {"type": "world_state", "payload": {"state": {"agents_md": {"text": GIVEN}}}}
    transcript = guarded.write(
        "../transcript.jsonl", f'{{"type": "session_meta"}}\n{json.dumps(state)}\n{{"cut'
    )
    agent = Codex(guarded)
    agent.start(transcript_path=str(transcript), cwd=agent.path("app"))
    result = agent.run("git push")
    assert result.exit_code == (77 if told else 0) and told in result.stderr


@pytest.mark.parametrize(("opened", "exit_code"), [(-60, 77), (60, 0)])
def test_without_a_transcript_a_file_written_since_the_window_opened_is_pending(guarded, opened, exit_code):
    guarded.write("AGENTS.md", "Use violet.\n")
    moment = f"{int((time.time() + opened) * 1000):012x}"
    agent = Codex(guarded, session=f"{moment[:8]}-{moment[8:]}-7abc-8def-0123456789ab").start()
    assert agent.run("git push").exit_code == exit_code


@pytest.mark.parametrize("name", ["CLAUDE.md", "CLAUDE.local.md"])
def test_a_sub_agent_starts_with_the_launchs_files_whatever_its_parent_has_read_since(guarded, name):
    guarded.write("CLAUDE.md", "Use amber.\n")
    parent = Claude(guarded).start()
    guarded.write(name, "Use violet.\n")
    parent.shell("kronicle read --pending")
    assert not parent.is_refused()
    assert Claude(guarded, agent="a1").start().is_refused()
    parent.start("compact")
    assert not Claude(guarded, agent="a2").start().is_refused()


def inheriting(kind, project, **options):
    agent = kind(project, **options)
    agent.env = {"KRONICLE_ACTOR": "night-shift"}
    return agent.start()


@pytest.mark.parametrize(
    ("kind", "second"),
    [(Claude, {"session": "inner"}), (Claude, {"agent": "a1"}), (Gemini, {"session": "inner"})],
)
def test_sessions_that_inherit_one_actor_do_not_clear_each_other(guarded, kind, second):
    guarded.write(kind.instructions, "Use amber.\n")
    guarded.write("finish.sh", "git push\n")
    first = inheriting(kind, guarded)
    guarded.write(kind.instructions, "Use violet.\n")
    other = inheriting(kind, guarded, **second)
    other.shell("kronicle read --pending").ok()
    assert [agent.shell("sh finish.sh").exit_code for agent in (other, first)] == [0, 77]
    other.end()
    assert first.is_refused() and guarded.pending("--actor", "night-shift")


def test_the_name_passes_on_when_its_session_ends(guarded):
    inheriting(Claude, guarded).end()
    inheriting(Claude, guarded, session="next").read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    assert guarded.pending("--actor", "night-shift")


def test_a_host_that_an_agent_without_hooks_starts_does_not_read_for_it(guarded):
    guarded.write("CLAUDE.md", "Use amber.\n")
    start = json.dumps(Claude(guarded).payload("SessionStart", source="startup"))
    script = 'echo "Use violet." > CLAUDE.md; echo "$0" | kronicle hook claude; git push'
    assert guarded.kronicle("run", "--", "sh", "-c", script, start).exit_code == 77
