"""What to do after a briefing. No I/O."""

from kronicle_shims.memory import drift
from kronicle_shims.memory.briefing import Briefing


def next_steps(briefing: Briefing, events: int) -> list[str]:
    """`events` is how many there have been since the cursor. Only when nothing is amiss does it say to go on."""
    integrity, recovery = briefing["integrity"], briefing["recovery"]
    drifted = any(map(drift.has_drifted, briefing["source_drift"] or ()))
    steps = {
        "Stop: the ledger is damaged. Run `kronicle verify-chain`.": bool(integrity and not integrity["ok"]),
        "Read what is pending: `kronicle read --pending`, or read_document.": briefing["pending_count"] > 0,
        "A freeze is on: wait, or ask whoever set it.": bool(briefing["freezes"]),
        "Check the documents whose source files have changed.": drifted,
        "Recall what you rely on: documents have changed.": events > 0,
        "Heed the warnings: something could not be checked.": bool(briefing["warnings"]),
        "Pass this cursor next time.": not recovery["method"].startswith("presented"),
    }
    return [step for step, applies in steps.items() if applies] or [
        "Nothing changed and nothing is pending: proceed."
    ]
