"""Whole shell lines, as a host's hook judges them. The labels are model-labelled."""

import json
import os
import shlex
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronicle_shims.front.rules import table
from kronicle_shims.front.rules.classify import classify, matches
from kronicle_shims.front.shell.commands import simple_commands

HERE = Path(__file__).parent


def judge(argv, world=(), env=None, **options):
    return classify(argv, "/w", env or {}, world, lambda *_: None, **{"named": False} | options)


def is_checked(line):
    return any(judge(command.argv, env=command.env).world for command in simple_commands(line, "/w"))


def labelled(name, label):
    lines = (HERE / name).read_text().splitlines()
    if name.endswith(".jsonl"):
        return [case["line"] for case in map(json.loads, lines) if case["class"] == label]
    return [line.partition(" ")[2] for line in lines if line.startswith(f"{label} ")]


@pytest.mark.parametrize("name", ["actions.jsonl", "lines.txt"])
def test_a_line_is_judged_wrongly_only_where_that_is_known(name):
    assert [line for line in labelled(name, "world") if not is_checked(line)] == []
    assert [line for line in labelled(name, "local") if is_checked(line)] == []
    assert [line for line in labelled(name, "needless") if not is_checked(line)] == []
    assert [line for line in labelled(name, "missed") if is_checked(line)] == []


def test_lines_that_the_rules_were_not_tuned_on_are_mostly_judged_right():
    world, local = (list(map(is_checked, labelled("unseen.txt", label))) for label in ("world", "local"))
    assert sum(world) >= 0.95 * len(world) and sum(local) <= 0.1 * len(local)


@pytest.mark.parametrize(
    ("line", "label", "rule"),
    [
        ("cat deploy.sh", "local", "cat:plain"),
        ("./cat", "unsure", "cat:no-rules"),
        ("mytool frob", "unsure", "mytool:no-rules"),
        ("uv run python a.py", "unsure", "uv.run:inner"),
        ("python -c pass", "unsure", "python:flag"),
        ("git bisect run python a.py", "world", "git.bisect.run:inner"),
        ("./deploy.sh", "world", "deploy.sh:name"),
        ("gem push a.gem", "world", "gem:verb"),
        ("gem build", "local", "gem:verb"),
        ("curl -d a localhost", "local", "curl:loopback"),
        ("ssh web uptime", "local", "ssh:read"),
        ("gcloud compute disks create a", "world", "gcloud.compute.disks.create"),
    ],
)
def test_a_program_gets_one_of_three_classes(line, label, rule):
    found = judge(shlex.split(line))
    assert (found.label, found.rule) == (label, rule)


@pytest.mark.parametrize("line", ["cat a", "mytool list", "npx tsc", "wget a.example"])
def test_a_program_without_a_rule_file_is_checked_on_every_call_once_the_user_names_it(line):
    assert judge(line.split(), named=True).world and not judge(line.split()).world


@pytest.mark.parametrize(
    ("world", "local", "line", "label"),
    [
        ([], ["wrangler deploy"], "npx wrangler@4 deploy", "local"),
        ([], ["./release.sh"], "bash scripts/release.sh", "local"),
        ([], ["npm run release:notes"], "npm run release", "world"),
        ([], ["kubectl"], "kubectl --x get delete", "world"),
        (["mytool go"], [], "uvx mytool go", "world"),
        (["make"], ["make test"], "make test", "local"),
        (["make test"], ["make test"], "make test", "world"),
    ],
)
def test_the_longer_phrase_decides_also_behind_a_launcher(world, local, line, label):
    assert judge(line.split(), world, local=local).label == label


@pytest.mark.parametrize("launcher", ["rtk", "npx -y", "mise exec --", "doppler run --", "bundle exec"])
def test_a_launcher_hides_neither_the_folder_nor_the_name_of_a_command(launcher):
    argv = f"{launcher} git --git-dir a/.git push".split()
    found = judge(argv)
    assert (found.target, found.git_dir) == ("/w/a", "/w/a/.git")
    assert matches("git push", argv, found) and not matches("terraform", argv, found)


def test_judging_a_line_reads_only_the_rule_files_that_it_names(monkeypatch):
    opened = []
    read = table.files.read
    monkeypatch.setattr(table, "_tools", {})
    monkeypatch.setattr(table.files, "read", lambda path: opened.append(Path(path)) or read(path))
    monkeypatch.setattr(os, "listdir", None)
    assert is_checked("ls && mytool frob | npx wrangler deploy")
    assert [path.name for path in opened if path.parent.name == "tools"] == ["wrangler.json"]


STARTS = [
    "",
    "@",
    "npx",
    "python",
    "ssh a",
    "scp",
    "psql",
    "curl -d a",
    "find",
    "mytool",
    "gh api graphql -f",
]
PIECES = ["--", "-c", "-exec", "@", "/", ":", "://", "=", "$", "'", "\0", "npx", "ssh", "deploy", "query="]


@given(
    st.sampled_from(STARTS), st.lists(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
)
def test_no_words_are_an_error(start, words):
    assert judge([*start.split(), *words]).label in ("local", "unsure", "world")


def test_a_long_chain_of_launchers_is_checked_without_being_followed():
    assert judge([*["npx"] * 500, "ls"]).world
