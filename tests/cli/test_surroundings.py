"""Commands that start in an odd place."""

import pytest


@pytest.mark.parametrize(
    ("line", "exit_code"),
    [
        ("kronicle pending 2>&-", 0),
        ("kronicle shim status >&- 2>&-", 1),
        ("kronicle put empty - <&-", 0),
        ("kronicle shim ack <&-", 2),
        ("kronicle read runbook.md >&-", 2),
    ],
)
def test_a_closed_stream_is_as_the_null_device(project, line, exit_code):
    project.make_stale()
    done = project.run(line)
    assert (done.exit_code, "internal error" in done.stderr) == (exit_code, False)
    assert project.pulse().exit_code == 77
