import copy
import io
import json
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kronicle_shims.errors import Refused
from kronicle_shims.ledger.integrity.verify_store import verify_chain
from kronicle_shims.ledger.transfer.import_ import Import
from kronicle_shims.store.workspace import Workspace
from tests.support.ledgers import document, export_of, id_of
from tests.support.programs import stress_count

PUT, BLOCK = document("a", "Größe.")
ENDING = {"doc_id": id_of("a"), "block_id": BLOCK[1]["block_id"], "reason": "gone"}
GOOD = export_of([PUT, BLOCK])
HEADER, FIRST, SECOND = GOOD.splitlines(keepends=True)


def outcome(data):
    """The number of events in a store that verifies, or else the refusal, which must have left nothing."""
    file = io.BufferedReader(io.BytesIO(data if isinstance(data, bytes) else data.encode()))
    with tempfile.TemporaryDirectory() as folder:
        try:
            imported = Import(file, "in.jsonl").into_folder(f"{folder}/store")
        except Refused as error:
            assert not list(Path(folder).iterdir()) and "Nothing was imported" in str(error)
            return str(error)
        with Workspace(f"{folder}/store") as workspace:
            assert verify_chain(workspace).problems() == []
    return imported.events


def put_with(**fields):
    return export_of([("document.put", {**PUT[1], **fields})])


FORMS = {
    "bom": "\ufeff" + GOOD,
    "crlf": GOOD.replace("\n", "\r\n"),
    "cr": GOOD.replace("\n", "\r"),
    "utf-16": GOOD.encode("utf-16"),
    "blank lines": "\n" + GOOD.replace("\n", " \n\n"),
    "whole numbers with a point": GOOD.replace('"revision": 1', '"revision": 1.0').replace(
        'q": 2', 'q": 2.0'
    ),
    "no final newline": GOOD.strip(),
    "sorted keys, unescaped": "\n".join(
        json.dumps(json.loads(line), sort_keys=True, ensure_ascii=False) for line in GOOD.splitlines()
    ),
}
FAULTS = {
    "does not begin as an export": "",
    "line 1: it is not UTF-8": b"\xff\x00\x01",
    "not version 1": '{"kronicle_lite_export":2}',
    "`head` is missing": '{"kronicle_lite_export":1}',
    "not the Ed25519 key": GOOD.replace('"head"', '"key_id":"k","public_key_pem":"x","head"'),
    "line 2: it is not a JSON object": HEADER + "[]",
    "line 3: it is not valid JSON": GOOD[:-9],
    "head_mismatch at seq 2": HEADER + FIRST,
    "seq_gap at seq 1": HEADER + SECOND + FIRST,
    "hash_mismatch at seq 1": GOOD.replace("alice", "eve"),
    "link_broken at seq 1": GOOD.replace('"prev_hash": "8', '"prev_hash": "9', 1),
    "same key twice": GOOD.replace('"nonce"', '"seq":1,"nonce"'),
    "`seq` has the wrong type": HEADER + FIRST.replace('"seq": 1', '"seq": true'),
    "NaN is not JSON": HEADER + '{"a":NaN}',
    "too large or too long": HEADER + '{"a":' + "9" * 5000 + "}",
    "a number is too large": HEADER + '{"a":1e999}',
    "deeper than 64": HEADER + '{"a":' + "[" * 64 + "]" * 64 + "}",
    "nested deeper": HEADER + "[" * 100_000,
    "not valid Unicode": GOOD.replace('"title": "a"', r'"title": "\ud800"'),
    "does not belong after": GOOD + '{"kronicle_lite_anchors":1}\n' + FIRST,
    "`payload.slug` is missing": export_of([("document.put", {"doc_id": "d"})]),
    "`payload.revision` has the wrong type": put_with(revision=1e20),
    "`payload.title` holds a NUL": put_with(title="a\0"),
    "`payload.source.path` is missing": put_with(truth="disk"),
    "`payload.markdown` does not match": put_with(markdown="Other."),
    "`payload.ends` has the wrong type": export_of([("gate.future", {"ends": 3})]),
    "is used twice": export_of([PUT, (*BLOCK, {"event_id": id_of(1)})]),
    "is created twice": export_of([PUT, BLOCK, BLOCK]),
    "was never created": export_of([BLOCK]),
    "already ended": export_of(
        [PUT, BLOCK, ("block.superseded", {**ENDING, "successor_block_id": ENDING["block_id"]})]
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_export_saved_another_way_imports_the_same(form):
    assert outcome(FORMS[form]) == 2


@pytest.mark.parametrize("cause", FAULTS)
def test_a_faulty_export_is_refused_with_its_cause(cause):
    assert cause in outcome(FAULTS[cause])


def test_an_endless_line_is_refused_under_a_memory_cap(project):
    result = project.run("ulimit -v 400000; yes | tr -d '\\n' | kronicle import --in -")
    assert result.exit_code == 1 and "longer than the limit of 64 MiB" in result.stderr


def test_a_line_that_swells_in_memory_is_refused_under_a_memory_cap(project):
    project.write("wide.jsonl", HEADER + '{"a":[' + "[]," * 10_000_000 + "[]]}\n")
    result = project.run("ulimit -v 400000; kronicle import --in wide.jsonl")
    assert result.exit_code == 1 and "does not fit in memory" in result.stderr


SAMPLE = [
    ("document.put", {**PUT[1], "truth": "disk", "source": {"path": "/a"}, "project": {"root": "/"}}),
    ("block.created", {**BLOCK[1], "derived_from": [{"block_id": "b", "content_hash": "c"}]}),
    ("document.revised", {**PUT[1], "carried": [{"block_id": "b", "ordinal": 0, "heading_path": ["A"]}]}),
    ("document.renamed", {"doc_id": id_of("a"), "slug": "b", "revision": 1, "details": {"source": {}}}),
    ("block.tombstoned", ENDING),
    ("document.missing", {"doc_id": id_of("a")}),
    ("gate.frozen", {"reason": "", "commands": [], "until": None, "project": None, "ends": []}),
]
NAMES = st.sampled_from(["root", "path", "project", "source", "truth", "ends", "derived_from", "carried"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-9, 9) | st.floats(-1e30, 1e30) | st.text(max_size=3),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(NAMES, inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.stress
@settings(max_examples=stress_count(150, 5000))
@given(st.data())
def test_any_payload_with_true_hashes_is_refused_or_makes_a_store_that_verifies(data):
    drafts = copy.deepcopy(SAMPLE)
    holder = data.draw(st.sampled_from(drafts))[1]
    name = data.draw(st.sampled_from(sorted(holder)) | NAMES)
    if isinstance(holder.get(name), dict) and data.draw(st.booleans()):
        holder, name = holder[name], data.draw(NAMES)
    holder[name] = data.draw(VALUES)
    result = outcome(export_of(drafts))
    assert result == len(SAMPLE) or "line" in result


@pytest.mark.stress
@settings(max_examples=stress_count(150, 5000))
@given(st.integers(0, len(GOOD)), st.integers(0, 20), st.binary(max_size=4))
def test_any_bytes_spliced_in_are_refused_or_change_no_event(start, length, spliced):
    result = outcome(GOOD.encode()[:start] + spliced + GOOD.encode()[start + length :])
    assert result == 2 or "cannot import" in result


def test_the_sample_that_is_fuzzed_is_valid_as_it_stands():
    assert outcome(export_of(SAMPLE)) == len(SAMPLE)
