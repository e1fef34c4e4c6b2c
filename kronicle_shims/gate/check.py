"""The decision: may this command run?"""

from __future__ import annotations

import os
import time

from kronicle_shims import times
from kronicle_shims.errors import KronicleError, StoreBusy, StoreDamaged, StoreGone, StoreMissing, StoreTooNew
from kronicle_shims.front.identity import Caller
from kronicle_shims.front.request import DEFAULT_TIMEOUT, HOST, PRE_PUSH
from kronicle_shims.front.secrets.masking import mask_argv
from kronicle_shims.gate import context, upkeep
from kronicle_shims.gate.command import Command
from kronicle_shims.gate.pending import Pending, find
from kronicle_shims.gate.scope import Scope
from kronicle_shims.hashing import content_hash
from kronicle_shims.ledger import decisions
from kronicle_shims.store.sqlite import SnapshotSpoiled

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kronicle_shims.front.request import Request
    from kronicle_shims.gate.freezes import Freeze
    from kronicle_shims.store.workspace import Workspace

ALLOW, WARN, DENY = "allow", "warn", "deny"
# Reasons. They are part of the JSON that `pulse` and `shim log` print.
LOCAL, CLEAR, NO_READS, APPROVED = "local", "clear", "no-reads", "approved"
PENDING, FROZEN, BAD_POLICY = "pending", "frozen", "invalid-policy"
DAMAGED, GONE, TIMED_OUT, NOT_CHECKED = "store-damaged", "store-gone", "timed-out", "not-checked"


class Verdict:
    """`detail` is a sentence about the reason, where the reason alone does not say enough."""

    __slots__ = ("decision", "detail", "freezes", "reason")

    def __init__(self, decision: str, reason: str, detail: str = "") -> None:
        self.decision, self.reason, self.detail = decision, reason, detail
        self.freezes: list[Freeze] = []


def decide(*, blocked: bool, mode: str) -> str:
    if not blocked:
        return ALLOW
    return WARN if mode == WARN else DENY


class Check:
    """One check. Call `run`, tell the caller (see `refusal.text`), then `log`, `keep_up` and `close`."""

    def __init__(self, request: Request, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.request = request
        self.timeout = timeout
        self.started = time.monotonic()
        self.workspace: Workspace | None = None
        self.pending: Pending | None = None

    def run(self) -> Verdict:
        """Never raises: a failure is a verdict too."""
        try:
            return self._run()
        except (StoreDamaged, StoreTooNew) as error:
            return Verdict(DENY, DAMAGED, str(error))
        except StoreGone as error:
            return Verdict(decide(blocked=True, mode=self.request.settings.mode), GONE, str(error))
        except StoreMissing as error:
            return Verdict(ALLOW, NO_READS, str(error))
        except StoreBusy as error:
            return self.cut_short(TIMED_OUT, str(error))
        except KronicleError as error:
            return self.cut_short(NOT_CHECKED, str(error))
        except Exception as error:
            return self.cut_short(NOT_CHECKED, f"kronicle crashed: {type(error).__name__}: {error}.")

    def cut_short(self, reason: str, detail: str) -> Verdict:
        """What is known to block still does. A document with other bytes counts: when unsure, it is real."""
        settings, pending = self.request.settings, self.pending
        policy = settings.on_timeout if reason == TIMED_OUT else settings.on_error
        if pending and pending.standing:
            from kronicle_shims.gate import freezes  # Seldom needed.

            if found := freezes.blocking(pending):
                return freezes.refuse(found, f"No approval could be looked for: {detail}")
        if pending and not (settings.mode == WARN and policy == DENY):
            if pending.policy_error:
                return Verdict(decide(blocked=True, mode=settings.mode), BAD_POLICY, pending.policy_error)
            if pending.stale or pending.suspects:
                return Verdict(decide(blocked=True, mode=settings.mode), PENDING, detail)
        return Verdict(DENY if policy == DENY else ALLOW, reason, detail)

    def log(self, verdict: Verdict, *, share: bool = True) -> None:
        """Best effort."""
        if verdict.reason == LOCAL:
            return
        try:
            decision = self._decision(verdict)
            try:
                decisions.record(self.request.store_folder(), decision)
            finally:
                if share and self.workspace and self.workspace.is_connected:
                    decisions.share(self.workspace.library, decision)
        except (OSError, KronicleError):
            pass

    def keep_up(self, verdict: Verdict) -> None:
        """Best effort. A damaged store is left as it is."""
        if self.workspace and self.pending and verdict.reason != DAMAGED:
            upkeep.after_check(self.workspace, self.pending)

    def close(self) -> None:
        if self.workspace:
            self.workspace.close()
            self.workspace = None

    def _run(self) -> Verdict:
        request, settings = self.request, self.request.settings
        command = Command(request.argv, request.folder(), request.env, settings.world)
        if not command.kind.world and request.layer != PRE_PUSH:
            return Verdict(ALLOW, LOCAL)
        try:
            caller, bad_name = request.caller(), None
        except KronicleError as error:  # A freeze binds whoever it is.
            caller, bad_name = Caller(["unknown"]), error
        pending = Pending(caller, Scope(command.kind.target, command.kind.git_dir), command)
        pending.fetch_seconds, pending.fetch_budget = settings.fetch_seconds, self.timeout / 2
        pending.is_brief = request.layer == HOST
        self.pending = pending
        workspace = self._find(pending)
        if bad_name:
            raise bad_name
        if pending.policy_error:
            verdict = Verdict(decide(blocked=True, mode=settings.mode), BAD_POLICY, pending.policy_error)
        else:
            reason = PENDING if pending.stale else CLEAR if pending.has_reads else NO_READS
            verdict = Verdict(decide(blocked=bool(pending.stale), mode=settings.mode), reason)
        if pending.standing:
            from kronicle_shims.gate import freezes  # Seldom needed.

            return freezes.apply(workspace, pending, command, request.layer, verdict)
        return verdict

    def _find(self, pending: Pending) -> Workspace:
        folder, url = self.request.store_folder(), self.request.store_url()
        create = context.binds_newcomers(pending.scope, url)
        while True:
            try:
                self.workspace = context.open_workspace(folder, url, self.request.settings, create=create)
                find(self.workspace, pending)
                return self.workspace
            except SnapshotSpoiled:
                self.close()
                pending.reset()
                if time.monotonic() > self.started + self.timeout:
                    raise

    def _decision(self, verdict: Verdict) -> decisions.Decision:
        request, pending = self.request, self.pending
        decision = decisions.Decision(
            id=os.urandom(5).hex(),
            at=times.iso(times.now()),
            layer=request.layer,
            command=shown_command(request.argv),
            cwd=request.folder(),
            decision=verdict.decision,
            reason=verdict.reason,
            mode=request.settings.mode,
            duration_ms=round((time.monotonic() - self.started) * 1000, 1),
        )
        if pending:
            decision.actor_id, decision.target = pending.caller.actor_id, pending.scope.folder
            decision.head_seq = pending.head.seq if pending.head else 0
            decision.pending_count = len(pending.changes())
            decision.blocked_by = [
                [stale.cause, stale.slug, stale.is_shared] for stale in pending.stale[:100]
            ]
            decision.compared = _compared(pending)
        else:
            decision.actor_id = request.caller().actor_id
        return decision


def shown_command(argv: list[str], limit: int = 500) -> str:
    line = " ".join(map(quoted, mask_argv(argv)))
    return line if len(line) <= limit else line[:limit] + " [cut]"


def quoted(word: str) -> str:
    """As `shlex.quote`, which would import `re`."""
    if word and all(character.isalnum() or character in "@%+=:,./-_" for character in word):
        return word
    return f'"{word}"' if os.name == "nt" else "'" + word.replace("'", "'\"'\"'") + "'"


def _compared(pending: Pending) -> list[list[object]]:
    now = {
        id(stale.reliance): content_hash(stale.text) if stale.cause == "changed" else ""
        for stale in (*pending.stale, *pending.advisory, *pending.harmless)
        if stale.cause in ("changed", "gone")
    }
    for probe in pending.suspects:
        now.setdefault(id(probe.reliance), "?")
    return [
        [probe.reliance.read.read_id, now.get(id(probe.reliance), "="), probe.reliance.store.shared]
        for probe in pending.probes
    ]
