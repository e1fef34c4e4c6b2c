"""However a settings file is laid out, setup adds what it means to add, and takes out just that."""

import copy
import json
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronicle_shims.hosts.settings import jsonc, tomledit
from kronicle_shims.hosts.settings.parts import Setting, SettingsFile

ENTRIES = [
    Setting(("box", "roots"), '/da"ta\\é', listed=True),
    Setting(("policy", "set", "ONE"), "1"),
    Setting(("policy", "set", "TWO"), "2"),
    Setting(("servers", "ours"), {"command": "k", "args": ["serve"]}),
]
SCALARS = st.sampled_from(["read-only", "# [box]", "a\n[policy]\nb = '}'", 1, True, 1.5, ["x", [2]]])


def table(**inner):
    return st.fixed_dictionaries({}, optional={"mode": SCALARS, **inner, "a.b c": SCALARS})


SETTINGS = table(
    policy=table(set=table(), other=table()),
    box=table(roots=st.lists(st.sampled_from(["/a", "/b,]"]), max_size=2)),
    servers=table(theirs=table(env=table())),
    last=table(),
)


def toml_of(data, pick):
    """Each table is written at random as a header, as dotted keys or inline."""
    sections = []

    def name(path):
        return pick([".", " . "]).join(
            pick([key, f'"{key}"']) if key.isalpha() else f"'{key}'" for key in path
        )

    def value(item):
        if isinstance(item, dict):
            return "{ " + ", ".join(pairs(item, (), None)) + " }"
        if isinstance(item, list) and item:
            parts = list(map(value, item))
            return pick(["[" + ", ".join(parts) + "]", "[\n" + "".join(f"  {p}, # ]\n" for p in parts) + "]"])
        return pick([json.dumps(item), f'"""{item}"""']) if isinstance(item, str) else json.dumps(item)

    def pairs(members, prefix, header):
        for key, item in members.items():
            style = pick(["header", "dotted", "inline"]) if isinstance(item, dict) else "inline"
            if style == "header" and header is not None:
                section((*header, *prefix, key), item)
            elif style == "dotted" and item:
                yield from pairs(item, (*prefix, key), header)
            else:
                yield f"{name((*prefix, key))} = {value(item)}"

    def lines(members, header):
        return "".join(pair + pick(["\n", " # c\n", "\n\n# c\n"]) for pair in pairs(members, (), header))

    def section(path, members):
        body = lines(members, path)
        if body or not members or pick([True, False]):
            sections.insert(pick([0, len(sections)]), f"[{name(path)}]{pick(['', ' # c'])}\n{body}")

    top = lines(data, ())
    return top + pick(["", "\n"]).join(sections)


def json_of(data, pick):
    text = json.dumps(data, indent=pick([None, 0, 2, "\t"]), separators=pick([(",", ":"), (" , ", ": ")]))
    return "".join(line + pick(["\n", " // },\n", " /* ] */\n", "\n\n"]) for line in text.split("\n"))


@pytest.mark.parametrize(
    ("name", "write", "editor"), [("a.toml", toml_of, tomledit), ("a.json", json_of, jsonc)]
)
@given(SETTINGS, st.randoms(use_true_random=True))
def test_any_layout_is_edited_and_keeps_its_meaning(name, write, editor, data, random):
    pick = random.choice
    text = write(data, pick)
    text = pick(["", "\ufeff"]) + pick([text, text.rstrip("\n")]).replace("\n", pick(["\n", "\r\n"]))
    assert editor.loads(text) == data
    wanted = copy.deepcopy(data)
    wanted.setdefault("box", {}).setdefault("roots", []).append(ENTRIES[0].value)
    wanted.setdefault("policy", {}).setdefault("set", {}).update(ONE="1", TWO="2")
    wanted.setdefault("servers", {})["ours"] = ENTRIES[3].value
    part = SettingsFile(name, ENTRIES)
    longer = part.add(text)
    assert editor.loads(longer) == wanted and part.add(longer) == longer
    undone = part.remove(longer, ["", *part.already_there(text)])
    assert editor.loads(undone) == data
    assert undone.count("# c") == text.count("# c") and undone.count("//") == text.count("//")


def test_arrays_of_tables_and_odd_values_are_left_alone():
    text = (
        "when = 1979-05-27 07:32:00\nn = nan\n[[rules]]\nbox = 1\n[rules.policy]\na = ''''x''''\n[[rules]]\n"
    )
    part = SettingsFile("a.toml", ENTRIES)
    assert tomllib.loads(part.add(text))["rules"] == [{"box": 1, "policy": {"a": "'x'"}}, {}]
    assert part.remove(part.add(text), []) == text


@pytest.mark.parametrize("edit", ["insert", "delete"])
def test_an_edit_that_would_change_another_setting_is_declined(monkeypatch, edit):
    part, right = SettingsFile("a.toml", ENTRIES), getattr(tomledit, edit)
    text = part.add("sandbox = true\n") if edit == "delete" else "sandbox = true\n"
    monkeypatch.setattr(tomledit, edit, lambda *given: right(*given).replace("true", "1"))
    with pytest.raises(ValueError, match="would change other settings"):
        part.remove(part.add(text), [])
