"""Finding the real programs that tests drive."""

import glob
import os
import shutil

import pytest

TOOLS = os.environ.get("KRONICLE_TEST_TOOLS", "/var/tmp/kronicle-test-tools")
LEFT_OUT = "left for `make test-all`"

# What takes seconds to start. A test that asks for one of them is slow, with no marker to remember.
_SLOW = {
    *("claude", "codex", "copilot", "gemini", "opencode", "qwen"),
    *("etcd", "kube-apiserver", "verdaccio", "terraform", "tofu", "aws", "moto_server", "gcloud", "az"),
    *("wineserver", "pwsh", "chromium", "node", "pre-commit"),
}
quick = False


def need(name, folder="*"):
    """The path of a program, from what `.ci/install` put under TOOLS/folder, else from PATH."""
    if name in _SLOW:
        slow()
    installed = sorted(glob.glob(os.path.join(TOOLS, folder, "bin", name)))
    own_path = [entry for entry in os.get_exec_path() if not os.path.isdir(os.path.join(entry, ".kronicle"))]
    found = installed[0] if installed else shutil.which(name, path=os.pathsep.join(own_path))
    return found or unavailable(f"{name} is not installed; `.ci/install` installs it")


def model():
    """The folder of the embedding model that `.ci/install` fetched."""
    slow()
    folder = os.path.join(TOOLS, "model")
    return folder if os.path.isdir(folder) else unavailable("the model is missing; `.ci/install` fetches it")


def slow():
    """Ends the test under `pytest --quick`."""
    if quick:
        pytest.skip(LEFT_OUT)


def unavailable(reason):
    """Skips on a user's machine, and fails in CI."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def stress_count(short, full):
    return full if os.environ.get("KRONICLE_STRESS") == "full" else short
