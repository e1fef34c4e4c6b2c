"""What kronicle-lite's own plugin asks of the command line and of a briefing."""

import re

from kronicle_shims.hashing import content_hash
from kronicle_shims.memory.orient.briefing import orient
from kronicle_shims.memory.orient.markdown import briefing_markdown
from tests.support.sandbox import RUNBOOK


def test_a_hook_sees_what_is_pending_for_its_agent_and_get_clears_it(project):
    def pending():
        asked = ("--json", "--focus", "pulse", "--actor", "push-hook", "--pending-actor", "agent-a")
        briefing = project.kronicle("orient", *asked).ok().json
        assert (briefing["actor_id"], briefing["pending_actor"]) == ("push-hook", "agent-a")
        return briefing["pending_count"]

    project.kronicle("put", "notes", "-", "--actor", "writer", input=RUNBOOK).ok()
    project.write("notes", "A file of the same name.\n")
    assert project.kronicle("get", "notes").ok().stdout == RUNBOOK
    changed = RUNBOOK.replace("prod-a", "prod-b")
    project.kronicle("put", "notes", "-", "--actor", "writer", input=changed).ok()
    project.run("kronicle get notes >/dev/null")
    assert pending() == 1
    assert project.kronicle("get", "notes", "--json").ok().json == {
        "slug": "notes",
        "revision": 2,
        "markdown_hash": content_hash(changed),
        "markdown": changed,
    }
    assert pending() == 0
    assert project.kronicle("get", "nothing", "--json").json["error"] == "unknown_document"


def test_the_smallest_briefing_has_a_compact_cursor_in_their_form(alice):
    alice.put()
    text = briefing_markdown(orient(alice.session, budget_tokens=200), 200)
    [cursor] = re.findall(r"^\*\*cursor_compact:\*\* `(sxt1c\.[\w.-]+)`$", text, re.M)
    for given in (cursor, cursor.removeprefix("sxt1c.")):  # The second is as release 0.1.0 wrote it.
        assert orient(alice.session, since_cursor=given)["recovery"]["method"] == "presented_compact"


def test_a_writer_that_never_oriented_gets_the_advisory(alice):
    advisory = alice.put()["stale_write_advisory"]
    assert (advisory["advisory"], advisory["events_since_last_orient"]) == (True, None)
    assert not orient(alice.session)["stale_write_advisory"]["advisory"]
    assert not alice.put("more")["stale_write_advisory"]["advisory"]
