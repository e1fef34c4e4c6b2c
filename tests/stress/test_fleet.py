"""A fleet at work, whose server crashes and comes back when half of the work is done."""

import itertools
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from kronicle_shims.ledger import events
from kronicle_shims.store import schema
from kronicle_shims.store.workspace import Workspace
from tests.support import fleet, postgres
from tests.support.programs import stress_count

AT_ONCE = 16
ROUNDS = 2


class Actor:
    """`shown` has every text that it was shown or wrote, whether or not the server confirmed that."""

    def __init__(self, folder, name, remote, url):
        self.machine = fleet.machine(folder, name, remote, url)
        self.machine.sandbox.fake("terraform")
        self.machine.kronicle("shim", "install", "--commands", "terraform", "--on-timeout", "deny").ok()
        self.shown = []
        self.at_work = threading.Lock()

    def read(self):
        result = self.machine.kronicle("read", "policy")
        self.shown += re.findall(r"Deploy to \S+\.", result.stdout)
        return result

    def put(self, text):
        self.shown.append(text)
        return self.machine.kronicle("put", "policy", "-", "--json", input=text)

    def apply(self):
        return self.machine.run("terraform apply")


class Shift:
    def __init__(self, turns):
        self.acknowledged = {}  # The text of each revision that a put confirmed.
        self.commands = []  # (what the actor had been shown, the newest revision acknowledged by then, result)
        self.failed = []
        self.left = itertools.count(turns // 2 - 1, -1)
        self.half_done = threading.Event()

    def put(self, actor, text):
        result = actor.put(text)
        if result.exit_code == 0:
            assert self.acknowledged.setdefault(result.json["revision"], text) == text
        else:
            assert result.json["error"] in ("store_busy", "commit_unknown"), result
            self.failed.append("put")

    def apply(self, actor):
        newest = max(self.acknowledged.copy())
        self.commands.append((list(actor.shown), newest, actor.apply()))
        return self.commands[-1][-1]

    def take_turn(self, actor, number):
        """Before its command, one turn in 24 rewrites the policy, and about two in three read it."""
        with actor.at_work:
            if number % 24 == 0:
                self.put(actor, f"Deploy to site-{number}.")
            elif number % 3 and actor.read().exit_code:
                self.failed.append("read")
            self.apply(actor)
        if next(self.left) == 0:
            self.half_done.set()


def outcome(result):
    assert result.exit_code == 77 or (result.exit_code, result.stderr) == (0, ""), result
    return "ran" if result.exit_code == 0 else "stale" if "relied on" in result.stderr else "unchecked"


@pytest.mark.stress
def test_a_restart_passes_nothing_stale_and_loses_nothing(tmp_path):
    count, remote = stress_count(4, 200), fleet.origin(tmp_path)
    shift = Shift(count * ROUNDS)
    with postgres.running() as server, ThreadPoolExecutor(min(AT_ONCE, count // 2)) as pool:
        url = server.new_database() + "?connect_timeout=60"
        author = Actor(tmp_path, "author", remote, url)
        shift.put(author, "Deploy to start.")
        actors = list(pool.map(lambda n: Actor(tmp_path, f"actor-{n}", remote, url), range(count)))
        list(pool.map(lambda actor: actor.read().ok(), actors))
        started = time.monotonic()
        turns = [
            pool.submit(shift.take_turn, actors[n % count], n + n // count) for n in range(count * ROUNDS)
        ]
        while not shift.half_done.wait(1):
            assert not all(turn.done() for turn in turns), [turn.result() for turn in turns]
        with server.down():
            assert outcome(shift.apply(author)) == "unchecked"
        for turn in turns:
            turn.result()
        seconds = time.monotonic() - started
        shift.put(author, "Deploy to end.")
        assert outcome(shift.apply(actors[0])) == "stale"
        actors[0].read().ok()
        assert outcome(shift.apply(actors[0])) == "ran"
        author.machine.kronicle("verify-chain").ok()
        with Workspace(str(author.machine.sandbox.data), url) as workspace, workspace.library.reading():
            chain = list(events.select(workspace.library, "1 = 1"))

    assert [event.prev_hash for event in chain] == [
        schema.GENESIS,
        *(event.this_hash for event in chain[:-1]),
    ]
    kept = {e.payload["markdown"]: e.payload["revision"] for e in chain if e.event_type == "document.put"}
    assert {revision: text for text, revision in kept.items()}.items() >= shift.acknowledged.items()
    for shown, newest, result in shift.commands:
        assert outcome(result) != "ran" or max(kept.get(text, 0) for text in shown) >= newest
    print(
        f"\n{count} actors in {seconds:.0f} s: commands {dict(Counter(outcome(c[-1]) for c in shift.commands))}, "
        f"{len(shift.acknowledged)} puts acknowledged and kept, failed {dict(Counter(shift.failed))}, "
        f"{len(chain)} events linked"
    )
