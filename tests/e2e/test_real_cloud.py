"""The real `gh` and `aws` behind the shims that an install writes by default. The tests look at the servers."""

from tests.e2e.test_real_tools import assert_refused, change_runbook, guard
from tests.support import cloud


def freeze(project):
    project.kronicle("freeze", "--reason", "incident").ok()


def test_github_gets_no_write_while_stale_or_frozen_and_still_answers_reads(project):
    writes = ["gh pr merge 1 --merge", "gh api repos/acme/shop/issues/1/comments -f body=done"]
    query = "gh api graphql -f query='query { repository { pullRequest(number: 1) { title } } }'"
    reads = ["gh pr view 1 --json title", "gh api repos/acme/shop/pulls", query]
    guard(project, "gh")
    with cloud.github() as (variables, received):
        project.sandbox.env |= variables
        for stop in (change_runbook, freeze):
            stop(project)
            assert_refused(project, *writes)
            assert all("Fix the cart" in project.run(read).ok().stdout for read in reads)
            assert received == []
            project.read("--pending")
        project.kronicle("thaw", "--operator").ok()
        for write in writes:
            project.run(write).ok()
        assert received == ["mutation PullRequestMerge", "/repos/acme/shop/issues/1/comments"]


def test_a_bucket_changes_only_after_the_read_and_the_thaw(project, tmp_path_factory):
    guard(project, "aws")
    project.write("old.txt", "old\n")
    project.write("new.txt", "new\n")
    writes = ["aws s3 cp new.txt s3://shop/", "aws s3api delete-object --bucket shop --key old.txt"]
    with cloud.s3(tmp_path_factory.mktemp("moto")) as (variables, get):
        project.sandbox.env |= variables
        project.run("aws s3 mb s3://shop && aws s3 cp old.txt s3://shop/").ok()
        before = get("/shop")
        for stop in (change_runbook, freeze):
            stop(project)
            assert_refused(project, *writes)
            assert project.run("aws s3 cp s3://shop/old.txt -").ok().stdout == "old\n"
            assert "old.txt" in project.run("aws s3api list-objects-v2 --bucket shop").ok().stdout
            assert get("/shop") == before
            project.read("--pending")
        project.kronicle("thaw", "--operator").ok()
        for write in writes:
            project.run(write).ok()
        assert ("new.txt" in get("/shop"), "old.txt" in get("/shop")) == (True, False)
