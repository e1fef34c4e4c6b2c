"""A fleet at work, whose server crashes and comes back when half of the work is done."""

import itertools
import re
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest

from kronicle_shims.ledger import events
from kronicle_shims.ledger.workspace import Workspace
from tests.support import fleet, postgres
from tests.support.programs import stress_count

AT_ONCE = 16
ROUNDS = 2


class Shift:
    """In each round an actor reads the policy, one in eight rewrites it, and all run a command."""

    def __init__(self):
        self.acknowledged = {}  # The text of each revision that a put confirmed.
        self.commands = []  # (texts that the actor was shown, newest acknowledged before it, result)
        self.failed = Counter()
        self.done = itertools.count(1)
        self.half_done = threading.Event()

    def put(self, machine, text):
        result = machine.kronicle("put", "policy", "-", "--json", input=text)
        if result.exit_code == 0:
            assert self.acknowledged.setdefault(result.json["revision"], text) == text
        else:
            assert result.json["error"] in ("store_busy", "commit_unknown"), result
            self.failed["put"] += 1
        return result.exit_code == 0

    def work(self, machine, shown, writer, text, halfway):
        """`shown` has every text that the actor was shown or wrote, whether or not that was confirmed."""
        reading = machine.kronicle("read", "policy")
        shown += re.findall(r"Deploy to \S+\.", reading.stdout)
        self.failed["read"] += reading.exit_code != 0
        if writer:
            shown.append(text)
            self.put(machine, text)
        newest = max(self.acknowledged.copy())
        self.commands.append((list(shown), newest, machine.run("terraform apply")))
        if next(self.done) == halfway:
            self.half_done.set()


def join(folder, number, remote, url):
    machine = fleet.machine(folder, f"actor-{number}", remote, url)
    machine.sandbox.fake("terraform")
    machine.kronicle("shim", "install", "--commands", "terraform", "--on-timeout", "deny").ok()
    return machine, re.findall(r"Deploy to \S+\.", machine.read("policy").stdout)


@pytest.mark.stress
def test_a_restart_passes_nothing_stale_and_loses_nothing(tmp_path):
    count, shift, remote = stress_count(4, 200), Shift(), fleet.origin(tmp_path)
    with postgres.running() as server, ThreadPoolExecutor(min(AT_ONCE, count // 2)) as pool:
        url = server.new_database() + "?connect_timeout=60"
        author = fleet.machine(tmp_path, "author", remote, url)
        assert shift.put(author, "Deploy to start.")
        machines = list(pool.map(lambda number: join(tmp_path, number, remote, url), range(count)))
        started = time.monotonic()
        jobs = [
            pool.submit(
                shift.work, *machines[n], n % 8 == 0, f"Deploy to site-{turn}-{n}.", count * ROUNDS // 2
            )
            for turn in range(ROUNDS)
            for n in range(count)
        ]
        while not shift.half_done.wait(1):
            assert not all(job.done() for job in jobs), [job.result() for job in jobs]
        with server.down():
            assert machines[0][0].run("terraform apply").exit_code == 77
        for job in jobs:
            job.result()
        seconds = time.monotonic() - started
        assert shift.put(author, "Deploy to end.")
        with Workspace(str(author.sandbox.data), url) as workspace, workspace.library.reading():
            chain = list(events.select(workspace.library, "1 = 1"))
        author.kronicle("verify-chain").ok()

    assert [event.prev_hash for event in chain] == [
        events.GENESIS,
        *(event.this_hash for event in chain[:-1]),
    ]
    kept = {e.payload["markdown"]: e.payload["revision"] for e in chain if e.event_type == "document.put"}
    assert {revision: text for text, revision in kept.items()}.items() >= shift.acknowledged.items()
    outcomes = Counter()
    for shown, newest, result in shift.commands:
        if result.exit_code == 0:
            assert result.stderr == "" and max(kept.get(text, 0) for text in shown) >= newest, result
        else:
            assert result.exit_code == 77, result
        outcomes[
            "ran" if not result.exit_code else "stale" if "changed" in result.stderr else "unchecked"
        ] += 1
    assert outcomes["ran"]
    print(
        f"\n{count} actors in {seconds:.0f} s: commands {dict(outcomes)}, {len(shift.acknowledged)} puts "
        f"acknowledged and kept, failed {dict(shift.failed)}, {len(chain)} events linked"
    )
