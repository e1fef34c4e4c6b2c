import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.stress.crashes import survive
from tests.support.programs import stress_count, unavailable

pytestmark = pytest.mark.stress


def test_a_kill_at_any_moment_loses_no_acknowledged_write_and_passes_no_stale_actor(project):
    rounds = stress_count(12, 1000)
    tally = survive(project, rounds)
    print(f"\n{rounds} kills: {tally}")
    assert tally["refused as pending"] == rounds and not tally["writes refused"]


def test_nor_does_a_kill_on_a_full_disk(tmp_path):
    rounds, unshare = stress_count(12, 1000), ["unshare", "--mount", "--map-root-user"]
    if sys.platform != "linux" or subprocess.run([*unshare, "true"], capture_output=True).returncode:
        unavailable("a small disk needs a mount namespace")
    (tmp_path / "disk").mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", f"{tmp_path}/disk"]
    run = [sys.executable, "-m", "tests.stress.crashes", f"{tmp_path}/user", f"{tmp_path}/disk", str(rounds)]
    line = f"{shlex.join(mount)} && {shlex.join(run)}"
    done = subprocess.run(
        [*unshare, "sh", "-c", line], cwd=Path(__file__).parents[2], capture_output=True, text=True
    )
    print(f"\n{rounds} kills on a full disk: {done.stdout}")
    assert done.returncode == 0, done.stderr
    assert f"'refused as pending': {rounds}" in done.stdout
