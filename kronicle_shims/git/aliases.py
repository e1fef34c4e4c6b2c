"""Asks the real git what an alias means, since only git knows every place that one can come from."""

from collections.abc import Mapping, Sequence

from kronicle_shims.git.run import answer
from kronicle_shims.programs import unshimmed

_TIMEOUT_SECONDS = 3


def look_up(name: str, options: Sequence[str], cwd: str, env: Mapping[str, str]) -> str | None:
    """`options` are git's own, such as `-C` and `-c`. None if there is no such alias, or git cannot say."""
    if unshimmed(f"git-{name}", env):  # A `git-NAME` program wins over an alias of that name.
        return None
    # GIT_CONFIG redirects `git config` alone, not the command that we are judging.
    env = {key: value for key, value in env.items() if key != "GIT_CONFIG"}
    value = answer(
        cwd, *options, "config", "--null", "--get", f"alias.{name}", env=env, timeout=_TIMEOUT_SECONDS
    )
    return value and value.removesuffix("\0")
