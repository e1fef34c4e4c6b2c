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
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
COMMANDS = dict(cli_docs.commands())


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.M | re.S)


def session(page):
    """The lines after `$ ` in a page's console blocks. `# exit N` at the end of one gives its status."""
    lines = [
        line[2:] for block in blocks(page, "console") for line in block.splitlines() if line.startswith("$ ")
    ]
    return [(line, int(found[1]) if (found := re.search(r"# exit (\d+)", line)) else 0) for line in lines]


@pytest.mark.parametrize("page", [page for page in PAGES if session(page)], ids=lambda page: page.name)
def test_a_pages_console_examples_run_in_order(sandbox, project, page):
    project.write("docs/deploy.md", RUNBOOK)
    project.write("CLAUDE.md", "Read docs/deploy.md before a deploy.\n")
    project.run("git add . && git commit -qm docs").ok()
    project.add_origin()
    project.kronicle("shim", "install").ok()
    steps = session(page)
    unfit = [line for line, _ in steps if re.search(r"://|\bpipx? |kronicle serve", line)]
    assert not unfit, "what needs a network or never ends belongs in an `sh` block, which is not run"
    script = "".join(f"{{ {line}\n}} >>../output 2>&1; echo $?\n" for line, _ in steps)
    statuses = project.run(
        [need("bash"), "-c", script], KRONICLE_BACKUP_PASSPHRASE="for this test"
    ).stdout.split()
    ran = [(line, int(status)) for (line, _), status in zip(steps, statuses, strict=True)]
    assert ran == steps, (sandbox.root / "output").read_text()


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


def test_help_opens_with_the_gate(sandbox):
    shown = sandbox.run("kronicle --help").ok().stdout
    assert re.findall(r"^(\w.*):$", shown, re.M) == ["Options", *SECTIONS]
    assert shown.count("  $ ") == sum(map(len, SECTIONS.values()))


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


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for page in PAGES:
        prose = re.sub(r"(?s)```.*?```|`[^`]*`", "", page.read_text())
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), (page.name, target)
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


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
