"""Two short cuts through Python's import system, for the processes that last milliseconds.

A passing check spends most of its time importing. Neither short cut changes what code runs, and each leaves the
import to Python wherever it does not apply.
"""

from __future__ import annotations

import _frozen_importlib
import _frozen_importlib_external
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_PREFIX = "kronicle_shims."


def load_bytecode_directly() -> None:
    """For the rest of this process. It about halves what each of our modules costs to import."""
    sys.meta_path.insert(0, _Bytecode())


def load_sqlite() -> None:
    """Imports `_sqlite3` without `functools`, a tenth of a check, of which it wants only a cache for statements."""
    if "functools" in sys.modules:
        return
    stand_in = sys.modules["functools"] = type(sys)("functools")
    try:
        vars(stand_in)["lru_cache"] = _lru_cache_in_c()
        __import__("_sqlite3")
    except (ImportError, AttributeError, TypeError):  # Another Python may want more.
        pass
    finally:
        del sys.modules["functools"]


def _lru_cache_in_c() -> Callable[[int], object]:
    wrapper = __import__("_functools")._lru_cache_wrapper
    wrapper(int, 1, False, tuple)  # It is private, so try it while there is still a way back.
    return lambda size: lambda function: wrapper(function, size, False, tuple)


class _Bytecode:
    """Finds and loads a module of ours whose cached bytecode is current, by the test that Python applies."""

    def find_spec(self, name: str, path: Sequence[str] | None, _: object = None) -> ModuleSpec | None:
        if not (path and name.startswith(_PREFIX)):
            return None
        folder, stem, subfolders = path[0], name.rpartition(".")[2], None
        if not os.access(f"{folder}{os.sep}{stem}.py", os.F_OK):
            folder, stem = f"{folder}{os.sep}{stem}", "__init__"
            subfolders = [folder]
        source = f"{folder}{os.sep}{stem}.py"
        try:
            with open(f"{folder}/__pycache__/{stem}.{sys.implementation.cache_tag}.pyc", "rb", 0) as file:
                cached = file.readall()
            if not cached.startswith(_header(os.stat(source))):
                return None
            code = marshal.loads(cached[16:])
        except (OSError, EOFError, ValueError, TypeError, AttributeError):
            return None
        spec = _frozen_importlib.ModuleSpec(name, self, origin=source, loader_state=code)  # type: ignore[arg-type]
        spec.submodule_search_locations = subfolders
        return spec

    def create_module(self, _: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__
        module.__file__ = module.__spec__.origin
        exec(module.__spec__.loader_state, vars(module))


def _header(source: os.stat_result) -> bytes:
    """As PEP 552 has it: the magic number, no flags, and the source's time and size."""
    stamp = (int(source.st_mtime) & 0xFFFFFFFF) | (source.st_size & 0xFFFFFFFF) << 32
    return _frozen_importlib_external.MAGIC_NUMBER + bytes(4) + stamp.to_bytes(8, "little")
