import json
import subprocess
import sys
import time

import pytest

from tests.support.ledgers import document, header, linked
from tests.support.programs import stress_count
from tests.support.sandbox import KRONICLE

# A child's peak starts at its parent's size, so a small process stands between the tests and the command.
PEAK = "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); print(resource.getrusage(-1)[2])"


def write_export(path, total):
    """Documents of 19 paragraphs, which is 20 events each."""
    texts = (
        [f"Step {step} of runbook {n}: drain the node, then deploy." for step in range(19)]
        for n in range(total // 20)
    )
    drafts = (draft for n, text in enumerate(texts) for draft in document(f"runbook-{n}", *text))
    with path.open("w") as file:
        file.write(" " * 200 + "\n")
        for event in linked(drafts):
            file.write(json.dumps(event) + "\n")
        file.seek(0)
        file.write(json.dumps(header(event)))
    return event["this_hash"]


@pytest.mark.stress
def test_a_long_chain_is_imported_verified_and_exported_in_under_200_mb(sandbox):
    total = stress_count(2000, 1_000_000)
    head = write_export(sandbox.root / "big.jsonl", total)
    for words in ("import --in big.jsonl", "verify-chain", "export --out big.jsonl"):
        if words.startswith("export"):
            (sandbox.root / "big.jsonl").unlink()
        began, argv = time.monotonic(), [sys.executable, "-c", PEAK, KRONICLE, *words.split(), "--json"]
        output = subprocess.check_output(argv, cwd=sandbox.root, env=sandbox.environment({}), text=True)
        report, peak = output.splitlines()
        megabytes = int(peak) * (1 if sys.platform == "darwin" else 1024) / 1e6
        print(f"\n{words}, {total:,} events: {time.monotonic() - began:.0f} s, {megabytes:.0f} MB")
        assert json.loads(report)["head"] == {"seq": total, "hash": head} and megabytes < 200
    sandbox.run(["rm", "-r", sandbox.data, "big.jsonl"]).ok()
