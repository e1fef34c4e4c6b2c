"""What the hooks make of a shell tool's line: its dialect, its folder, and the words of a denial."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronicle_shims import files
from kronicle_shims.front.shell.commands import simple_commands
from tests.support.host_payloads import Claude, Copilot


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (r"& 'C:\Program Files\Git\git.exe' push", ["C:/Program Files/Git/git.exe,push"]),
        ("git commit -m 'it''s; git push'; b", ["git,commit,-m,it's; git push", "b"]),
        ('a "x`"; git push" "C:\\d\\"; b', ['a,x"; git push,C:/d/', "b"]),
        ("a @'\nit's\ngit push\n'@\nb", ["a,it's\ngit push", "b"]),
        ("git `\r\n push <# ; a #> 2>&1 # ; b", ["git,push"]),
        ("try{git push}catch{}", ["try", "git,push", "catch"]),
        ("$out = git push 2>&1", ["git,push"]),
        ("return git push", ["git,push"]),
        ("$text = 'git push'", []),
        ('a "$(git push)"', ["git,push", "a,$(git push)"]),
        ("pwsh -NoProfile -Command 'git push'; iex 'git pull'", ["git,push", "git,pull"]),
        (r"GC -LiteralPath .\a.md -Raw -Encoding utf8", ["cat,./a.md"]),
        ("type a.md, b.md -TotalCount 5", ["head,a.md,b.md,-n5"]),
        ("Get-Content a.md -Tail 5", ["cat,a.md,-Tail,5"]),
    ],
)
def test_a_powershell_line_is_cut_by_its_own_rules(line, expected):
    assert [",".join(command.argv) for command in simple_commands(line, "/", in_powershell=True)] == expected


@given(st.lists(st.sampled_from([*"'\"`$(){}@;&|<>#=\n \\*~\0", "gc ", "cd ", "-head", "$env:A", "iex "])))
def test_no_powershell_text_is_an_error(pieces):
    assert all(command.argv for command in simple_commands("".join(pieces), "/", in_powershell=True))


@pytest.mark.parametrize(
    ("line", "in_powershell", "folder"),
    [
        ("cd a; cd /b; cd -", False, "/w/a"),
        ("pushd a; pushd b; popd", False, "/w/a"),
        ('cd "$X"; cd /b', False, "/b"),
        ('(cd "$X")', False, "/w"),
        ('cd "$PWD/a"', False, "/w/a"),
        ('pushd "$X"; popd', False, "/w"),
        ("cd -", False, None),
        ("popd", False, None),
        ("pushd +1", False, None),
        ('cd "$(dirname "$0")"; cd ..', False, None),
        ("cd `a`", False, None),
        ("cd a*", False, None),
        ('eval "cd $X"', False, None),
        ("eval cd a", False, "/w/a"),
        (r"Set-Location -Path .\a\b; Push-Location c; Pop-Location", True, "/w/a/b"),
        ("cd (Split-Path a)", True, None),
        ("sl $env:X", True, None),
    ],
)
def test_the_folder_is_followed_or_known_to_be_a_guess(line, in_powershell, folder):
    last = simple_commands(f"{line}; x", "/w", in_powershell=in_powershell)[-1]
    assert (None if last.cwd_is_guess else last.cwd) == folder


@pytest.mark.parametrize(
    ("line", "denied"),
    [
        ('cd "$X" && git push', False),
        ('cd "$X" && git -C .. push', False),
        ('git -C "$(dirname "$X")/.." push', False),
        ("git -C `cat x` push", False),
        ("git -C ~/../other push", False),
        ('env -C "$X" git push', False),
        ("GIT_DIR=$X git push", False),
        ("ls | xargs -I{} sh -c 'cd {} && git push'", False),
        ("git clone x ~/new && cd ~/new && git push", False),
        ("git clone x ~/new && git -C ~/new push", False),
        ("mkdir HERE/new && cd HERE/new && git push", True),
        ('cd "$X" && git -C HERE push', True),
        ('cd "$X" && sudo git push', True),
        ('/usr/bin/git -C "$X" push', True),
        ('cd "$X" && PATH=/usr/bin git push', True),
        ('cd "$X" && helm uninstall shop', True),  # It has no shim here.
    ],
)
def test_an_unknown_folder_is_left_to_the_shim_if_one_will_run(guarded, stale, line, denied):
    guarded.kronicle("shim", "install", "--commands", "git,helm").ok()
    guarded.sandbox.project("other")
    (guarded.sandbox.shims / "helm").unlink()
    refusal = stale.refusal(stale.before(line.replace("HERE", str(guarded.path))))
    assert bool(refusal) == denied
    assert ("write that folder out" in refusal) == (denied and "HERE" not in line)


def test_a_read_after_an_unknown_cd_counts_if_the_output_bears_it_out(stale):
    stale.shell('cd "$(git rev-parse --show-toplevel)" && cat docs/deploy.md').ok()
    assert not stale.is_refused()


@pytest.mark.parametrize("kind", [Claude, Copilot])
def test_a_powershell_tool_is_checked_and_its_reads_count(guarded, kind):
    agent = kind(guarded).start()

    def call(line, output=None):
        given = {"command": line}
        if kind is Copilot and output:
            return agent.tool("powershell", given, output)
        if kind is Copilot:
            return agent.hook("preToolUse", toolName="powershell", toolArgs=given)
        name = "PostToolUse" if output else "PreToolUse"
        return agent.hook(name, tool_name="PowerShell", tool_input=given, tool_response={"stdout": output})

    call(r"Get-Content .\docs\deploy.md", agent.text("docs/deploy.md").replace("\n", "\r\n"))
    guarded.edit("docs/deploy.md", "prod-a", "prod-b")
    assert "{+prod-b" in agent.refusal(call(r"Set-Location .\docs; & Git.exe push"))
    call(r"gc docs\deploy.md -Head 5", agent.text("docs/deploy.md"))
    assert not agent.refusal(call("git push"))


@pytest.mark.parametrize(
    ("path", "on_windows"),
    [
        ("/c/Users/a", "C:/Users/a"),
        ("/c:/Users/a", "C:/Users/a"),
        ("/d%3A/a", "D:/a"),
        ("/cygdrive/c", "C:/"),
        ("/code/a", "/code/a"),
        ("//c/share", "//c/share"),
    ],
)
def test_a_drive_written_as_a_folder_is_a_drive_only_on_windows(monkeypatch, path, on_windows):
    assert files.native(path) == path
    with monkeypatch.context() as patch:
        patch.setattr(os, "name", "nt")
        found = files.native(path)
    assert found == on_windows


def test_a_denial_quotes_the_line_and_says_that_none_of_it_ran(stale):
    refusal = stale.refusal(stale.before("kronicle read --pending && git push"))
    assert refusal.startswith("kronicle: did NOT run `kronicle read --pending && git push`")
    assert "None of that line ran" in refusal
    assert refusal.index("alone") < refusal.index("repeat the whole line")


def test_a_freeze_also_says_that_none_of_the_line_ran(guarded):
    guarded.kronicle("freeze", "--reason", "audit").ok()
    agent = Claude(guarded).start()
    refusal = agent.refusal(agent.before("git add -A && git push"))
    assert "frozen" in refusal and "None of that line ran" in refusal


@pytest.mark.parametrize(
    "start",
    [
        "docker login -p hunter",
        "TOKEN=hunter",
        "sudo API_TOKEN=hunter x",
        "x --password hun''ter",
        "sh -c 'x --password hunter'",
        "echo \x1b[2J" + "é" * 20_000,
    ],
    ids=range(6),
)
def test_the_quoted_line_is_masked_escaped_and_bounded(stale, start):
    refusal = stale.refusal(stale.before(f"{start}\ngit push"))
    assert "hun" not in refusal and "\x1b" not in refusal and len(refusal.encode()) < 2000
    assert refusal.splitlines()[1].endswith("because of `git push`.")
