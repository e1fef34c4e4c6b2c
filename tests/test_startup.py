"""The short cuts through the import system change nothing but the time."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from kronicle_shims import startup

LOAD = """
from kronicle_shims import startup
startup.load_bytecode_directly()
from kronicle_shims.folder import module
print(module.VALUE, type(module.__loader__).__name__, module.__file__)
"""


@pytest.fixture
def module(tmp_path):
    package = tmp_path / "kronicle_shims"
    (package / "folder").mkdir(parents=True)
    shutil.copy(startup.__file__, package)
    for name in ("__init__.py", "folder/__init__.py"):
        (package / name).touch()
    (package / "folder/module.py").write_text("VALUE = 1\n")
    return package / "folder/module.py"


def python(module, code):
    program = f"import sys; sys.path.append({str(module.parents[2])!r})\n{code}"
    done = subprocess.run([sys.executable, "-I", "-S", "-c", program], capture_output=True, text=True)
    assert done.stderr == ""
    return done.stdout.rstrip("\n").split(" ", 2)


def test_bytecode_is_used_once_python_has_written_it(module):
    assert python(module, LOAD) == ["1", "SourceFileLoader", str(module)]
    assert python(module, LOAD) == ["1", "_Bytecode", str(module)]


def test_an_upgrade_is_never_hidden_by_old_bytecode(module):
    python(module, LOAD)
    module.write_text("VALUE = 22\n")
    assert python(module, LOAD)[:2] == ["22", "SourceFileLoader"]


def test_bytecode_of_another_python_is_left_to_python(module):
    python(module, LOAD)
    [cached] = Path(module.parent, "__pycache__").glob("module.*")
    cached.write_bytes(b"\0\0" + cached.read_bytes()[2:])
    assert python(module, LOAD)[:2] == ["1", "SourceFileLoader"]


def test_sqlite_works_without_functools_which_is_still_there_for_others(module):
    code = """
from kronicle_shims import startup
startup.load_sqlite()
import _sqlite3
was_loaded = "functools" in sys.modules
import functools, sqlite3
connection = sqlite3.connect(":memory:")
total = sum(connection.execute(f"SELECT {number % 200}").fetchone()[0] for number in range(400))
print(was_loaded, total, functools.reduce(max, [1, 2]))
"""
    assert python(module, code) == ["False", "39800", "2"]
