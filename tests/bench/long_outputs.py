"""A host's hook after a call with much output, or with many documents in it."""

import itertools

from tests.bench.host_hook import Session
from tests.bench.stores import prose
from tests.bench.timing import BARE, Run, compare, interleave


def run(root):
    session = Session(root)
    log = "".join(f"src/shop/cart_{n}.py:{n}: warning: this name is never used\n" for n in range(17_000))
    names = [f"notes/{number // 100}/{number}.md" for number in range(2000)]
    rounds = itertools.count()

    def rewrite(some):
        """So that each search has new versions to record."""
        number = next(rounds)
        for name in some:
            session.project.write(name, f"# Notes\n\nDeploy {name} to staging.\n\nThis is draft {number}.\n")

    def start_afresh():
        """A session that has read none of them."""
        rewrite(names[:40])
        session.name = f"s{next(rounds)}"
        session.hook("SessionStart", source="startup").once()
        search.stdin = session.after("grep -rn staging notes", found).stdin

    rewrite(names)
    found = "".join(f"{name}:3:Deploy {name} to staging.\n" for name in names)
    runs = {
        "1 MB of output with no document": session.after("make lint", log),
        "1 MB of output that starts with a document": session.after("cat docs/3.md lint.log", prose(3) + log),
        "`grep -r` that shows 2,000 documents": (search := session.after("grep -rn staging notes", found)),
    }
    search.before = start_afresh
    bare = Run(BARE, session.project.sandbox.env, root)
    interleave(bare, *runs.values(), rounds=30)
    for name, timed in runs.items():
        compare(f"A host hook after {name}", timed, "bare Python", bare, 10)
