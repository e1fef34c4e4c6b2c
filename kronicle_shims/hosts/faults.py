"""A hook that fails says so on stderr and in `kronicle shim log`. The payload is never logged."""

import os
import sys

from kronicle_shims import times
from kronicle_shims.errors import KronicleError
from kronicle_shims.front import locations, request, settings
from kronicle_shims.front.secrets.masking import mask
from kronicle_shims.gate.decide import Outcome, Reason
from kronicle_shims.ledger import decisions
from kronicle_shims.text.display import escape_controls


def log_fault(host: str, shim_dir: str | None, error: BaseException) -> None:
    cause = str(error) if isinstance(error, KronicleError) else f"{type(error).__name__}: {error}"
    line = escape_controls(mask(f"hook {host} failed: {cause}"))[:500].replace("\n", " ")
    print(f"kronicle: {line}", file=sys.stderr, flush=True)
    installed = settings.load(shim_dir) if shim_dir else None
    entry = decisions.Decision(
        id=os.urandom(5).hex(),
        at=times.iso(times.now()),
        layer=request.HOST,
        command=line,
        decision=Outcome.ALLOW,
        reason=Reason.NOT_CHECKED,
    )
    decisions.record(locations.data_dir(remembered=installed.data_dir if installed else None), entry)
