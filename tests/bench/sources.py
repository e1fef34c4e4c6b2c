"""What a tool's target, and a source whose output is young, add to a passing check."""

from tests.bench.check import apply
from tests.bench.stores import fill, guarded
from tests.bench.timing import compare, interleave


def run(root):
    plain, relying = (fill(guarded(root / name), documents=300) for name in ("plain", "relying"))
    relying.write(".terraform/environment", "staging")
    source = ("--name", "runbook", "--command", "cat runbook.md", "--max-age", "1h", "--operator")
    relying.kronicle("track", *source).ok()
    relying.read("terraform:workspace", "runbook")
    without, with_sources = apply(plain), apply(relying)
    interleave(without, with_sources, rounds=200)
    compare("A passing check that also rests on a target and a source", with_sources, "without", without, 1.1)
