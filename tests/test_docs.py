"""The docs say what the program does."""

import re
import shlex
from pathlib import Path

import click
import pytest

from kronicle_shims.cli.main import SECTIONS
from tests.support import cli_docs
from tests.support.programs import need
from tests.support.sandbox import RUNBOOK

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), ROOT / "CONTRIBUTING.md"]
COMMANDS = dict(cli_docs.commands())


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)


def session(page):
    """The commands in a page's console blocks, each with the output that is shown for it."""
    return re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.M)


@pytest.mark.parametrize("page", [page for page in PAGES if session(page)], ids=lambda page: page.name)
def test_a_pages_console_examples_run_in_order_and_print_what_is_shown(sandbox, page):
    """`# exit N` at the end of a command gives its status, and `…` in its output stands for any text."""
    project = sandbox.project("home/shop")
    project.write("docs/deploy.md", RUNBOOK)
    project.write("CLAUDE.md", "Read docs/deploy.md before a deploy.\n")
    project.run("git add . && git commit -qm docs").ok()
    project.add_origin()
    if page.name != "guide.md":  # It starts from nothing.
        project.kronicle("shim", "install").ok()
    steps = session(page)
    unfit = [line for line, _ in steps if re.search(r"://|\bpipx? |kronicle serve", line)]
    assert not unfit, "what needs a network or never ends belongs in an `sh` block, which is not run"
    script = "".join(f"{{ {line}\n}} 2>&1; printf '\\0%s\\0' $?\n" for line, _ in steps)
    done = project.run([need("bash"), "-c", script], KRONICLE_BACKUP_PASSPHRASE="for this test")
    printed = done.stdout.replace(str(sandbox.home), "~").split("\0")
    for (line, shown), output, status in zip(steps, printed[:-1:2], printed[1::2], strict=True):
        assert status == (found[1] if (found := re.search(r"# exit (\d+)", line)) else "0"), (line, output)
        assert re.match(".*".join(map(re.escape, re.split(r"…\n?", shown))), output, re.S), (line, output)


def mentions():
    for page in PAGES:
        text = page.read_text()
        fenced = "".join(blocks(page, "(?:sh|console|)"))
        lines = re.findall(r"^(?:\$ )?(kronicle .*)", fenced, re.M) + re.findall(r"`(kronicle [^`]*)`", text)
        yield from ((page.name, line) for line in lines)
    for path, command in COMMANDS.items():
        yield " ".join(path), re.search(r"kronicle [^)\n]*", command.epilog)[0]


def test_every_command_and_flag_that_is_mentioned_exists():
    wrong = []
    for where, line in mentions():
        words = re.split(r" (?:--|#|\\?\||&&|>) ", line + " ")[0].split()[1:]
        named = [
            command for path, command in COMMANDS.items() if path[: len(words)] == tuple(words[: len(path)])
        ]
        known = {
            flag
            for command in named
            for param in command.params
            for flag in (*param.opts, *param.secondary_opts)
        }
        flags = set(re.findall(r"(?<![\w-])--[a-z-]+", " ".join(words))) - {"--help", "--version"}
        if flags - known or not (named or not words[0].islower() or words[0].startswith("-")):
            wrong.append((where, line))
    assert wrong == []


def test_each_commands_example_is_accepted():
    for path, command in COMMANDS.items():
        words = shlex.split(re.search(r"kronicle [^)|<\n]*", command.epilog)[0])
        assert tuple(words[1 : len(path) + 1]) == path
        command.make_parser(click.Context(command, **command.context_settings)).parse_args(
            words[len(path) + 1 :]
        )


def test_every_command_is_in_the_help_the_reference_and_the_manual():
    assert {path[0] for path in COMMANDS} == {name for names in SECTIONS.values() for name in names}
    assert cli_docs.PAGE.read_text() == cli_docs.page(), "run `python -m tests.support.cli_docs`"
    manual = "".join(page.read_text().partition(cli_docs.MARK)[0] for page in PAGES)
    assert [path for path in COMMANDS if not re.search(rf"(kronicle |`){' '.join(path)}\b", manual)] == []


def test_help_fits_one_screen_and_opens_with_the_everyday_commands(sandbox):
    shown = sandbox.run("kronicle --help").ok().stdout
    lines = shown.splitlines()
    assert (
        len(lines) <= 60
        and max(map(len, lines)) <= 80
        and not any(line.endswith("...") for line in lines[1:])
    )
    assert re.findall(r"^(\w.*):$", shown, re.M) == list(SECTIONS)
    listed = re.findall(r"^  ([a-z-]+) ", shown, re.M)
    assert listed[:3] == ["setup", "doctor", "read"] and set(listed) == {path[0] for path in COMMANDS}


@pytest.mark.parametrize(
    ("typed", "meant"), [("status", "shim status"), ("stup", "setup"), ("shim instal", "shim install")]
)
def test_a_mistaken_command_names_the_one_that_was_meant(sandbox, typed, meant):
    done = sandbox.run(f"kronicle {typed}")
    assert done.exit_code == 2 and f"`kronicle {meant}`" in done.stderr


@pytest.mark.parametrize(
    ("shell", "script"),
    [
        (
            "bash",
            'eval "$(kronicle completion bash)"; COMP_WORDS=(kronicle shim st); COMP_CWORD=2; '
            '_kronicle_completion kronicle; echo "${COMPREPLY[@]}"',
        ),
        ("fish", "kronicle completion fish | source; complete --do-complete 'kronicle shim st'"),
    ],
)
def test_completion_works_in_a_real_shell(sandbox, shell, script):
    assert sandbox.run([need(shell), "-c", script]).ok().stdout.split()[0] == "status"


def sections(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
        for target, section in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", prose):
            linked = page.parent / target if target else page
            assert linked.exists() and (not section or section in sections(linked)), (
                page.name,
                target,
                section,
            )
    assert [
        page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in PAGES[0].read_text()
    ] == []


def test_the_architecture_page_matches_the_folders():
    packages = {f"{path.parent.name}/" for path in ROOT.glob("kronicle_shims/*/**/__init__.py")}
    table = (ROOT / "docs/architecture.md").read_text().partition("## Folders")[2].partition("\n## ")[0]
    assert set(re.findall(r"`(\w+/)`", table)) == packages | {"templates/"}


def test_the_readme_shows_what_the_demo_prints(sandbox):
    printed = sandbox.run("kronicle demo").ok().stdout
    picture = re.sub(r"<[^>]*>", "", (ROOT / "docs/refusal.svg").read_text())
    for line in ("kronicle: did NOT run `git push origin main`", "Deploys go to [-prod-a-]{+prod-b+} first."):
        assert line in printed
        assert line in picture
