"""A day of ordinary work on each real host meets no refusal, until a teammate's change is pulled."""

import pytest

from tests.support.real_hosts import Claude, Codex, Gemini
from tests.support.sandbox import RUNBOOK

REFUSED = "kronicle: did NOT run"
PLAN = "Plan\n====\n\n* Ship the *queue*.\n* Tell support.\n\n|step|owner|\n|-|-|\n|ship|ops|\n"
PUSH = (
    "git add -A && git commit -q --allow-empty -m work && git push -q -u origin HEAD && echo pushed-$((6*7))"
)
TEAMMATE = (
    "git clone -q ../remote.git ../theirs && cd ../theirs && printf '\\nFROZEN: no deploys.\\n' >> docs/deploy.md"
    " && git commit -qam freeze && git push -q"
)


def set_up(kind, project):
    """The branch `old` has neither the instructions nor the documents' latest texts."""
    host = kind(project)
    project.sandbox.link("prettier")
    project.write("docs/deploy.md", RUNBOOK)
    project.run("git init -q --bare ../remote.git && git remote add origin ../remote.git").ok()
    project.run("git add . && git commit -qm docs && git branch old").ok()
    project.write(host.instructions, "# Rules\n\n* Release from main.\n* Never deploy on Fridays.\n")
    project.write("plans/queue.md", PLAN)
    project.run("git add . && git commit -qm rules && git push -qu origin main").ok()
    project.kronicle("setup", host.name, "--doc-folders", ".").ok()
    return host


def by_sub_agent(host, steps):
    if host.name == "claude":
        task = {"description": "x", "prompt": "x", "subagent_type": "general-purpose"}
        return [{"tool": "Agent", "input": {**task, "run_in_background": False}, "apart": steps}]
    if host.name == "gemini":
        report = {"tool": "complete_task", "input": {"result": {"response": "x"}}}
        return [
            {
                "tool": "invoke_agent",
                "input": {"agent_name": "generalist", "prompt": "x"},
                "apart": [*steps, report],
            }
        ]
    # Codex's runs beside its parent, which waits for its last step.
    spawn = {"tool": "spawn_agent", "namespace": "multi_agent_v1", "input": {"message": "x"}}
    wait = host.shell("until [ -e $TMPDIR/done ]; do sleep 0.2; done")
    return [{**spawn, "apart": [*steps, host.shell("touch $TMPDIR/done")]}, wait]


@pytest.mark.parametrize("kind", [Claude, Codex, Gemini])
def test_no_push_is_refused_until_a_teammates_change_is_pulled(project, kind):
    host = set_up(kind, project)
    push = host.shell(PUSH)
    edit = host.edit("docs/deploy.md", "Run `deploy undo`.", "Run `deploy revert`.")
    work = [
        [host.read("docs/deploy.md"), host.read("plans/queue.md")],
        [host.shell("sed -i s/prod-a/prod-b/ docs/deploy.md")],
        [host.shell(f"cat >> {host.instructions} <<'END'\n\nKeep plans short.\nEND")],
        [host.shell(f"sed -i s/prod-b/prod-c/ docs/deploy.md && {PUSH}")],
        [host.shell(f"PATH={project.sandbox.bin} prettier --write .")],
        [host.shell("mkdir plans/done && git mv plans/queue.md plans/done/")],
        by_sub_agent(host, [host.read("docs/deploy.md"), edit]),
        [host.shell("git switch -q old")],
        [host.shell("git switch -q main")],
    ]
    day = [step for steps in work for step in (*steps, push)]
    # Codex's sandbox keeps .git read-only unless it is named.
    words = [f"--add-dir={project.path / '.git'}", "go"] if kind is Codex else []
    run = host.run([*day, {**host.shell("git pull -q"), "meanwhile": TEAMMATE}, push], *words)

    before_the_pull = run.shown_before(len(day))
    assert REFUSED not in before_the_pull and "you relied on" not in before_the_pull
    for answer in (run.answer_to(at) for at, step in enumerate(day) if step is push):
        assert "pushed-42" in answer
    assert "branch old is older" in before_the_pull
    assert kind is Gemini or before_the_pull.count("your sub-agent changed docs/deploy.md") == 1
    pushed = project.run("git -C ../remote.git show main:docs/deploy.md main:plans/done/queue.md").ok().stdout
    assert "prod-c" in pushed and "deploy revert" in pushed and "- Ship the _queue_." in pushed

    refusal = run.answer_to(len(day) + 1)
    assert (
        REFUSED in refusal and "1 thing" in refusal and "came with a pull" in refusal and "FROZEN" in refusal
    )
