"""A block is guarded exactly when it was shown whole, whatever printed it."""

import json
import re
from pathlib import Path

import pytest

from tests.support.host_payloads import Claude, Codex, Gemini
from tests.support.programs import need
from tests.support.sandbox import RUNBOOK, Sandbox

DOC = "docs/deploy.md"
CASES = [json.loads(line) for line in Path(__file__).with_name("shell_reads.jsonl").read_text().splitlines()]
LONG = "".join(f"Step {number} of the long procedure.\n\n" for number in range(2000))
# Each line that can be changed has a mark of its own, such as `m3b.`, and a block's marks share their start.
STAGES = "".join(
    f"## Stage {n}\n\nRoll out to {'staging' if n % 3 else 'the canary'} with mark m{n}a.\n\n"
    f"- Watch the staging board for mark m{n}b.\n- Then page the owner of mark m{n}b2.\n\n"
    f"```sh\ndeploy --mark m{n}c.\n```\n\n"
    for n in range(8)
)


@pytest.fixture(scope="module")
def workshop(tmp_path_factory):
    """One project for all lines, since each is run by a session of its own."""
    project = Sandbox(tmp_path_factory.mktemp("shown")).project()
    project.write("README.md", "# Shop\n\nWe use staging.\n")
    project.write("docs/copy.md", "# Copy\n\nRoll out to staging with mark m1a.\n\nThat is all there is.\n")
    project.write(DOC, STAGES)
    project.run("git add . && git commit -qm docs").ok()
    project.kronicle("shim", "install", "--commands", "terraform").ok()
    return project


@pytest.mark.parametrize(("number", "case"), list(enumerate(CASES)), ids=[case["line"] for case in CASES])
def test_a_block_is_guarded_exactly_when_it_was_shown_whole(workshop, number, case):
    line = case["line"]
    if re.search(r"\brg\b", line):
        workshop.sandbox.link("rg")
    text = STAGES.replace("canary with mark m3a", "pilot with mark m3a") if "git diff" in line else STAGES
    workshop.write(DOC, text)
    agent = Claude(workshop, session=f"s{number}").start()
    agent.before(line)
    output = agent.run([need("bash"), "-c", line]).stdout
    agent.after(line, output)
    output = re.sub(r"\x1b\[[\d;]*m", "", output)

    def is_whole(mark):
        ends = {"a": f"{mark}\\.", "b": f"{mark}\\..*\n.*{mark}2\\.", "c": f"```sh\n.*{mark}\\.\n.*```"}
        return re.search(ends[mark[-1]], output)

    marks = {mark for mark in re.findall(r"m\d[abc]", text) if is_whole(mark)}
    expected = {"whole": range(24, 25), "part": range(1, 24), "nothing": range(2)}[case["shows"]]
    assert len(marks) in expected
    workshop.write(DOC, re.sub(r"(m\d[abc])\.", r"\1 again.", text))
    pending = [
        item for item in workshop.pending("--actor", f"claude:s{number}") if item["path"].endswith(DOC)
    ]
    guarded = set(re.findall(r"m\d[abc]", json.dumps(pending)))
    assert guarded == (set() if case["shows"] == "nothing" else marks)


@pytest.mark.parametrize("line", ["git diff", f"cat -n {DOC}", "sh show.sh"])
@pytest.mark.parametrize("new", ["Deploys go to prod-b first.\n\n", ""])
def test_any_output_with_the_change_clears_it(guarded, line, new):
    guarded.write("show.sh", f"cat {DOC}\n")
    guarded.run("git add . && git commit -qm docs").ok()
    agent = Claude(guarded).start()
    agent.read(DOC)
    guarded.edit(DOC, "Deploys go to prod-a first.\n\n", new)
    agent.shell(f"git show HEAD:{DOC}; git diff -R; git diff --stat")
    assert agent.is_refused()
    agent.shell(line)
    assert not agent.is_refused()


@pytest.mark.parametrize(
    "line", ["sh finish.sh", "kronicle pending", "echo 'Deploys go to prod-b first.'", f"grep Target {DOC}"]
)
def test_a_refusal_an_echo_and_a_heading_clear_nothing(guarded, stale, line):
    guarded.write("finish.sh", "git push\n")
    stale.shell(line)
    assert stale.is_refused()


@pytest.mark.parametrize(
    ("kind", "tool", "given", "response"),
    [
        (Claude, "Grep", {"pattern": "prod"}, {"content": f"{DOC}:5:Deploys go to prod-a first."}),
        (Claude, "Grep", {"pattern": "prod", "path": DOC}, {"content": "5:Deploys go to prod-a first."}),
        (Claude, "mcp__files__read_text_file", {"path": DOC}, json.dumps({"content": RUNBOOK})),
        (Codex, "mcp__files__read", {"paths": [DOC]}, {"content": [], "structuredContent": {"a": RUNBOOK}}),
        (
            Gemini,
            "grep_search",
            {},
            {"llmContent": f"---\nFile: repo/{DOC}\nL5: Deploys go to prod-a first."},
        ),
    ],
)
def test_a_search_tool_and_an_mcp_tool_count(guarded, kind, tool, given, response):
    agent = kind(guarded).start()
    event = "AfterTool" if kind is Gemini else "PostToolUse"
    agent.hook(event, tool_name=tool, tool_input=given, tool_response=response)
    guarded.edit(DOC, "prod-a", "prod-b")
    assert agent.is_refused()


def test_a_line_that_the_host_spoiled_is_guarded_and_clears_nothing(guarded):
    text = RUNBOOK.replace("first.", "first" + ", and so on" * 300)
    guarded.write(DOC, text)
    agent = Claude(guarded).start()
    agent.read(DOC, text=re.sub(r"(?m)^(.{2000}).+", r"\1...", text))
    assert not agent.is_refused()
    guarded.write(DOC, text := text.replace("on\n", "on, but not today\n").replace("undo", "revert"))
    agent.after(f"cat {DOC}", re.sub(r"(?m)^(.{2000}).+", r"\1...", text))
    assert [item["heading_path"][-1] for item in guarded.pending("--actor", "claude:s1")] == ["Target"]


def test_the_agent_is_told_of_what_lies_past_the_limits(guarded):
    for number in range(40):
        guarded.write(f"notes/{number:02}.md", f"Deploy shop {number} to prod-a.\n")
    agent = Claude(guarded).start()
    told = agent.context(agent.after("grep -r shop notes", agent.run("grep -r shop notes | sort").stdout))
    assert "NOT guarded" in told and "notes/20.md and each" in told and "notes/19.md" not in told
    assert "100,000" in agent.context(agent.after(f"make; cat {DOC}", LONG * 3 + RUNBOOK))
    guarded.edit("notes/19.md", "prod-a", "prod-b")
    assert agent.is_refused()


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_a_read_above_the_hosts_cap_clears_what_was_shown_and_pages_the_rest(guarded, kind):
    guarded.write(DOC, LONG)
    agent, line = kind(guarded).start(), f"kronicle read {DOC}"

    def read():
        printed = agent.run(line).ok()
        assert printed.stdout.strip() == agent.text(DOC).strip() and "read --pending" in printed.stderr
        if kind is Claude:
            agent.after(line, printed.stdout[:30_000], persistedOutputPath="x")
        else:
            agent.after(line, f"{printed.stdout[:20_000]}…9 tokens truncated…{printed.stdout[-20_000:]}")

    read()
    assert not agent.is_refused()
    guarded.write(DOC, LONG.replace("Step 5 of", "Stage 5 of").replace("Step 1000 of", "Stage 1000 of"))
    read()
    refusal = agent.shell("git push").stderr
    assert "1 thing" in refusal and "1000" in refusal
    agent.shell("kronicle read --pending")
    assert not agent.is_refused()


def test_a_required_file_that_was_cut_is_still_to_be_read(guarded):
    guarded.write(DOC, LONG)
    guarded.write(".kronicle.toml", f'[[document]]\npath = "{DOC}"\nrequired = true\n')
    agent = Claude(guarded).start()
    agent.run(f"kronicle read {DOC}").ok()
    assert agent.is_refused()
    guarded.read(DOC)
    guarded.run("git push").ok()


@pytest.mark.parametrize("pattern", ["ops/limits.yaml", "ops/**"])
def test_the_read_tool_satisfies_a_policy_for_a_file_of_any_type(guarded, pattern):
    guarded.write("ops/limits.yaml", "replicas: 3\n")
    guarded.write(".kronicle.toml", f'[[document]]\npath = "{pattern}"\nrequired = true\n')
    agent = Claude(guarded).start()
    assert "Read tool: ops/limits.yaml" in agent.shell("git push").stderr
    agent.before("ls")
    agent.read("ops/limits.yaml")
    assert not agent.is_refused()


def test_one_line_of_a_new_instruction_file_leaves_the_rest_pending(guarded):
    agent = Codex(guarded).start()
    guarded.write("AGENTS.md", "Use tabs in all code.\n\nNever release on a Friday.\n")
    agent.shell("grep tabs AGENTS.md")
    assert "Friday" in agent.shell("git push").stderr


@pytest.mark.parametrize("sign", [{"model": "gpt-6.3-astra"}, {"tool_use_id": "exec-1"}])
def test_where_codex_runs_commands_from_a_script_only_a_page_clears(guarded, sign):
    agent = Codex(guarded)
    plain = agent.payload
    agent.payload = lambda name, **fields: plain(name, **fields, **sign)
    agent.start().read(DOC)
    guarded.edit(DOC, "prod-a", "prod-b")
    for line in (f"cat {DOC}", f"kronicle read {DOC}", "kronicle read --pending"):
        assert agent.is_refused()
        agent.shell(line).ok()
    assert not agent.is_refused()


@pytest.mark.parametrize("line", ["git grep -n Deploys", "git show"])
def test_a_name_that_git_quotes_is_found(guarded, line):
    guarded.write("déploiement.md", "Deploys wait for the morning.\n")
    guarded.run("git add . && git commit -qm docs").ok()
    agent = Claude(guarded).start()
    agent.shell(line).ok()
    guarded.edit("déploiement.md", "morning", "evening")
    assert agent.is_refused()


def test_a_changelog_only_warns(guarded):
    guarded.write("CHANGELOG.md", "# Changes\n\nThe first release of the shop.\n")
    agent = Claude(guarded).start()
    agent.shell("cat CHANGELOG.md")
    guarded.edit("CHANGELOG.md", "first", "second")
    assert "CHANGELOG.md changed" in agent.shell("git push").ok().stderr


@pytest.mark.parametrize(("name", "blocks"), [("changelog-policy.md", True), ("RELEASE-NOTES-1.2.md", False)])
def test_a_changelog_is_told_from_a_page_about_one(guarded, name, blocks):
    guarded.write(name, "The first release of the shop.\n")
    agent = Claude(guarded).start()
    agent.read(name)
    guarded.edit(name, "first", "second")
    assert agent.is_refused() == blocks


@pytest.mark.parametrize(("count", "clears"), [(1, False), (5, True)])
def test_kronicle_read_in_a_pipe_clears_what_comes_out_of_it(stale, count, clears):
    stale.shell(f"kronicle read {DOC} | head -n {count}")
    assert stale.is_refused() != clears


@pytest.mark.parametrize("read", [f"kronicle read {DOC}", "kronicle read --pending"])
@pytest.mark.parametrize("flood", ["seq 20000", "seq 20000 >&2", 'echo "$(seq 20000)"'])
def test_kronicle_read_clears_nothing_if_the_rest_of_its_line_has_it_cut(stale, flood, read):
    line = f"{flood}; {read}"
    stale.before(line)
    stale.after(line, stale.run(f"exec 2>&1; {line}").stdout[:30000], persistedOutputPath="output.txt")
    assert stale.is_refused()
    stale.shell(f"seq 3; {read}")
    assert not stale.is_refused()


@pytest.mark.parametrize(
    "line",
    ["grep -rh Deploys docs", "grep -r --no-filename Deploys", "rg -I Deploys .", "git grep -h Deploys"],
)
def test_a_search_that_leaves_the_names_out_guards_what_it_shows(guarded, line):
    if line.startswith("rg"):
        guarded.sandbox.link("rg")
    guarded.write(DOC, RUNBOOK.replace("go to prod-a", "of the shop go to prod-a"))
    guarded.run("git add .").ok()
    agent = Claude(guarded).start()
    agent.shell(line).ok()
    guarded.edit(DOC, "undo", "revert")
    assert not agent.is_refused()
    guarded.edit(DOC, "prod-a", "prod-b")
    assert agent.is_refused()


@pytest.mark.parametrize(
    "line",
    [
        "grep -rh npm --include='*.sh' .",
        "grep -rh npm build.sh",
        "grep -h npm build.sh; git status -s",
        "git log | grep -v zzz; ls -lh; cat build.sh",
    ],
)
def test_a_search_guards_no_document_that_it_did_not_look_in(guarded, line):
    for name in ("build.sh", "docs/build.md"):
        guarded.write(name, "npm run build -- --target production\n")
    agent = Claude(guarded).start()
    assert "--target production" in agent.shell(line).stdout
    guarded.edit("docs/build.md", "production", "staging")
    assert not agent.is_refused()


def test_a_search_without_names_finds_its_document_among_hundreds(guarded):
    for number in range(300):
        guarded.write(f"docs/d{number}.md", f"Service {number} is deployed by its owners.\n")
    agent = Claude(guarded).start()
    agent.shell("grep -rh 'Service 99 ' docs").ok()
    guarded.edit("docs/d99.md", "its owners", "the platform team")
    assert agent.is_refused()


@pytest.mark.parametrize("line", ["cat -n {}", "grep -Hn . {}"])
def test_a_file_saved_on_windows_with_a_blank_in_its_name_is_guarded_whole(guarded, line):
    guarded.write("Run Book.md", "\ufeff" + RUNBOOK.replace("\n", "\r\n"))
    agent = Claude(guarded).start()
    agent.shell(line.format("'Run Book.md'"))
    guarded.write("Run Book.md", RUNBOOK + "\nNever on a Friday.\n")
    assert agent.is_refused()
