import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronicle_shims.hosts.settings import jsonc

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('a/*",\\{ \né'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab/*"), inner, max_size=3),
    max_leaves=6,
)
OBJECTS = st.dictionaries(st.text("ab/*"), VALUES, max_size=4)


@given(
    OBJECTS,
    VALUES,
    st.sampled_from([None, 2, "\t"]),
    st.sampled_from(["", " // c, }", " /* ] */"]),
    st.booleans(),
)
def test_deleting_what_was_inserted_gives_the_same_bytes(data, value, indent, comment, crlf):
    text = (json.dumps(data, indent=indent) + "\n").replace("\n", comment + ("\r\n" if crlf else "\n"))
    longer = jsonc.insert(text, (), "new", value)
    assert jsonc.loads(longer) == {**data, "new": value}
    assert jsonc.delete(longer, ("new",)) == text


@given(OBJECTS, st.sampled_from([None, 2]), st.sampled_from(["", " // c", "\n// c"]))
def test_any_member_can_be_deleted(data, indent, comment):
    text = json.dumps(data, indent=indent).replace("\n", f"{comment}\n")
    for key in data:
        assert jsonc.loads(jsonc.delete(text, (key,))) == {k: v for k, v in data.items() if k != key}


@pytest.mark.parametrize(
    "text", ['{ // why\n"a": 1}', '{ // why\n"a": 1, "b": 2}', '{"b": 2, // why\n"a": 1}']
)
def test_a_comment_does_not_swallow_what_follows_a_deleted_member(text):
    shorter = jsonc.delete(text, ("a",))
    assert "// why" in shorter
    assert "a" not in jsonc.loads(shorter)


@pytest.mark.parametrize("text", ['{"a": 1,}', '{"a": 1, "a": 2}', "{ /* open", "[" * 100_000])
def test_doubtful_text_is_not_accepted(text):
    with pytest.raises(ValueError):
        jsonc.loads(text)
