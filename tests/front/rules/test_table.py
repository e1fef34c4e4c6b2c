import pytest

from kronicle_shims.front.rules.table import known_tools, load_tool
from kronicle_shims.front.settings import DEFAULT_TOOLS
from tests.support.rule_docs import PAGE, current_page


def nodes(verb):
    yield verb
    for _, child in verb.children():
        yield from nodes(child)


def test_the_documented_table_is_the_real_one():
    assert PAGE.read_text() == current_page(), "run: python -m tests.support.rule_docs"


def test_every_default_tool_has_rules():
    assert set(DEFAULT_TOOLS) <= set(known_tools())


@pytest.mark.parametrize("tool", known_tools())
def test_a_rule_file_holds_only_documented_keys_and_values(tool):
    manual = PAGE.read_text().partition("## Adding a tool")[2].partition("## The table")[0]
    for verb in nodes(load_tool(tool)):
        used = [
            *verb.spec,
            *(word for key in ("syntax", "runs", "class", "bare") for word in verb.words(key)),
        ]
        assert [word for word in used if f"`{word}`" not in manual] == []
