"""A hook that fails says so on stderr and in `kronicle shim log`. The payload is never logged."""

import os
import sys

from kronicle_shims import locations, times
from kronicle_shims.errors import KronicleError
from kronicle_shims.gate import pulse, request, settings
from kronicle_shims.ledger import decisions
from kronicle_shims.text.escape import escape_controls
from kronicle_shims.text.secrets import mask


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
        decision=pulse.ALLOW,
        reason=pulse.NOT_CHECKED,
    )
    decisions.record(locations.data_dir(remembered=installed.data_dir if installed else None), entry)
