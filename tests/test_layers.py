"""The shape of the package: imports point one way, and the lean dialect and SQL each stay in their place."""

import ast
import graphlib
import re
import sys
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

PACKAGE = Path(__file__).parents[1] / "kronicle_shims"
LAYERS = [
    {"", "errors", "files", "times"},
    {"front"},
    {"inputs", "hashing", "globs", "programs", "secrets"},
    *({name} for name in ("text", "git", "store", "ledger", "gate", "shims", "hosts", "memory")),
    *({name} for name in ("purge", "hindsight", "health", "mcp", "cli", "entry", "__main__")),
]
LEAN = ("front", "entry")
WITH_SQL = ("store", "ledger", "memory.recall.search", "memory.recall.search_index", "memory.recall.vectors")
SQL = re.compile(
    r"\b(SELECT .*(FROM|\()|(INSERT|REPLACE) (OR \w+ )?INTO|UPDATE \S+ SET|DELETE FROM|PRAGMA \w|WHERE \w"
    r"|(CREATE|DROP|ALTER) (\w+ )?(TABLE|INDEX|TRIGGER)|ORDER BY|BEGIN IMMEDIATE)",
    re.DOTALL,
)
# Outside the lean code, all that a function may import.
LATE = {
    *("mcp", "store.postgres"),  # They need an extra.
    *("memory.recall.embedding", "memory.recall.nearness", "huggingface_hub"),  # So do these.
    *("fcntl", "resource", "_winapi"),  # Not every system has them.
    "markdown_it",  # Only a changed document needs it.
    *(
        "hmac",
        "rich",
        "rfc8785",
        "signal",
        "subprocess",
        "uuid",
        "shutil",
        "tomllib",
        "urllib",
    ),  # Slow to import, and seldom used.
}
# A junction, which needs no privilege on Windows, has no public call. `_thread` is documented, for all its name.
NOT_PRIVATE = {"__future__", "_thread", "_winapi"}
WITHOUT = """
import builtins, os, runpy, sys
blocked, ordinary = sys.argv.pop(1), builtins.__import__
def refusing(name, scope=None, *rest, **named):
    if name == blocked and (scope or {}).get("__name__", "").startswith("kronicle_shims"):
        os.write(1, b"blocked\\n")
        raise ImportError(name)
    return ordinary(name, scope, *rest, **named)
builtins.__import__ = refusing
runpy.run_path(sys.argv.pop(1))
"""


def name_of(path):
    return ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix("__init__").rstrip(".")


@cache
def modules():
    """Each module's tree, by its name inside the package."""
    return {name_of(path): ast.parse(path.read_text("utf-8")) for path in sorted(PACKAGE.rglob("*.py"))}


def is_under(name, places):
    return any(name == place or name.startswith(f"{place}.") for place in places)


def outside(places):
    return [(name, tree) for name, tree in modules().items() if not is_under(name, places)]


def imported(tree):
    """The dotted name of all that is imported, wherever the statement stands."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{ast.unparse(node)} is relative"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def own_imports(tree):
    for dotted in imported(tree):
        top, _, name = dotted.partition(".")
        if top == PACKAGE.name:
            yield name if name in modules() else name.rpartition(".")[0]


def late_imports(tree):
    functions = (node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef))
    return {name.removeprefix(f"{PACKAGE.name}.") for function in functions for name in imported(function)}


def private_imports(tree):
    tops = {name.partition(".")[0] for name in imported(tree)} - NOT_PRIVATE
    return {top for top in tops if top.startswith("_")}


def layer(name):
    [number] = (number for number, names in enumerate(LAYERS) if name.partition(".")[0] in names)
    return number


def test_every_module_is_in_a_layer():
    assert {name.partition(".")[0] for name in modules()} == set().union(*LAYERS)


def test_no_module_imports_a_later_layer():
    wrong = {
        f"{name} imports {other}"
        for name, tree in modules().items()
        for other in own_imports(tree)
        if layer(other) > layer(name)
    }
    assert not wrong, "\n".join(sorted(wrong))


def test_no_imports_form_a_circle():
    graph = {name: set(own_imports(tree)) - {name} for name, tree in modules().items()}
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        pytest.fail(" imports ".join(reversed(error.args[1])), pytrace=False)


def test_no_two_public_classes_share_a_name():
    defined = (node for tree in modules().values() for node in tree.body if isinstance(node, ast.ClassDef))
    counts = Counter(node.name for node in defined if not node.name.startswith("_"))
    assert [name for name, count in counts.items() if count > 1] == []


def test_only_the_front_is_written_for_a_quick_start():
    wrong = [
        f"{name} sets {node.id}"
        for name, tree in outside(LEAN)
        for node in ast.walk(tree)
        if isinstance(node, ast.Name)
        and isinstance(node.ctx, ast.Store)
        and node.id in ("TYPE_CHECKING", "__slots__")
    ]
    wrong += [f"{name} imports {other}" for name, tree in outside(LEAN) for other in private_imports(tree)]
    assert not wrong, "\n".join(wrong)


def test_the_front_works_without_each_private_module(project):
    project.kronicle("shim", "install").ok()
    launcher = project.sandbox.shims / ".kronicle/launch.py"
    for name in sorted(set().union(*map(private_imports, modules().values()))):
        check = [sys.executable, "-I", "-S", "-c", WITHOUT, name, launcher, "check", "shim", "git", "push"]
        project.read("runbook.md")
        passed = project.run(check)
        assert (passed.exit_code, passed.stderr) == (76, "") and "blocked" in passed.stdout, (name, passed)
        project.write("runbook.md", f"Do without {name}.\n")
        assert project.run(check).exit_code == 77, name


def test_sql_stays_in_the_store_the_ledger_and_the_search_index():
    wrong = {
        name
        for name, tree in outside(WITH_SQL)
        for node in ast.walk(tree)
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and SQL.search(node.value)
    }
    assert not wrong, "\n".join(sorted(wrong))


def test_imports_stand_at_the_top_but_for_a_few():
    wrong = [
        f"{name} imports {other} late"
        for name, tree in outside(LEAN)
        for other in sorted(late_imports(tree))
        if not is_under(other, LATE)
    ]
    assert not wrong, "\n".join(wrong)
