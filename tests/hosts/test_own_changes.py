"""Whose change it is: an agent is never refused for its own work, and always for somebody else's."""

import pytest

from tests.support.host_payloads import AGENTS, Claude, Codex, Gemini
from tests.support.sandbox import RUNBOOK

DOC = "docs/deploy.md"
UNTIDY = (
    "Steps\n=====\n\n* Drain the *queue*.\n* Restart.\n\n1. Tag\n1. Push\n\n|env|zone|\n|-|-|\n|prod|1|\n"
)
TIDY = (
    "# Steps\n\n- Drain the _queue_.\n- Restart.\n\n1. Tag\n2. Push\n\n"
    "| env  | zone |\n| ---- | ---- |\n| prod | 1    |\n"
)


@pytest.fixture
def agent(guarded):
    return reading(Claude, guarded)


def reading(kind, project, text=RUNBOOK):
    project.write(DOC, text)
    project.run("git add . && git commit -qm docs && git push -q").ok()
    agent = kind(project).start()
    agent.read(DOC)
    return agent


def behind(agent):
    return [item["diff"] for item in agent.run("kronicle pending --json").json["pending"]]


def script(project, line):
    """A line that does that, and whose own words say nothing of it."""
    project.write("../script", line)
    return "sh ../script"


def formatter(project, text=TIDY):
    project.write("../formatted", text)
    return script(project, f"cp ../formatted {DOC}")


@pytest.mark.parametrize(
    "line",
    [
        f"sed -i s/prod-a/prod-b/ {DOC}",
        f"sed -i.bak -e 's/## Target/## Goal/' -e 's/\\bundo/revert/' {DOC}",
        f"sed -i 's/ploy/livery/; s/first\\./first!/' {DOC}",
        "cd docs && printf '\\nAsk first.\\n\\n## Later\\n' >> deploy.md && cd ..",
        f"cat > {DOC} <<'END'\n# Deploy\n\nDon't.\nEND\ntrue",
        f"echo 'Ask first.' | tee -a {DOC}",
        "grep -rl prod-a docs | xargs sed -i s/prod-a/prod-b/",
        "find docs -name '*.md' -exec perl -pi -e s/prod-a/prod-b/ {} +",
        'for f in docs/*.md; do sed s/prod-a/prod-b/ "$f" > t && mv t "$f"; done',
        f"echo '# Deploy' > $PWD/{DOC} && echo Later. >> {DOC}",
        f"sed -i -e 's/^## /### /' -e '$aLater.' {DOC}",
        f"git switch -qc work && sed -i s/prod-a/prod-b/ {DOC} && git commit -qam b && git switch -q main"
        " && git merge -q work && touch x && git add x",
        "find docs -name '*.md' -delete",
        f"rm {DOC}",
        f"mv {DOC} {DOC}.bak",
        f"cat >> {DOC} <<'END'\n\nexport DB_PASSWORD=Xk29fjs8Lq0zP\nEND\ntrue",
        "python3 -c \"import pathlib; p = pathlib.Path('docs') / 'deploy.md'; "
        "p.write_text(p.read_text().replace('prod-a', 'prod-b'))\"",
        "git rm -rq docs",
        f"git mv {DOC} docs/ship.md && sed -i s/prod-a/prod-b/ docs/ship.md",
    ],
)
def test_its_own_shell_edit_passes_in_the_same_line_and_later(agent, line):
    assert agent.shell(f"{line} && git commit -qam work && git push -q").ok().stderr == ""
    assert behind(agent) == []


@pytest.mark.parametrize("kind", AGENTS)
def test_it_is_not_told_of_its_own_edit_and_stays_guarded(guarded, kind):
    agent, line = reading(kind, guarded), f"sed -i s/prod-a/prod-b/ {DOC}"
    agent.before(line)
    agent.run(line).ok()
    assert agent.context(agent.after(line, "")) == ""
    guarded.edit(DOC, "prod-b", "prod-c")
    assert behind(agent) == ["Deploys go to [-prod-b-]{+prod-c+} first."]


@pytest.mark.parametrize("kind", [Claude, Gemini])
def test_a_strangers_edit_during_the_call_stays_pending(guarded, kind):
    agent = reading(kind, guarded)
    stranger = script(guarded, f"sed -i s/undo/revert/ {DOC}")
    refused = agent.shell(f"sed -i s/prod-a/prod-b/ {DOC} && {stranger} && git push")
    assert refused.exit_code == 77 and "prod-b" not in refused.stderr
    assert behind(agent) == ["Run `deploy [-undo-]{+revert+}`."]


@pytest.mark.parametrize(
    ("line", "meanwhile"),
    [
        (f"grep -c 'prod-a prod-b' {DOC} > ../count", "s/prod-a/prod-b/"),
        (f"python3 -c \"print('prod-a prod-b' in open('{DOC}').read())\"", "s/prod-a/prod-b/"),
        (f"echo 'Do not ask.' >> {DOC}", "s/Deploys go/Deploys not go/"),
        (f"sed -i s/undo/revert/ {DOC}", "s/first\\./first/"),
        (f"sed -i s/Target/Goal/ {DOC}", "s/first\\./first?/"),
        (f"printf '# Deploy\\n\\nLater.\\n' > {DOC}", "/Later/d"),
    ],
)
def test_words_that_merely_stand_in_the_line_excuse_nothing(agent, line, meanwhile):
    agent.shell(f"{line}; {script(agent.project, f'''sed -i '{meanwhile}' {DOC}''')}").ok()
    assert agent.is_refused()


@pytest.mark.parametrize("kind", [Claude, Gemini])
def test_what_was_pending_before_the_call_stays_so(guarded, kind):
    agent = reading(kind, guarded)
    guarded.edit(DOC, "prod-a", "prod-b")
    agent.shell("true")
    agent.shell(f"sed -i 's/prod-a/prod-b/; s/undo/revert/' {DOC}")
    agent.shell("mkdir done && mv docs done/")
    assert behind(agent) == ["Deploys go to [-prod-a-]{+prod-b+} first."]
    assert "done/docs/deploy.md" in agent.shell("git push").stderr


def test_a_patch_that_moves_a_file_keeps_it_guarded(guarded):
    agent = reading(Codex, guarded)
    guarded.run(f"mv {DOC} ship.md && sed -i s/prod-a/prod-b/ ship.md").ok()
    lines = "-Deploys go to prod-a first.\n+Deploys go to prod-b first."
    agent.patch(f"*** Update File: {DOC}\n*** Move to: ship.md\n@@\n{lines}")
    guarded.edit("ship.md", "undo", "revert")
    assert behind(agent) == ["Run `deploy [-undo-]{+revert+}`."]


@pytest.mark.parametrize(
    "line",
    [
        "bash -c 'mv docs/{deploy,ship}.md'",
        f"mv {DOC} docs/$(date +%F)-deploy.md",
        'mkdir docs/done && for f in docs/*.md; do mv "$f" "docs/done/$(basename $f)"; done',
    ],
)
def test_a_file_stays_guarded_under_a_name_that_the_shell_made(agent, line):
    agent.shell(f"{line} && git push -q").ok()
    agent.project.run("grep -rl prod-a docs | xargs sed -i s/prod-a/prod-b/").ok()
    assert behind(agent) == ["Deploys go to [-prod-a-]{+prod-b+} first."]


def test_a_file_that_cannot_be_found_after_its_move_is_missed(agent):
    agent.shell(f"touch docs/a.md && mv {DOC} docs/$(date +%F).md").ok()
    assert agent.is_refused()


def test_a_file_that_it_moved_on_a_branch_is_guarded_under_its_old_name_on_another(agent):
    agent.shell(f"git switch -qc work && git mv {DOC} done.md && git commit -qm done").ok()
    agent.shell("git switch -q main && git push -q").ok()
    agent.project.edit(DOC, "prod-a", "prod-b")
    assert behind(agent) == ["Deploys go to [-prod-a-]{+prod-b+} first."]


def test_its_own_edit_on_an_older_branch_shows_no_rule_as_removed(guarded):
    guarded.run("git add . && git commit -qm old && git branch old").ok()
    agent = reading(Claude, guarded, f"{RUNBOOK}\nNever on Fridays.\n")
    agent.shell("git switch -q old").ok()
    pushed = agent.shell(f"sed -i s/prod-a/prod-b/ {DOC} && git commit -qam b && git push -qu origin old")
    assert "branch old is older" in pushed.ok().stderr and behind(agent) == []
    guarded.run(f"sed -i s/prod-b/prod-a/ {DOC} && git commit -qam back").ok()
    assert agent.is_refused()


def test_a_file_that_it_did_not_name_is_still_missed(agent):
    agent.shell(f"rm -f docs/other.md; {script(agent.project, f'rm {DOC}')}")
    assert agent.is_refused()


def test_a_moved_instruction_file_is_not_a_new_one(guarded):
    guarded.write("CLAUDE.md", "Release from main.\n")
    agent = Claude(guarded).start()
    agent.shell("mkdir .claude && mv CLAUDE.md .claude/ && git push -q").ok()
    guarded.edit(".claude/CLAUDE.md", "main", "stable")
    assert behind(agent) == ["Release from [-main-]{+stable+}."]


def test_a_formatter_passes_but_not_what_changed_beside_it(guarded):
    agent = reading(Codex, guarded, UNTIDY)
    agent.shell(f"{formatter(guarded)} && git push -q").ok()
    assert behind(agent) == []
    agent.shell(formatter(guarded, UNTIDY.replace("|1|", "|2|")))
    [change] = behind(agent)
    assert "prod" in change


def test_a_block_whose_tree_has_changed_costs_that_block_alone(guarded):
    agent = reading(Claude, guarded, f"{UNTIDY}\nWait.  Then go.\n\n```json\n[1,2]\n```\n")
    agent.shell(formatter(guarded, f"{TIDY}\nWait. Then go.\n\n```json\n[1, 2]\n```\n")).ok()
    [diff] = behind(agent)
    assert "json" in diff


@pytest.mark.parametrize("start", ["cat >", "tee"])
def test_a_new_document_that_it_spelled_out_is_guarded(agent, start):
    agent.shell(f"{start} plan.md <<'END'\n# Plan\n\nShip on Monday.\nEND\ndate > log.md && git push -q").ok()
    agent.project.run("sed -i s/Monday/Friday/ plan.md && echo Later. >> log.md").ok()
    assert behind(agent) == ["Ship on [-Monday-]{+Friday+}."]


def test_a_formatter_teaches_a_reader_of_a_part_no_more(guarded):
    guarded.write(DOC, "* One.\n\nText.\n\n* Two.\n")
    agent = Claude(guarded).start()
    agent.read(DOC, 1, 1)
    agent.shell(formatter(guarded, "- One.\n\nText.\n\n- Two.\n"))
    guarded.edit(DOC, "Two", "Three")
    assert behind(agent) == []


def test_formatting_between_calls_or_brought_by_git_is_a_strangers(guarded):
    agent, other = reading(Claude, guarded, UNTIDY), Gemini(guarded).start()
    other.read(DOC)
    guarded.run(f"{formatter(guarded)} && git commit -qam tidy && git push -q").ok()
    other.shell("true")
    assert other.is_refused()
    guarded.run("git reset -q --hard HEAD~").ok()
    agent.shell(script(guarded, "git pull -q"))
    assert "came with a pull" in agent.shell("git push").stderr


def test_a_call_whose_end_is_never_reported_still_wrote_what_it_typed(agent):
    line = f"sed -i s/prod-a/prod-b/ {DOC} && sleep 0"
    agent.before(line)
    agent.run(line).ok()
    assert not agent.is_refused()


def test_a_running_line_is_kept_without_its_secrets_and_the_decision_is_explained(agent):
    token = "ghp_" + "a1B2" * 9
    line = f"sed -i s/prod-a/prod-b/ {DOC} && GH_TOKEN={token} git push -q"
    agent.before(line)
    assert not any(
        token.encode() in p.read_bytes() for p in agent.project.sandbox.data.rglob("*") if p.is_file()
    )
    agent.run(line).ok()
    assert agent.run("kronicle why --json").json["matches"] is True


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_sub_agents_edit_is_its_parents_own_and_it_is_told_once(guarded, kind):
    parent = reading(kind, guarded)
    child = kind(guarded, agent="child").start()
    guarded.edit(DOC, "undo", "revert")
    child.read(DOC)
    child.edit(DOC, "Deploys go to prod-a first.", "Deploys go to prod-b first.")
    child.end()
    told = [parent.context(parent.before("true")) for _ in range(2)]
    assert f"your sub-agent changed {DOC}" in told[0] and "prod-b" not in told[0] and told[1] == ""
    assert behind(parent) == ["Run `deploy [-undo-]{+revert+}`."]


def test_a_sub_agents_formatter_is_its_parents_but_not_its_shell_edit(guarded):
    parent = reading(Codex, guarded, UNTIDY)
    child = Codex(guarded, agent="child").start()
    child.shell(formatter(guarded))
    assert behind(parent) == []
    child.shell(f"sed -i s/Restart/Reboot/ {DOC}")
    assert not child.is_refused() and parent.is_refused()


@pytest.mark.parametrize("how", ["shell", "edit tool"])
def test_its_own_edit_in_another_worktree_passes_there(guarded, how):
    agent = reading(Codex, guarded)
    agent.shell("git worktree add -q ../tree").ok()
    if how == "shell":
        agent.shell(f"cd ../tree && sed -i s/prod-a/prod-b/ {DOC}")
    else:
        guarded.edit(f"../tree/{DOC}", "Deploys go to prod-a first.\n", "")
        agent.patch(f"*** Update File: ../tree/{DOC}\n@@\n-Deploys go to prod-a first.")
    agent.shell("git -C ../tree push -q origin tree").ok()
    guarded.edit(f"../tree/{DOC}", "undo", "revert")
    assert "{+revert" in agent.shell("git -C ../tree push -q origin tree").stderr
