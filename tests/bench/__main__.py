import importlib
import os
import platform
import sqlite3
import sys
import tempfile
from pathlib import Path

GROUPS = (
    "fast_path",
    "check",
    "sources",
    "contention",
    "scale",
    "host_hook",
    "long_outputs",
    "readers",
    "recall",
    "semantic",
    "fleet",
    "purge",
)

if __name__ == "__main__":
    versions = f"Python {platform.python_version()}, SQLite {sqlite3.sqlite_version}"
    print(f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores, {versions}\n")
    print("| Work | Median | Baseline in the same run | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    for name in sys.argv[1:] or GROUPS:
        with tempfile.TemporaryDirectory(prefix="kronicle-bench-") as root:
            importlib.import_module(f"tests.bench.{name}").run(Path(root))
            os.chdir("/")
