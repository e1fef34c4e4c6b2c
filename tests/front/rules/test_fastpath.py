import pytest

from kronicle_shims.front.rules.table import known_tools, shim_tools
from kronicle_shims.gate.command import classify
from kronicle_shims.shims.fastpath import FastPath, fast_path
from tests.support.argv import generate, passes

NO_GIT = {"PATH": "/nonexistent"}


def leaks(tool, lines, env=NO_GIT, world=()):
    fast = fast_path(tool, world)
    passed = [words for words in lines if passes(fast, words, env)]
    return [words for words in passed if classify([tool, *words], "/", env, world).world]


@pytest.mark.parametrize("tool", shim_tools())
def test_the_fast_path_never_passes_a_world_changing_command(tool):
    lines = generate(tool, seed=1, count=1000)
    assert any(passes(fast_path(tool), words) for words in lines)
    assert leaks(tool, lines) == []


@pytest.mark.parametrize("tool", known_tools())
def test_nor_one_that_a_phrase_names(tool):
    lines = generate(tool, seed=2, count=150)
    for words in lines[:10]:
        assert leaks(tool, lines, world=[" ".join([tool, *words[:2]])]) == [], words


@pytest.mark.parametrize("variable", ["TF_CLI_ARGS", "TF_CLI_ARGS_init", "TF_CLI_ARGS_state"])
@pytest.mark.parametrize("value", ["apply", "rm x", "-force-copy"])
@pytest.mark.parametrize("tool", ["terraform", "tofu", "terragrunt"])
def test_nor_one_that_a_variable_completes(tool, variable, value):
    lines = [[], ["init"], ["state"], *generate(tool, seed=3, count=200)]
    assert leaks(tool, lines, env={variable: value}) == []


@pytest.mark.parametrize(
    "line",
    [
        "git --no-optional-locks -C a -c x=y status --porcelain",
        "git --git-dir=a --no-pager log",
        "git config --null --get alias.x",
        "git submodule update --init",
        "git --version",
        "terraform -chdir=a plan",
        "terraform init",
        "kubectl -n delete get pods",
        "npm run build",
        "yarn test",
        "make -C a test",
    ],
)
def test_everyday_commands_need_no_python(line):
    tool, *words = line.split()
    assert passes(fast_path(tool), words)


def test_a_tool_without_rules_or_named_whole_has_no_fast_path():
    assert fast_path("mytool", ["mytool release"]) == fast_path("git", ["git"]) == FastPath()
