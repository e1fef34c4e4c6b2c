"""What a check saw on disk is chained, or nobody could look back at it."""

from tests.support.host_payloads import Claude


def diffs(project):
    return [change["diff"] for change in project.kronicle("why", "--json").ok().json["pending"]]


def test_the_text_behind_a_hosts_refusal(project):
    project.kronicle("shim", "install", "--commands", "git").ok()
    project.kronicle("track", "runbook.md").ok()
    agent = Claude(project)
    agent.start()
    agent.read("runbook.md")
    project.edit("runbook.md", "prod-a", "prod-b")
    assert agent.is_refused()
    assert diffs(project) == ["Deploys go to [-prod-a-]{+prod-b+} first."]


def test_the_file_that_stands_in_for_a_removed_worktree(project):
    project.run("git worktree add -q ../tree && cd ../tree && kronicle read runbook.md").ok()
    project.run("git worktree remove ../tree && sed -i s/prod-a/prod-b/ runbook.md; kronicle pulse")
    assert diffs(project) == ["Deploys go to [-prod-a-]{+prod-b+} first."]


def test_a_file_that_is_back_as_it_was_read(project):
    project.read("runbook.md")
    for slip in ("sed -i s/prod-a/prod-b/ runbook.md", "rm runbook.md"):
        project.run(f"{slip}; kronicle pulse; git checkout -q runbook.md && kronicle pulse").ok()
        [now] = project.kronicle("timeline", "--at", "now", "--json").json["documents"]
        assert "prod-a" in now["text"]
