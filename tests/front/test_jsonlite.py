"""It gives what `json` gives, with Python's private scanner or without."""

import json
import runpy
import sys
from types import SimpleNamespace

import pytest

from kronicle_shims.front import jsonlite

VALUE = {"z": [1, -0.5, None, True], "é": {"line\n": '\u2028\U0001f600\\"'}, "a": []}
STAND_INS = {"missing": None, "changed": SimpleNamespace(make_scanner=lambda settings, more: None)}


@pytest.fixture(params=["present", *STAND_INS])
def lite(request, monkeypatch):
    if request.param in STAND_INS:
        monkeypatch.setitem(sys.modules, "_json", STAND_INS[request.param])
    return SimpleNamespace(**runpy.run_path(jsonlite.__file__))


def test_a_value_goes_there_and_back(lite):
    assert lite.loads(f" {json.dumps(VALUE, indent=1)}\n") == VALUE
    assert lite.dumps(VALUE) == json.dumps(VALUE, separators=(",", ":"))
    plain = json.dumps(VALUE, separators=(",", ":"), sort_keys=True, ensure_ascii=False)
    assert lite.dumps(VALUE, sort_keys=True, ascii_only=False) == plain


def test_what_is_not_one_value_is_refused(lite):
    for text in ("", "{", '{"a":}', "1 2", "[" * 1_000_000):
        with pytest.raises(ValueError):
            lite.loads(text)
