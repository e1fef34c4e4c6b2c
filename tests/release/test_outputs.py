"""A store that holds commands' outputs is still one that the first release can use."""

from tests.release.test_upgrade import code, release  # noqa: F401 (They are fixtures.)


def test_the_release_opens_a_store_with_a_source_and_a_target(project, release):  # noqa: F811
    project.kronicle("track", "--name", "wiki", "--command", "cat runbook.md", "--operator").ok()
    project.read("wiki", "terraform:workspace")
    release.kronicle("verify-chain")
    release.kronicle("pulse")
    project.edit("runbook.md", "prod-a", "prod-b")
    project.read("wiki", KRONICLE_ACTOR="agent-b")
    assert "prod-b" in release.kronicle("read", "--pending").stdout
    release.kronicle("rebuild")
    release.kronicle("export", "--out", "../all.jsonl")
    release.kronicle("import", "--in", "../all.jsonl", "--data-dir", project.sandbox.root / "other")

    project.kronicle("verify-chain").ok()
    project.pulse().ok()
    project.edit("runbook.md", "prod-b", "prod-c")
    assert "prod-c" in project.read("--pending").stdout
