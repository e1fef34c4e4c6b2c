import json
import random
from pathlib import Path

import pytest

from kronicle_shims.text import viewcode
from kronicle_shims.text.align import align
from kronicle_shims.text.blocks import is_markdown, source, split
from kronicle_shims.text.decode import normalise
from kronicle_shims.text.diff import likely_typo, word_diff
from kronicle_shims.text.paging import next_page
from kronicle_shims.text.view import (
    changes,
    compare,
    empty_view,
    learn,
    learn_own_edit,
    pending_edits,
    whole_view,
)

CASES = [json.loads(line) for line in Path(__file__).with_name("edit_cases.jsonl").read_text().splitlines()]
LINES = [
    "",
    "",
    "",
    "# A",
    "## B",
    "Wait.",
    "Run 'it' now",
    "- a",
    "  b",
    "    c ",
    "```",
    "> q",
    "---",
    "<!--",
]
PARTS = [
    "# A",
    "## B",
    "# C",
    "Wait.",
    "Wait.",
    "Go on.",
    "Stop now.",
    "é line\n" * 60 + "x",
    "word " * 90 + "y",
]


def document(rng, parts, joint):
    return joint.join(rng.choices(parts, k=rng.randrange(10)))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_only_real_edits_are_pending(case):
    markdown = is_markdown(case["file"])
    old, new = (split(normalise(case[side]), markdown) for side in ("old", "new"))
    assert bool(changes(whole_view(old), new, markdown)) == case["pending"]


@pytest.mark.parametrize("markdown", [True, False])
def test_no_text_is_lost_and_no_one_character_change_passes_as_format(markdown):
    rng = random.Random(1)
    for _ in range(500):
        text = document(rng, LINES, "\n") + "\nend"
        old = split(text, markdown)
        assert " ".join(map(source, old)).split() == text.split()
        at = rng.choice([at for at, character in enumerate(text) if not character.isspace()])
        edited = text[:at] + rng.choice(["", "z", text[at] * 2]) + text[at + 1 :]
        assert changes(whole_view(old), split(edited, markdown), markdown)


def test_aligning_learning_and_paging_keep_their_promises():
    rng = random.Random(2)
    for _ in range(400):
        old, new = (split(document(rng, PARTS, "\n\n"), True) for _ in range(2))
        edits = align(old, new, True)
        assert sorted(edit.old for edit in edits if edit.old is not None) == list(range(len(old)))
        assert [edit.new for edit in edits if edit.new is not None] == list(range(len(new)))
        assert not changes(learn_own_edit(whole_view(old), old, new, True), new, True)
        assert bool(changes(learn(whole_view(old), new, set(), True), new, True)) == (old != new)
        view = learn(empty_view(), old, {at for at in range(len(old)) if rng.random() < 0.8}, True)
        for _ in range(60):
            page = next_page(view, new, True, 250)
            assert len(page.text.encode()) <= 350
            view = viewcode.decode(viewcode.encode(page.view, new), new)
            assert view == page.view
            if not page.remaining:
                break
        assert not changes(view, new, True)


def test_an_own_edit_leaves_an_earlier_change_to_the_same_block_pending():
    read, before, after = (split(text, True) for text in ("a b c\n\nd", "a X c\n\nd", "a X Y\n\nZ"))
    view = learn_own_edit(whole_view(read), before, after, True)
    assert [(edit.change, edit.new) for edit in changes(view, after, True)] == [("changed", 0)]


def test_every_line_of_a_block_larger_than_a_page_is_shown():
    lines = [f"step {number};" for number in range(500)]
    view, current, printed = whole_view([]), split("\n".join(lines), False), ""
    while changes(view, current, False):
        page = next_page(view, current, False, 1000)
        view, printed = page.view, printed + page.text
    assert [line for line in printed.split("\n") if line.startswith("step")] == lines


def test_the_changed_word_of_a_long_block_survives_the_limit():
    filler = "so on " * 9000
    diff = word_diff(f"{filler}prod-a {filler}", f"{filler}prod-b {filler}", 100)
    assert "[-prod-a-]{+prod-b+}" in diff
    assert len(diff) <= 100


def test_pending_follows_a_model_that_remembers_each_step_as_last_shown():
    rng = random.Random(3)
    for _ in range(100):
        truth, known, view = [0] * 6, {}, empty_view()
        for turn in range(1, 20):
            before, step = steps(truth), rng.randrange(6)
            action = rng.choice(["shown", "own edit", "other's edit"])
            was_pending = known.get(step, truth[step]) != truth[step]
            if action == "shown":
                view = learn(view, before, {step}, True)
            else:
                truth[step] = turn
            if action == "own edit":
                view = learn_own_edit(view, before, steps(truth), True)
            if action == "shown" or (action == "own edit" and not was_pending):
                known[step] = truth[step]
            pending = [edit.new for edit in changes(view, steps(truth), True)]
            assert pending == [step for step in sorted(known) if known[step] != truth[step]]


def steps(versions):
    return split("\n\n".join(f"Do step{at} of{at} v{version}" for at, version in enumerate(versions)), True)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("Do recieve it.", "Do receive it.", True),
        ("The order table.", "The orders table.", True),
        ("Use main.", "Use mail.", False),
        ("Use prod-a.", "Use prod-b.", False),
        ("Keep 10000.", "Keep 10001.", False),
        ("First worker, first queue.", "First workers, first queues.", False),
        ("Same words.", "Same words.", False),
    ],
)
def test_a_likely_typo_is_one_edit_in_one_long_word(old, new, expected):
    assert likely_typo(old, new) == expected


def test_the_changed_letter_of_a_very_long_word_is_shown():
    diff = word_diff(f"Use {'a' * 3000}X{'a' * 3000}.", f"Use {'a' * 3000}Y{'a' * 3000}.", 200)
    assert "aXa" in diff
    assert "aYa" in diff
    assert len(diff) <= 200


def test_seen_blocks_add_up_without_the_document():
    base = steps(range(4))
    code = viewcode.add_seen(viewcode.add_seen(None, [0]), [2])
    assert viewcode.decode(code, base) == learn(empty_view(), base, {0, 2}, True)
    assert viewcode.decode(viewcode.add_seen(code, [1, 3]), base) == whole_view(base)
    assert viewcode.add_seen("", [1]) == ""
    assert viewcode.add_seen(viewcode.encode(whole_view(steps([9])), base), [1]) is None


def test_a_change_of_megabytes_is_paged_from_where_the_last_page_ended():
    old = split("start", False)
    current = split("\n".join(f"step {number};" for number in range(200_000)), False)
    view, printed = whole_view(old), []
    for _ in range(3):
        page = next_page(view, current, False, 8000)
        view = page.view
        assert page.remaining == 1
        assert len(page.text.encode()) <= 8000
        printed += [line for line in page.text.split("\n") if line.startswith("step")]
    assert len(printed) > 2000
    assert printed == [f"step {number};" for number in range(len(printed))]


def test_skipping_the_unchanged_ends_finds_the_same_changes():
    rng = random.Random(4)
    for _ in range(300):
        head, tail, old, new = (document(rng, PARTS, "\n\n") for _ in range(4))
        before, after = (split(f"{head}\n\n{middle}\n\n{tail}", True) for middle in (old, new))
        view = learn(empty_view(), before, {at for at in range(len(before)) if rng.random() < 0.9}, True)
        assert changes(view, after, True) == pending_edits(view, compare(view, after, True))
