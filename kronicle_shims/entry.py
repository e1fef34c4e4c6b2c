"""Where every process starts. Checks and host hooks are dispatched here, before anything heavy is imported."""

from __future__ import annotations

import gc
import sys

from kronicle_shims import startup


def main() -> None:
    """The `kronicle` command."""
    name, words = sys.argv[1:2], sys.argv[2:]
    if name == ["pulse"]:
        from kronicle_shims.gate import process

        process.pulse_if_plain(words)
    elif name == ["hook"] and len(words) == 1 and not words[0].startswith("-"):
        from kronicle_shims.hosts import hook

        hook.main(words[0], shim_dir=None)

    from kronicle_shims.cli.main import run

    run()


def launched(shim_dir: str) -> None:
    """Called by the launcher that an install writes. Launchers of every release depend on this signature.

    launch.py check shim|pre-push TOOL ARG...    exits 76 (run) or 77 (refused); anything else is a fault
    launch.py hook HOST                          the host's JSON is on stdin
    """
    gc.disable()  # The process ends in milliseconds, and collecting would take one of them.
    startup.load_bytecode_directly()
    name, subject, *argv = sys.argv[1:]
    if name == "hook":
        from kronicle_shims.hosts import hook

        hook.main(subject, shim_dir=shim_dir)
    else:
        from kronicle_shims.gate import process

        process.check_for_script(shim_dir, layer=subject, argv=argv)
