import pytest

from tests.support.host_payloads import Claude
from tests.support.sandbox import RUNBOOK


@pytest.fixture
def guarded(project):
    """Shims installed, a remote to push to, and a runbook where agents' reads count."""
    project.write("docs/deploy.md", RUNBOOK)
    project.add_origin()
    project.kronicle("shim", "install", "--commands", "git,terraform").ok()
    return project


@pytest.fixture
def stale(guarded):
    """A Claude session whose runbook has changed since it read it."""
    agent = Claude(guarded).start()
    agent.read("docs/deploy.md")
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    return agent
