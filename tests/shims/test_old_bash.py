"""macOS has bash 3.2, which no test machine has. So the generated scripts are searched for what it lacks."""

import json
import re

import pytest

from kronicle_shims.front.hosts import HOSTS
from kronicle_shims.front.rules.table import known_tools
from kronicle_shims.shims import interpreter, sh
from kronicle_shims.shims.fastpath import fast_path
from kronicle_shims.shims.spec import Shim
from tests.support.shims import install, script, under

# Each with an example that it must find.
LACKS = {
    r"\$\{\w+@\w\}": "echo ${IFS@a}",
    r"\$\{\w+(\^|,)": "echo ${name,,}",
    r"\$\{\w+\[-\d": "echo ${list[-1]}",
    r"\$\{\w+:\d+:-\d": "echo ${name:0:-1}",
    r"\b(declare|local|typeset) +(-\w*[Aglnu]|-( |$))": "local -n name",
    r"\b(mapfile|readarray|coproc|compopt)\b": "mapfile lines",
    r"\b(BASHPID|EPOCHSECONDS|EPOCHREALTIME|SRANDOM)\b": "echo $BASHPID",
    r"\b(globstar|lastpipe|inherit_errexit)\b": "shopt -s lastpipe",
    r"&>>|\|&|;&": "a |& b",
    r"(\[|\btest) +(! +)?-v ": "[[ -v name ]]",
    r"(?<!\$)\{\w+\}[<>]": "exec {fd}<file",
    r"\bwait +-[nfp]|\bread +(-\w+ +)*-\w*[iN]": "wait -n",
    r"%\(.*\)T|\$'[^']*\\[uU]": "printf '%(%s)T'",
    r"\{\w+\.\.\w+\.\.\d+\}": "echo {1..9..2}",
    r"\bin \$\{?\w+\}?(\"\"|'')": 'for dir in $PATH""; do :; done',  # It drops the empty last field.
}


def substitutions(text):
    """What bash 3.2 takes for each `$(...)`: it counts parentheses, and does not parse."""
    for start in re.finditer(r"\$\((?!\()", text):
        depth = 0
        for mark in re.finditer(r"""\\.|'[^']*'|"[^"$]*"|[()]""", text[start.start() :]):
            depth += {"(": 1, ")": -1}.get(mark[0], 0)
            if mark[0] == ")" and depth == 0:
                yield text[start.end() : start.start() + mark.start()]
                break


def too_new(text):
    text = re.sub(r"(?m)^\s*#.*", "", text)
    found = [match[0] for pattern in LACKS for match in re.finditer(pattern, text, re.MULTILINE)]
    return found + [
        inner
        for inner in substitutions(text)
        if len(re.findall(r"\bcase\s+\S+\s+in\b", inner)) > len(re.findall(r"\besac\b", inner))
    ]


@pytest.mark.parametrize("line", [*LACKS.values(), 'a "$(case $0 in */*) b ;; esac)"'])
def test_the_search_finds_what_bash_3_lacks(line):
    assert too_new(line)


def test_the_search_passes_a_case_with_balanced_patterns():
    assert too_new('a "$(case $0 in (*/*) b ;; esac)"') == []


def test_the_shims_and_the_pre_push_hook_keep_to_bash_3(monkeypatch):
    monkeypatch.setattr(interpreter, "choose", lambda: interpreter.Interpreter("/bin/bash -p", (3, 2)))
    shims = [Shim(tool, fast_path(tool), "/s", "/python", "/s/l.py", "/d", False) for tool in known_tools()]
    hooks = [sh.render_hook(shims[0], shell) for shell in ([], ["/bin/sh"])]
    assert [found for text in (*map(sh.render, shims), *hooks) for found in too_new(text.decode())] == []


def commands_in(value):
    if isinstance(value, dict):
        yield from (value[key] for key in ("command", "bash") if key in value)
        value = list(value.values())
    for inner in value if isinstance(value, list) else ():
        yield from commands_in(inner)


def test_what_setup_and_shim_env_write_keeps_to_bash_3(sandbox):
    sandbox.run(["kronicle", "setup", *HOSTS], SHELL="/bin/bash").ok()
    settings = [json.loads(path.read_text()) for path in sandbox.home.glob(".[cg]*/**/*.json")]
    commands = set(commands_in(settings))
    assert len(commands) >= len(HOSTS)
    private = sandbox.shims / ".kronicle"
    files = [private / "agent-path.sh", private / "restore.bash", sandbox.home / ".bashrc"]
    texts = [*commands, *(path.read_text() for path in files), sandbox.run("kronicle shim env").ok().stdout]
    assert [found for text in texts for found in too_new(text)] == []


@pytest.mark.parametrize("shell", ["bash", "dash", "ash"])
def test_a_hook_that_cannot_find_its_folder_fails_the_push(project, sandbox, shell):
    hook = script(project.path / ".git/hooks/pre-push", "echo earlier")
    install(sandbox, "--git-hook", cwd=project.path)
    assert project.run([*under(shell, hook), "origin", "url"]).ok().stdout == "earlier\n"
    lost = project.run([*under(shell, "-c"), f". {hook}", "/gone/pre-push"])
    assert (lost.exit_code, "did NOT push" in lost.stderr) == (1, True)
