"""From findings, freezes and the mode to a verdict. No I/O."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from kronicle_shims.front.settings import Settings
from kronicle_shims.gate.findings import Pending
from kronicle_shims.gate.freezes import Freeze


class Outcome(StrEnum):
    ALLOW = "allow"
    WARN = "warn"
    DENY = "deny"


class Reason(StrEnum):
    """The values are part of the JSON that `pulse` and `shim log` print."""

    LOCAL = "local"
    CLEAR = "clear"
    NO_READS = "no-reads"
    APPROVED = "approved"
    PENDING = "pending"
    FROZEN = "frozen"
    BAD_POLICY = "invalid-policy"
    DAMAGED = "store-damaged"
    GONE = "store-gone"
    TIMED_OUT = "timed-out"
    NOT_CHECKED = "not-checked"


class Verdict(NamedTuple):
    """`detail` is a sentence about the reason, where the reason alone does not say enough."""

    decision: Outcome
    reason: Reason
    detail: str = ""
    freezes: Sequence[Freeze] = ()
    approver: str = ""  # Who let it pass a freeze.


def decide(pending: Pending, freezes: Sequence[Freeze], mode: str) -> Verdict:
    """`freezes` are those that stop the command, and that no approval lifts."""
    if freezes:
        return frozen(freezes, "No read clears a freeze. Wait until it ends, or ask whoever set it.")
    if pending.policy_error:
        return blocked(mode, Reason.BAD_POLICY, pending.policy_error)
    if pending.stale:
        return blocked(mode, Reason.PENDING)
    return Verdict(Outcome.ALLOW, Reason.CLEAR if pending.has_reads else Reason.NO_READS)


def unfinished(
    pending: Pending | None, freezes: Sequence[Freeze], settings: Settings, reason: Reason, detail: str
) -> Verdict:
    """For a check that timed out or broke. What is known to block still does, and so do other bytes."""
    is_strict = (settings.on_timeout if reason is Reason.TIMED_OUT else settings.on_error) == Outcome.DENY
    if freezes:
        return frozen(freezes, f"No approval could be looked for: {detail}")
    if pending and not (is_strict and settings.mode == Outcome.WARN):
        if pending.policy_error:
            return blocked(settings.mode, Reason.BAD_POLICY, pending.policy_error)
        if pending.stale or pending.suspects:
            return blocked(settings.mode, Reason.PENDING, detail)
    return Verdict(Outcome.DENY if is_strict else Outcome.ALLOW, reason, detail)


def unless_unchecked(verdict: Verdict, pending: Pending, settings: Settings) -> Verdict:
    """A source that gave no text counts as a check that timed out."""
    is_strict = settings.on_timeout == Outcome.DENY
    if not pending.unchecked or verdict.decision is Outcome.DENY:
        return verdict
    if verdict.decision is Outcome.WARN and not is_strict:
        return verdict
    detail = " ".join(f"{found.title} is unavailable: {found.why}." for found in pending.unchecked)
    return Verdict(Outcome.DENY if is_strict else Outcome.ALLOW, Reason.NOT_CHECKED, detail)


def approved(verdict: Verdict, approver: str) -> Verdict:
    """An approval lifts a freeze, never what is pending."""
    reason = Reason.APPROVED if verdict.reason in (Reason.CLEAR, Reason.NO_READS) else verdict.reason
    return verdict._replace(reason=reason, approver=approver)


def blocked(mode: str, reason: Reason, detail: str = "") -> Verdict:
    return Verdict(Outcome.WARN if mode == Outcome.WARN else Outcome.DENY, reason, detail)


def frozen(freezes: Sequence[Freeze], detail: str) -> Verdict:
    return Verdict(Outcome.DENY, Reason.FROZEN, detail, freezes)
