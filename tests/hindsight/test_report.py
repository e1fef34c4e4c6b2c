import html
import http.server
import json
import os
import re
import stat
import subprocess
import threading

import pytest

from tests.support.programs import need
from tests.support.sandbox import RUNBOOK

FLAGS = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"),
    *("--disable-component-update", "--disable-sync", "--window-size=1280,900"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
)
# The page allows no script, so another page looks at it through a frame.
INSPECTOR = """<iframe src="report.html" width="1200" height="800"></iframe><script>
onload = () => {
  const page = frames[0].document, all = (selector) => [...page.querySelectorAll(selector)];
  const texts = (selector) => all(selector).map((element) => element.textContent);
  const rows = (id) => all(`#${id} tbody tr:not(.day)`).map((row) => [...row.cells].map((cell) => cell.textContent));
  document.body.textContent = JSON.stringify({
    title: page.title,
    active: all("script, img, iframe, link, svg, form, [onerror], [onclick], [src]").length,
    ...Object.fromEntries(["timeline", "days", "causes", "waits", "unguarded"].map((id) => [id, rows(id)])),
    removed: texts("#refusals del"), added: texts("#refusals ins"), diffs: texts("#refusals .diff"),
    colours: ["del", "ins"].map((name) => getComputedStyle(all("#refusals " + name)[0]).backgroundColor),
    overrides: texts("#overrides tbody tr:not(.day)"), unchecked: texts("#unchecked tbody tr"),
    broken_links: all("a").filter((link) => !page.getElementById(link.hash.slice(1))).length,
    overflows: page.documentElement.scrollWidth > frames[0].innerWidth,
  });
};
</script>"""


@pytest.fixture
def site(project):
    """Serves the project's folder on loopback. `asked` lists the paths that were requested."""
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=project.path)

        def log_request(self, *_):
            asked.append(self.path)

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.asked = f"http://127.0.0.1:{server.server_port}", asked
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def in_chromium(project, site):
    project.write("inspector.html", INSPECTOR)
    sandbox = project.sandbox
    argv = [need("chromium"), *FLAGS, *["--no-sandbox"] * (os.geteuid() == 0)]
    argv += [f"--user-data-dir={sandbox.root / 'chromium'}", "--dump-dom", f"{site.url}/inspector.html"]
    done = subprocess.run(argv, env=sandbox.env, capture_output=True, text=True, timeout=300, check=True)
    assert set(site.asked) - {"/favicon.ico"} == {"/inspector.html", "/report.html"}
    return json.loads(html.unescape(re.search("<body>(.*)</body>", done.stdout, re.DOTALL)[1]))


def test_an_incident_has_its_list_coloured_diffs_overrides_and_unchecked_runs(sandbox, project, site):
    project.make_stale()
    project.pulse("--", "terraform", "apply")
    operator = (
        "shim ack --reason drill",
        "freeze --reason outage",
        "approve --actor b --reason fix -- git push",
    )
    for words in (*operator, "thaw --reason over"):
        project.run(f"kronicle {words.replace(' --', ' --operator --', 1)}", KRONICLE_ACTOR="ops").ok()
    project.kronicle("untrack", "runbook.md").ok()
    project.pulse("--", "helm", "upgrade", KRONICLE_SHIM_TIMEOUT="0.001").ok()
    (sandbox.data / "decisions/unchecked.tsv").write_text("\tkubectl\tallow\t127\n")
    counts = project.kronicle("report", "--out", "report.html", "--json").ok().json
    assert [counts[name] for name in ("decisions", "refusals", "overrides", "unchecked")] == [3, 1, 4, 2]

    page = in_chromium(project, site)
    for row in (
        ["disk (author unknown)", "repo", "changed"],
        ["agent-a", "repo", "refused"],
        ["ops", "", "ack"],
    ):
        assert row in [cells[1:4] for cells in page["timeline"]]
    assert (page["removed"], page["added"], page["broken_links"]) == (["prod-a"], ["prod-b"], 0)
    removed, added = ([int(part) for part in re.findall(r"\d+", colour)] for colour in page["colours"])
    assert removed[0] > removed[1] and added[1] > added[0]
    assert all(
        word in row
        for word, row in zip(("drill", "fix", "over", "untracked"), page["overrides"], strict=True)
    )
    assert all(tool in " ".join(page["unchecked"]) for tool in ("helm upgrade", "kubectl"))


def test_the_opening_answers_a_weekly_review(sandbox, project, site):
    slow, quick, blind = (
        f"codex:019b0000-{part}-7000-8000-0123456789ab" for part in ("aaaa", "bbbb", "cccc")
    )
    project.read("runbook.md", KRONICLE_ACTOR=slow)
    project.make_stale(KRONICLE_ACTOR=quick)
    for actor in (slow, slow, quick, blind):
        project.pulse("--", "git", "push", KRONICLE_ACTOR=actor)
    project.read("--pending", KRONICLE_ACTOR=quick)
    other = sandbox.project("other")
    other.kronicle("freeze", "--operator", "--reason", "outage").ok()
    other.pulse("--", "git", "push")
    project.kronicle("report", "--out", "report.html").ok()

    page = in_chromium(project, site)
    assert sum(int(row[1]) for row in page["days"]) == 4
    runbook, freeze = page["causes"]
    assert runbook[:4] == ["runbook.md", "repo", "3", "2"] and re.fullmatch(r"\d+s", runbook[4])
    assert (runbook[6], freeze[0], freeze[2]) == ("2", "a freeze", "1")
    assert [row[:2] for row in page["waits"]] == [["under a minute", "1"], ["not cleared", "3"]]
    assert page["unguarded"] == [["codex:019b0000-cccc", "repo", "1", "unguarded: no reads", "git push"]]


def test_text_stays_text_and_nothing_is_loaded(project, site):
    markup = f"</pre></script><script>document.title='x'</script><img src='{site.url}/text' onerror=\"x\">"
    text = f"Keep [-this-] and {{+that+}} @BODY@ &amp; {markup} on prod-a."
    name, actor = '"><img src=name>.md', '"><img src=actor>'
    project.write(name, f"# <img src=heading>\n\n{text}\n")
    project.read(name, KRONICLE_ACTOR=actor)
    project.edit(name, "prod-a", "<svg/onload=x>\u202e" + "w" * 400)
    project.pulse("--", "git", "push", markup, KRONICLE_ACTOR=actor)
    project.kronicle("shim", "ack", "--operator", "--reason", markup).ok()
    project.kronicle("report", "--out", "report.html").ok()
    # Should markup ever get through, the page's own policy is the second guard.
    project.edit("report.html", "</body>", f'<p style="background: url({site.url}/policy)">.</p></body>')

    page = in_chromium(project, site)
    assert (page["title"], page["active"], page["overflows"]) == ("kronicle report", 0, False)
    assert (page["removed"], page["added"]) == (["prod-a"], ["<svg/onload=x>\\u202e" + "w" * 400])
    assert page["diffs"][0].startswith(text.removesuffix("prod-a."))
    assert [actor, "repo", "refused"] in [cells[1:4] for cells in page["timeline"]]


def test_the_page_is_private_and_replaces_a_page_but_no_other_file(project):
    project.read("runbook.md")
    path = project.write("report.html", "old")
    for name in ("report.html", "plain", "plain"):
        project.kronicle("report", "--out", name).ok()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600 and "kronicle report" in path.read_text()
    failures = [
        project.kronicle("report", "--out", name).exit_code for name in ("runbook.md", "no/r.html", ".")
    ]
    assert failures == [1, 2, 2] and (project.path / "runbook.md").read_text() == RUNBOOK


def test_the_window_and_the_actor_narrow_it(project):
    project.make_stale()
    project.pulse()
    project.kronicle("shim", "ack", "--operator", KRONICLE_ACTOR="ops").ok()
    counts = [
        project.kronicle("report", "--out", "r.html", "--json", *words).ok().json
        for words in (("--actor", "agent-a"), ("--actor", "other"), ("--at", "1h"))
    ]
    assert [(item["refusals"], item["overrides"]) for item in counts] == [(1, 1), (0, 0), (0, 0)]


def test_an_unchecked_run_of_an_unknown_actor_is_in_every_actors_report(sandbox, project):
    project.run("kronicle read runbook.md && kronicle pulse").ok()
    (sandbox.data / "decisions/unchecked.tsv").write_text("\tkubectl\tallow\t127\n")
    assert (
        project.kronicle("report", "--out", "r.html", "--actor", "agent-a", "--json").json["unchecked"] == 1
    )


def test_a_command_that_ran_with_a_warning_is_explained_but_is_no_refusal(project):
    project.make_stale()
    project.pulse("--mode", "warn").ok()
    counts = project.kronicle("report", "--out", "r.html", "--json").ok().json
    assert (counts["refusals"], counts["warnings"]) == (0, 1)
    assert '<span class="badge">warned</span>' in (project.path / "r.html").read_text()


def test_a_dash_is_stdout(project):
    project.read("runbook.md")
    assert project.kronicle("report", "--out", "-").ok().stdout.endswith("</html>\n")
    assert project.kronicle("report", "--out", "-", "--json").exit_code == 2
    assert not (project.path / "-").exists()
