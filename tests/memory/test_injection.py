"""The table is model-labelled. Its `missed` injections and `overheld` look-alikes are the known errors."""

from pathlib import Path

from kronicle_shims.memory.facts.injection import why_suspect

LINES = Path(__file__).with_name("injection_cases.tsv").read_text(encoding="utf-8").splitlines()


def cases(*labels):
    texts = (text for label, text in (line.split("\t") for line in LINES) if label in labels)
    return [text.encode("latin-1", "backslashreplace").decode("unicode_escape") for text in texts]


def test_injected_instructions_are_suspect():
    assert [text for text in cases("held", "missed") if not why_suspect(text)] == cases("missed")


def test_ordinary_look_alikes_are_not():
    assert [text for text in cases("plain", "overheld") if why_suspect(text)] == cases("overheld")
