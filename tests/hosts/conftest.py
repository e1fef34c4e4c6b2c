import pytest

from tests.support.sandbox import RUNBOOK


@pytest.fixture
def guarded(project):
    """Shims installed, a remote to push to, and a runbook where agents' reads count."""
    project.write("docs/deploy.md", RUNBOOK)
    project.add_origin()
    project.kronicle("shim", "install", "--commands", "git,terraform").ok()
    return project
