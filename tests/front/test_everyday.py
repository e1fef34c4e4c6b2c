"""Whatever the hook takes for local at a glance, the parser and the classifier find local too."""

import random

import pytest

from kronicle_shims.front import action, everyday
from kronicle_shims.front.rules import points_at
from kronicle_shims.front.rules.table import LOCAL, known_tools, load_tool, names
from kronicle_shims.front.settings import Settings
from kronicle_shims.front.shell.commands import simple_commands

ENDINGS = ("", "git push", "--force deploy prod", "-c 'git push'", "-- kubectl apply", "PATH=x", "-C ..")


def at_a_glance(line, cwd="/", phrases=(), shimmed=()):
    return everyday.is_local(line, str(cwd), phrases, shimmed)


def needs_nothing(line, cwd):
    commands = simple_commands(line, cwd)
    kinds = [action.judge(c.argv, c.cwd, c.env, Settings(), lambda *_: None, named=False) for c in commands]
    aims = [points_at.aim(points_at.launched(command.argv), cwd, {}) for command in commands]
    return not any(aims) and all(kind.label == LOCAL for kind in kinds)


def test_the_classifier_agrees_about_every_program_and_verb(tmp_path):
    starts = [name for kind in ("reading", "file", "local") for name in names(f"{kind}_programs")]
    for tool in known_tools():
        starts += (f"{tool} {word}" for spellings, _ in load_tool(tool).children() for word in spellings)
    lines = [f"{start} {ending}" for start in starts if at_a_glance(start) for ending in ENDINGS]
    assert len(lines) > 3000
    assert [line for line in lines if at_a_glance(line) and not needs_nothing(line, str(tmp_path))] == []


def test_no_punctuation_hides_a_command(tmp_path):
    pick = random.Random(0)
    pieces = [
        "git status",
        "git push",
        "ls",
        "git",
        "push",
        "2>&1",
        "<<",
        "$",
        "#",
        *"  ;&|\n\r\\'\"<>`(){}=",
    ]
    lines = {"ls " + "".join(pick.choices(pieces, k=pick.randint(1, 6))) for _ in range(5000)}
    risky = [line for line in lines if "git push" in line and at_a_glance(line)]
    argvs = [command.argv for line in risky for command in simple_commands(line, str(tmp_path))]
    assert risky and [argv for argv in argvs if argv[:2] == ["git", "push"]] == []


@pytest.mark.parametrize("line", ["git diff --stat", "cd src && pytest -q 2>&1 | tail -5", "cargo build"])
def test_everyday_lines_need_no_parser(line):
    assert at_a_glance(line)


def test_what_a_user_or_a_repository_has_named_is_left_to_the_classifier(tmp_path, monkeypatch):
    (tmp_path / "other/.git").mkdir(parents=True)
    (tmp_path / "other/.kronicle.toml").write_text('world = ["pytest --live", "npm ls", "git tag"]\n')
    assert at_a_glance("pytest --live", tmp_path) and at_a_glance("git tag a", tmp_path)
    for line in ("cd other && pytest --live", "cd 'other'; git tag a", "npm ls --prefix other"):
        assert not at_a_glance(line, tmp_path)
    assert not at_a_glance("pytest --live", tmp_path / "other")
    assert not at_a_glance("git tag a", phrases=["git tag"])
    assert not at_a_glance("pytest", shimmed=["pytest"])
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "other/.git"))
    assert not at_a_glance("git tag a", tmp_path)
