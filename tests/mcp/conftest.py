import contextlib

import pytest

from tests.support import mcp


@pytest.fixture
def serve(project):
    """Starts `kronicle serve` over stdio, and shakes hands."""
    with contextlib.ExitStack() as running:
        yield lambda *flags, **env: running.enter_context(mcp.over_stdio(project, *flags, **env))


@pytest.fixture
def serve_http(project):
    with contextlib.ExitStack() as running:
        yield lambda *flags, **env: running.enter_context(mcp.over_http(project, *flags, **env))
