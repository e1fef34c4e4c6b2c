import os
import signal

import pytest
from hypothesis import HealthCheck, settings

from tests.support import programs
from tests.support.sandbox import Sandbox

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

_INHERITED = (
    "KRONICLE_",
    "CLAUDE",
    "CODEX_",
    "CURSOR_",
    "GEMINI_",
    "COPILOT_",
    "OPENCODE",
    "QWEN_",
    "GIT_DIR",
    "XDG_",
)


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="leave out stress runs and what needs a slow program"
    )


def pytest_runtest_setup(item):
    if item.get_closest_marker("stress") or item.path.name.startswith("test_real_"):
        programs.slow()


@pytest.hookimpl(tryfirst=True)
def pytest_report_teststatus(report):
    """Counts what `--quick` left out apart from the skips, which name something that is missing."""
    if report.skipped and programs.LEFT_OUT in str(report.longrepr):
        return "left for test-all", "", "LEFT"
    return None


def pytest_configure(config):
    programs.quick = config.getoption("quick")
    # A background job ignores some signals, and so would all that a test starts. A handler is not inherited.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        if signal.getsignal(number) == signal.SIG_IGN:
            signal.signal(number, lambda *_: None)


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    """Code that a test calls in its own process must not find the developer's store or identity."""
    for name in list(os.environ):
        if name.startswith(_INHERITED) and name not in ("KRONICLE_STRESS", "KRONICLE_TEST_TOOLS"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path_factory.getbasetemp() / "unused-home"))


@pytest.fixture
def sandbox(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture
def project(sandbox):
    return sandbox.project()
