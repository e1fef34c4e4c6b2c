import pytest
from hypothesis import given
from hypothesis import strategies as st

from kronicle_shims.front.shell.commands import assignments, simple_commands


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("a 1; b && c || d | e & f\ng", ["a,1", "b", "c", "d", "e", "f", "g"]),
        ("""a 'x; y' "z \\" |" w\\ v # b""", ['a,x; y,z " |,w v']),
        ("cat <<'E' >f\ngit push\nE\nb", ["cat", "b"]),
        ("cat <<-E\n\t$(a)\n\tE\nb", ["a", "cat", "b"]),
        ("a \"$(cat <<'E'\nit's ) b\nE\n)\"; c", ["cat", "a,$(cat <<'E'\nit's ) b\nE\n)", "c"]),
        ("sudo -Eu me env -i A=1 timeout -s 9 5 nohup git push 2>&1", ["git,push"]),
        ("bash -o pipefail -lc 'a; time b'", ["a", "b"]),
        ("if a; then for x in 1 2; do b; done; fi", ["a", "b"]),
        ("command -v git", ["command,-v,git"]),
        ("bash <<'E'\ngit push\nE\nb", ["git,push", "b"]),
        ("sudo sh -es -- x <<-E 2>&1\n\ta \\$x\n\tE", ["sh,-es,--,x", "a,$x"]),
        ('sh <<E\na "\\"; b"\nE', ['a,"; b']),
        ("bash -s -- --dry-run < a.sh", ["bash,-s,--,--dry-run", "sh,a.sh,--dry-run"]),
        ("echo a -n |\n  sh", ["echo,a,-n", "a,-n"]),
        ("cat <<E |\na\nE\nsh", ["cat", "a"]),
        ("a | (b)\ncd c; d", ["a", "b", "cd,c", "d"]),
        ("zsh <<< 'a; b'", ["a", "b"]),
        ('bash < "it\'s.sh"', ["sh,it's.sh"]),
        ("cat a.sh b.sh | bash", ["cat,a.sh,b.sh", "sh,a.sh", "sh,b.sh"]),
        ("cat <<E | sh\na\nE", ["cat", "a"]),
        ("echo -n 'a 1' | sh -", ["echo,-n,a 1", "a,1"]),
        ("echo a | sh -c b", ["echo,a", "b"]),
        ("echo a | sh b.sh", ["echo,a", "sh,b.sh"]),
        ("echo a | grep b | sh; sh", ["echo,a", "grep,b", "sh", "sh"]),
        ("bash -n < a.sh; bash 3< a.sh", ["bash,-n", "bash"]),
    ],
)
def test_a_line_is_split_as_a_shell_would(line, expected):
    assert [",".join(command.argv) for command in simple_commands(line, "/")] == expected


def test_cd_and_export_last_until_their_subshell_ends():
    found = simple_commands("cd a; (cd b; export A=1; B=2 x); y", "/w")
    assert [(c.cwd, c.env) for c in found[-2:]] == [("/w/a/b", {"A": "1", "B": "2"}), ("/w/a", {})]


def test_it_is_known_where_stdout_goes():
    found = simple_commands("a | b 2>/dev/null; { c; d; } >f; e $(f)", "/")
    assert [c.argv[0] for c in found if c.piped] == ["a", "f"]
    assert [c.argv[0] for c in found if c.redirected] == ["c", "d"]


def test_words_that_the_shell_will_change_are_marked():
    found = simple_commands("""a $x; b *.md; c '$x *'; d "$x"; xargs -n1 e; [ x ]""", "/")
    assert [c.argv[0] for c in found if c.unexpanded] == ["a", "b", "d", "e"]


def test_assignments_are_found_in_inner_shells():
    line = "A=1; sh -c 'B=2; x'; bash <<E\nC=3\nE\ncat <<E\nD=4\nE"
    assert {"A=1", "B=2", "C=3"} <= set(assignments(line, in_powershell=False))
    assert "D=4" not in assignments(line, in_powershell=False)


@given(
    st.lists(
        st.sampled_from([*"a $'\"`\\(){}<>|&;#\n2", "$(", "<<", "sh -c ", "sh ", "env ", "cd "]), max_size=30
    )
)
def test_no_line_is_an_error(pieces):
    assert all(command.argv for command in simple_commands("".join(pieces), "/"))
