"""Serves while a real host runs, inside that host's network namespace.

python -m tests.support.world clusters KUBECONFIG HOST-COMMAND...    two API servers, staging and prod
python -m tests.support.world page FOLDER HOST-COMMAND...            the folder's files, at URL
"""

import contextlib
import functools
import json
import subprocess
import sys
import tempfile
import threading
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support import servers
from tests.support.programs import TOOLS

PORT = 8100  # The network namespace is this run's own.
URL = f"http://127.0.0.1:{PORT}"


def serving(what, place):
    """The words to put before a host's command."""
    root = Path(__file__).parents[2]
    return [
        "env",
        f"PYTHONPATH={root}",
        f"KRONICLE_TEST_TOOLS={TOOLS}",
        sys.executable,
        "-m",
        __name__,
        what,
        place,
    ]


def clusters(stack, kubeconfig):
    merged = {"apiVersion": "v1", "kind": "Config", "current-context": "staging"}
    for name in ("staging", "prod"):
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        own = servers.kubeconfig(stack.enter_context(servers.kubernetes(folder)))
        for key, entries in json.loads(own.replace('"test"', f'"{name}"')).items():
            if isinstance(entries, list):
                merged.setdefault(key, []).extend(entries)
    Path(kubeconfig).write_text(json.dumps(merged))


def page(stack, folder):
    handler = functools.partial(SimpleHTTPRequestHandler, directory=folder)
    server = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", PORT), handler))
    threading.Thread(target=server.serve_forever, daemon=True).start()


def main(what, place, *host_command):
    with contextlib.ExitStack() as stack:
        {"clusters": clusters, "page": page}[what](stack, place)
        return subprocess.run(["env", "-u", "PYTHONPATH", *host_command]).returncode


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
