import json
import textwrap
from pathlib import Path

import pytest

from kronicle_shims.text.blocks import split
from kronicle_shims.text.decode import normalise
from kronicle_shims.text.view import changes, learn, whole_view
from kronicle_shims.text.viewcode import decode, encode

# A line is [is it pending?, old, new]. The labels are model-labelled.
CASES = [json.loads(line) for line in Path(__file__).with_name("layout_cases.jsonl").read_text().splitlines()]
# A `~` is a space inside code or quotation marks, where a break would be an edit.
PROSE = Path(__file__).with_name("prose.txt").read_text(encoding="utf-8").splitlines()
# What comes before a paragraph's first line, and before its others.
SETTINGS = [
    *(("", ""), ("Title\n=====\n", ""), ("Intro:\n- ", "  "), ("- ", ""), ("- [ ] ", "  ")),
    *(("1. ", "   "), ("1. ", "    "), ("10. ", "    "), ("* ", "    "), ("a. ", "   ")),
    *(("- a\n  - ", "    "), ("- a\n    - ", "      "), ("- a\n\n  ", "  "), ("1. a\n\n    ", "    ")),
]


def is_pending(old, new, markdown=True):
    before, after = (split(normalise(text), markdown) for text in (old, new))
    return bool(changes(whole_view(before), after, markdown))


def widths_that_refuse(prose, first, rest):
    def wrap(width):
        lines = textwrap.wrap(prose, width, break_long_words=False, break_on_hyphens=False)
        return (first + f"\n{rest}".join(lines)).replace("~", " ")

    return [width for width in range(20, 90, 3) if is_pending(wrap(999), wrap(width))]


@pytest.mark.parametrize("prose", PROSE, ids=lambda prose: prose[:24])
def test_prose_may_be_wrapped_at_any_width(prose):
    assert widths_that_refuse(prose, "", "") == widths_that_refuse(prose, "- ", "  ") == []


@pytest.mark.parametrize(("first", "rest"), SETTINGS)
def test_so_may_prose_in_any_kind_of_list(first, rest):
    assert widths_that_refuse(PROSE[0], first, rest) == []


@pytest.mark.parametrize(("pending", "old", "new"), CASES)
def test_an_edit_and_its_undoing_are_both_real_or_both_format(pending, old, new):
    assert is_pending(old + "\n", new + "\n") == is_pending(new + "\n", old + "\n") == pending


@pytest.mark.parametrize(
    "edited", ["a\n\n\nb\n", "a \n\nb\n", "a\n \nb\n", "a\n\nb\n\n", "\na\n\nb\n", "a\nb\n"]
)
def test_outside_markdown_every_blank_counts_but_the_final_newline(edited):
    assert is_pending("a\n\nb\n", edited, markdown=False)
    assert not is_pending("a\n\nb\n", "a\r\n\r\nb", markdown=False)


def test_a_list_made_loose_stays_pending_until_that_block_is_read():
    old, new = (split(f"One.\n\n- a\n  ```\n  x\n  ```\n{gap}- b\n", True) for gap in ("", "\n"))
    after_another_block = decode(encode(learn(whole_view(old), new, [0], True), new), new)
    assert [edit.new for edit in changes(after_another_block, new, True)] == [3]
    assert changes(learn(after_another_block, new, [3], True), new, True) == []


def test_the_gate_refuses_for_a_list_made_loose_until_it_is_read(project):
    project.write("runbook.md", "- a\n  ```\n  x\n  ```\n- b\n")
    project.read("runbook.md")
    project.edit("runbook.md", "- b", "\n- b")
    assert project.pulse("--", "git", "push").exit_code == 77
    assert "the blank line before this is new" in project.kronicle("read", "--pending").ok().stdout
    project.pulse("--", "git", "push").ok()
