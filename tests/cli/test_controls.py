def test_a_freeze_of_a_tool_that_nothing_knows_says_so(project):
    project.kronicle("shim", "install", "--world", "just release").ok()
    freeze = ("freeze", "--reason", "incident", "--commands")
    assert project.kronicle(*freeze, "kubectl apply,just release,/usr/bin/git").ok().stderr == ""
    assert "`terrafrom`" in project.kronicle(*freeze, "terrafrom apply").ok().stderr


def test_an_empty_until_is_not_taken_for_ever(project):
    assert project.kronicle("freeze", "--reason", "incident", "--until", "").exit_code == 2


def test_an_approval_without_a_freeze_says_that_it_waits(project):
    approve = ("approve", "--operator", "--actor", "agent-a", "--", "git", "push")
    assert "next freeze" in project.kronicle(*approve).ok().stderr
    project.kronicle("freeze", "--reason", "incident").ok()
    assert project.kronicle(*approve).ok().stderr == ""
