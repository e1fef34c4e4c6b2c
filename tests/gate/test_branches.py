"""Older branches, pulls, and the copies in other worktrees and clones."""

import pytest

from tests.support.sandbox import Project

RULE = "Never deploy on Fridays."


@pytest.fixture
def ruled(project):
    """The branch `old` lacks a rule and a plan, and the agent has read both."""
    project.add_origin()
    project.run(f"git branch old && printf '\\n{RULE}\\n' >> runbook.md && echo Ship. > plan.md").ok()
    project.run("git add . && git commit -qm rule && git push -q").ok()
    project.read("runbook.md", "plan.md")
    return project


def push_as_teammate(project, line):
    project.run(f"git clone -q ../repo.git ../theirs && cd ../theirs && {line}").ok()
    project.run("cd ../theirs && git commit -qam change && git push -q").ok()


def checkout(project, kind, start):
    made = {
        "worktree": f"git worktree add -q -b work ../copy {start}",
        "clone": f"git clone -q ../repo.git ../copy && git -C ../copy reset -q --hard $(git rev-parse {start})",
    }
    project.run(made[kind]).ok()
    return Project(project.sandbox, project.sandbox.root / "copy")


def test_an_older_branch_warns_and_the_reader_keeps_what_it_knows(ruled):
    ruled.run("git switch -q old").ok()
    warning = ruled.pulse().ok().stderr
    assert "branch old is older" in warning and "runbook.md" in warning and "plan.md" in warning
    assert RULE not in warning + ruled.read("--pending").stdout and ruled.pending() == []
    assert ruled.kronicle("why", "--json").json["matches"] is True
    ruled.run("git switch -q main").ok()
    assert ruled.pulse().ok().stderr == ""


def test_so_does_the_branch_that_it_left_with_the_text_that_it_then_committed(ruled):
    ruled.run("git switch -qc work && echo Wait. >> plan.md && kronicle read plan.md").ok()
    ruled.run("git commit -qam wait && git switch -q main").ok()
    assert "branch main is older" in ruled.pulse().ok().stderr


@pytest.mark.parametrize(
    "line",
    [
        "git revert --no-edit HEAD",
        "git checkout old -- runbook.md",
        "git checkout old -- runbook.md && git commit --amend -m less",
        "git switch old && echo More. >> runbook.md",
        "git switch old && git merge -s ours --no-edit main",
    ],
)
def test_an_old_text_that_came_any_other_way_is_news(ruled, line):
    ruled.run(line).ok()
    assert ruled.pulse().exit_code == 77


def test_an_uncommitted_rule_that_is_thrown_away_is_news_though_head_moves(ruled):
    ruled.run(
        "echo Wait. >> plan.md && kronicle read plan.md && git stash && git commit --allow-empty -m x"
    ).ok()
    assert ruled.pulse().exit_code == 77


def test_but_work_that_is_stashed_for_a_switch_only_warns(ruled):
    ruled.run("git commit --allow-empty -m x && echo Wait. >> plan.md && kronicle read plan.md").ok()
    ruled.run("git stash && git switch --detach HEAD~").ok()
    assert "is older" in ruled.pulse().ok().stderr


def test_a_refusal_says_which_change_came_with_a_pull(ruled):
    push_as_teammate(ruled, "sed -i s/prod-a/prod-b/ runbook.md && rm plan.md")
    ruled.run("git pull -q && sed -i s/undo/revert/ runbook.md").ok()
    refusal = ruled.pulse().stderr
    assert "Target (changed; came with a pull)" in refusal and "Rollback (changed)" in refusal
    assert "does not exist; came with a pull" in refusal


def test_a_pull_of_a_rewritten_branch_is_news(ruled):
    ruled.run("git -C ../repo.git update-ref refs/heads/main main~ && git pull -q --rebase").ok()
    assert "removed; came with a pull" in ruled.pulse().stderr


def test_git_is_asked_about_many_documents_at_once(project):
    names = [f"part {number}/README.md" for number in range(20)]
    for text, then in (("Old.", "git branch old"), ("New.", "git switch -q old")):
        for name in names:
            project.write(name, text)
        project.run("git add . && git commit -qm parts").ok()
        project.read(*names)
        project.run(then).ok()
    project.run("git commit -q --allow-empty -m apart").ok()
    trace = project.sandbox.root / "trace"
    assert "and 17 more" in project.pulse(GIT_TRACE=trace).ok().stderr
    assert 0 < trace.read_text().count("built-in") < 10


def test_or_with_a_switch_of_branch(ruled):
    ruled.run("git switch -qc other && sed -i s/Ship/Wait/ plan.md && git commit -qam wait").ok()
    assert "came with" not in ruled.pulse().stderr
    ruled.run("git switch -q main && git switch -q other").ok()
    assert "came with a switch of branch, to other" in ruled.pulse().stderr


@pytest.mark.parametrize("kind", ["worktree", "clone"])
def test_what_is_pulled_into_another_checkout_stops_commands_there(ruled, kind):
    copy = checkout(ruled, kind, "main")
    copy.pulse().ok()
    push_as_teammate(ruled, "printf '\\nFROZEN\\n' >> runbook.md && rm plan.md")
    copy.run("git pull -q origin main").ok()
    refused = copy.pulse()
    assert refused.exit_code == 77 and "{+FROZEN+}" in refused.stderr and "plan.md (missing" in refused.stderr
    assert refused.stderr.count("came with a pull") == 2
    ruled.pulse().ok()
    assert "FROZEN" in copy.read("--pending").stdout
    assert copy.pulse().ok().stderr == ruled.pulse().ok().stderr == ""
    ruled.edit("plan.md", "Ship", "Wait")
    assert ruled.pulse().exit_code == 77


@pytest.mark.parametrize("kind", ["worktree", "clone"])
def test_a_checkout_that_is_only_older_has_no_news_but_its_own(ruled, kind):
    copy = checkout(ruled, kind, "old")
    assert copy.pulse().ok().stderr == ""
    copy.edit("runbook.md", "prod-a", "prod-b")
    assert [item["diff"] for item in copy.pending()] == ["Deploys go to [-prod-a-]{+prod-b+} first."]


def test_a_rule_that_another_checkout_has_reverted_is_news_there(ruled):
    copy = checkout(ruled, "worktree", "main")
    copy.run("git revert --no-edit HEAD").ok()
    assert RULE in copy.pulse().stderr


def test_a_clone_that_lacks_the_commit_that_was_read_is_older(ruled):
    copy = checkout(ruled, "clone", "main")
    ruled.run("sed -i s/prod-a/prod-b/ runbook.md && git commit -qam b && kronicle read runbook.md").ok()
    copy.pulse().ok()


def test_the_older_checkout_that_stands_in_for_a_removed_worktree_only_warns(ruled):
    copy = checkout(ruled, "worktree", "main")
    copy.run("echo Wait. >> plan.md && git commit -qam wait && kronicle read plan.md").ok()
    ruled.run("git worktree remove ../copy").ok()
    assert "branch main is older" in ruled.pulse().ok().stderr
