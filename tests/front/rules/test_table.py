from pathlib import Path

import pytest

from kronicle_shims.front.rules.table import known_tools, load_tool, shim_tools

MANUAL = (Path(__file__).parents[3] / "docs/rules.md").read_text()


def nodes(verb):
    yield verb
    for _, child in verb.children():
        yield from nodes(child)


def test_only_general_transports_go_without_a_shim():
    assert set(known_tools()) - set(shim_tools()) == {"curl", "psql", "rsync", "scp", "ssh"}


def test_the_manual_names_every_tool():
    assert [tool for tool in known_tools() if f"`{tool}`" not in MANUAL] == []


@pytest.mark.parametrize("tool", known_tools())
def test_a_rule_file_holds_only_documented_keys_and_values(tool):
    manual = MANUAL.partition("## Adding a tool")[2]
    for verb in nodes(load_tool(tool)):
        keys = ("syntax", "runs", "class", "bare", "operands", "layer")
        used = [*verb.spec, *(word for key in keys for word in verb.words(key))]
        assert [word for word in used if f"`{word}`" not in manual] == []
