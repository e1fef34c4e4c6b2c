"""A check, from the shim to the tool."""

import itertools

from tests.bench.stores import fill, guarded, prose
from tests.bench.timing import BARE, Run, compare, compare_memory, interleave


def apply(project, **options):
    return Run([project.sandbox.shims / "terraform", "apply"], project.sandbox.env, project.path, **options)


def run(root):
    project, stale = (fill(guarded(root / name), documents=300) for name in ("clear", "stale"))
    edits = itertools.count()

    def edit():  # A new text each time, so that every refusal also records a version.
        stale.write("docs/3.md", prose(3).replace(".", f" number {next(edits)}.", 1))

    bare, passing = Run(BARE, project.sandbox.env, root), apply(project)
    refusal = apply(stale, expect=77, before=edit)
    after_read = apply(project, before=lambda: project.read("docs/3.md"))
    interleave(bare, passing, after_read, refusal, rounds=200)
    compare("A passing check: 300 documents, 20 read", passing, "bare Python", bare, 2)
    compare("The same, the first after a read", after_read, "bare Python", bare, 2)
    compare("A refusal with its diff", refusal, "bare Python", bare, 7)

    large = apply(fill(guarded(root / "large"), documents=10_000, past_actors=1000, total_events=1_000_000))
    small = apply(project)
    interleave(large, small, rounds=200)
    work = "A passing check: 10,000 documents, 1,000,000 events, 1,000 past actors"
    compare(work, large, "with 300", small, 1.2)
    compare_memory(work, large, "with 300", small, 1.2)
