import pytest

from tests.support.purges import SECRET


@pytest.fixture
def leaked(project):
    """agent-a is behind on a runbook that holds the secret, and agent-b has read the present one."""
    project.edit("runbook.md", "Run `deploy undo`.", f"Run `deploy undo`. The door opens with {SECRET}.")
    project.make_stale()
    project.read("runbook.md", KRONICLE_ACTOR="agent-b")
    return project
