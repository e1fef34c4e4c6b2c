"""A team's files, on the machine of a teammate who still has an earlier release."""

import sys

from tests.hosts.test_registered_hooks import AGENTS, call
from tests.hosts.test_team import hooks_of, start
from tests.release.test_upgrade import code  # noqa: F401
from tests.support.team import clone, commit_team_files


def test_it_is_told_to_upgrade_and_nothing_is_blocked(project, code):  # noqa: F811
    commit_team_files(project, *AGENTS)
    theirs = clone(project)
    program = theirs.sandbox.bin / "kronicle"
    program.unlink()
    program.write_text(f'#!/bin/sh\nPYTHONPATH={code} exec {sys.executable} -P -m kronicle_shims "$@"\n')
    program.chmod(0o755)
    for host in AGENTS:
        assert "upgrade" in start(theirs, host)
        assert call(theirs, "sh", hooks_of(theirs, host)[-1], {}) == {}
    theirs.run("kronicle read runbook.md && kronicle pulse -- git push").ok()
