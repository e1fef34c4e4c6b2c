import pytest


@pytest.fixture
def linked(project):
    project.write("other.md", "Another text.\n")
    project.run("ln -s runbook.md link.md && ln -s runbook.md second.md").ok()
    return project


@pytest.mark.parametrize(
    ("name", "change"),
    [
        ("link.md", "ln -sf other.md link.md"),
        ("link.md", "rm link.md && cp other.md link.md"),
        ("runbook.md", "ln -sf other.md runbook.md"),
    ],
)
def test_reading_a_name_again_clears_it_wherever_it_leads_now(linked, name, change):
    linked.read(name)
    linked.run(change).ok()
    for actor in (None, "agent-a"):
        assert linked.pulse(KRONICLE_ACTOR=actor).exit_code == 77
        linked.read(name, KRONICLE_ACTOR=actor)
        assert linked.pulse(KRONICLE_ACTOR=actor).exit_code == 0


@pytest.mark.parametrize("names", [("link.md", "runbook.md"), ("runbook.md", "link.md")])
def test_a_file_read_by_two_names_is_still_guarded_once_the_link_is_gone(linked, names):
    linked.read(*names)
    linked.run("rm link.md").ok()
    assert linked.pulse().exit_code == 77
    linked.read("--pending")
    assert linked.pulse().exit_code == 0
    linked.edit("runbook.md", "prod-a", "prod-b")
    assert linked.pulse().exit_code == 77


def test_a_read_by_another_name_does_not_hide_that_a_link_points_elsewhere(linked):
    linked.read("link.md")
    linked.read("second.md")
    linked.run("ln -sf other.md link.md").ok()
    linked.read("runbook.md")
    assert linked.pulse().exit_code == 77
    assert "Another text." in linked.read("--pending").stdout
    assert linked.pulse().exit_code == 0


def test_a_change_is_listed_and_shown_once_and_any_name_clears_it(linked):
    linked.read("link.md", "runbook.md")
    linked.edit("runbook.md", "prod-a", "prod-b")
    assert len(linked.pending()) == 1
    assert linked.read("--pending").stdout.count("prod-b") == 1
    linked.edit("runbook.md", "prod-b", "prod-c")
    linked.read("second.md")
    assert linked.pulse().exit_code == 0
