"""Imports point one way."""

import ast
from pathlib import Path

import kronicle_shims

PACKAGE = Path(kronicle_shims.__file__).parent
LAYERS = ["", "text", "ledger", "gate", "shims", "hosts", "memory", "mcp", "cli", "entry", "__main__"]


def layer(name):
    return LAYERS.index(name if name in LAYERS else "")


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)


def test_no_module_imports_a_later_layer():
    wrong = [
        (str(path), name)
        for path in PACKAGE.rglob("*.py")
        for name in imported(path)
        if name.startswith("kronicle_shims.")
        and layer(name.split(".")[1]) > layer(path.relative_to(PACKAGE).with_suffix("").parts[0])
    ]
    assert wrong == []


def test_every_folder_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} <= set(LAYERS)
