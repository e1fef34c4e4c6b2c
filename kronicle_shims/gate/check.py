"""One full check: from a request to a verdict, and what follows it."""

import os
import time

from kronicle_shims.errors import KronicleError, StoreBusy, StoreDamaged, StoreGone, StoreMissing, StoreTooNew
from kronicle_shims.front.identity import Caller
from kronicle_shims.front.request import HOST, PRE_PUSH, Request
from kronicle_shims.front.rules.table import LOCAL
from kronicle_shims.front.settings import DEFAULT_TIMEOUT
from kronicle_shims.gate import clearance, context, decide, freezes, log, upkeep
from kronicle_shims.gate.command import Command
from kronicle_shims.gate.decide import Outcome, Reason, Verdict
from kronicle_shims.gate.findings import Finding, Pending, Question
from kronicle_shims.gate.operator import approvals
from kronicle_shims.gate.pending import find
from kronicle_shims.ledger.outputs.latest import Renew
from kronicle_shims.ledger.readers import unrecorded
from kronicle_shims.store.sqlite import SnapshotSpoiled
from kronicle_shims.store.workspace import Workspace


class Check:
    """Call `run`, tell the caller (see `refusal.text`), then `log`, `keep_up` and `close`."""

    def __init__(self, request: Request, timeout: float = DEFAULT_TIMEOUT) -> None:
        self.request = request
        self.timeout = timeout
        self.workspace: Workspace | None = None
        self._question: Question | None = None
        self._found: list[Finding] = []

    @property
    def pending(self) -> Pending | None:
        """What has been found so far. Another thread may ask."""
        return self._question and Pending(self._question, list(self._found))

    @property
    def time_left(self) -> float:
        return self.request.started + self.timeout - time.monotonic()

    def run(self) -> Verdict:
        """Never raises: a failure is a verdict too."""
        try:
            return self._run()
        except (StoreDamaged, StoreTooNew) as error:
            return Verdict(Outcome.DENY, Reason.DAMAGED, str(error))
        except StoreGone as error:
            return decide.blocked(self.request.settings.mode, Reason.GONE, str(error))
        except StoreMissing as error:
            return Verdict(Outcome.ALLOW, Reason.NO_READS, str(error))
        except StoreBusy as error:
            return self.cut_short(Reason.TIMED_OUT, str(error))
        except KronicleError as error:
            return self.cut_short(Reason.NOT_CHECKED, str(error))
        except Exception as error:
            return self.cut_short(Reason.NOT_CHECKED, f"kronicle crashed: {type(error).__name__}: {error}.")

    def cut_short(self, reason: Reason, detail: str) -> Verdict:
        pending = self.pending
        stopping = freezes.blocking(pending) if pending else []
        return decide.unfinished(pending, stopping, self.request.settings, reason, detail)

    def log(self, verdict: Verdict, *, share: bool = True) -> None:
        workspace = self.workspace
        shared = workspace.library if share and workspace and workspace.is_connected else None
        if verdict.reason is not Reason.LOCAL:
            log.record(self.request, self.pending, verdict, shared)

    def keep_up(self, verdict: Verdict) -> None:
        """Best effort. A damaged store is left as it is."""
        workspace, pending = self.workspace, self.pending
        if workspace and pending and verdict.reason is not Reason.DAMAGED:
            upkeep.after_check(workspace, pending)
            if verdict.reason in (Reason.CLEAR, Reason.NO_READS):
                clearance.renew(workspace, pending.question)
            elif pending.stale:
                clearance.withdraw(workspace, pending.question)

    def close(self) -> None:
        if self.workspace:
            self.workspace.close()
            self.workspace = None

    def _run(self) -> Verdict:
        request = self.request
        command = Command.asked_by(request)
        if command.kind.label == LOCAL and request.layer != PRE_PUSH:
            return Verdict(Outcome.ALLOW, Reason.LOCAL)
        try:
            caller, bad_name = request.caller(), None
        except KronicleError as error:  # A freeze binds whoever it is.
            caller, bad_name = Caller(["unknown"]), error
        question = context.question(request, caller, command)
        question = question._replace(renew=Renew.WHEN_DUE, deadline=request.started + self.timeout)
        self._question = question._replace(fetch_budget=self.timeout / 2, is_brief=request.layer == HOST)
        workspace = self._find(self._question)
        if bad_name:
            raise bad_name
        return self._verdict(workspace, Pending(self._question, self._found))

    def _find(self, question: Question) -> Workspace:
        create = context.binds_newcomers(question.scope)
        while True:
            try:
                self.workspace = context.open_store(self.request, create=create)
                obstacle = unrecorded.take_in(self.workspace)
                for finding in find(self.workspace, question._replace(obstacle=obstacle)):
                    self._found.append(finding)
                return self.workspace
            except SnapshotSpoiled:
                self.close()
                self._found = []
                if self.time_left < 0:
                    raise

    def _verdict(self, workspace: Workspace, pending: Pending) -> Verdict:
        mode, stopping = self.request.settings.mode, freezes.blocking(pending)
        thawed = decide.unless_unchecked(decide.decide(pending, (), mode), pending, self.request.settings)
        if not stopping:
            return thawed
        verdict = decide.decide(pending, stopping, mode)
        actor_id, argv, layer = pending.caller.actor_id, self.request.argv, self.request.layer
        attempt = approvals.Attempt(actor_id, argv, pending.scope, layer, os.getppid())
        inner = pending.question.command.kind.inner if pending.question.command else []
        # The approval of `git push` is the one that its shim will ask for, also behind a launcher.
        if layer == HOST and len(inner) == 1 and not approvals.would_pass(workspace.library, attempt):
            attempt = approvals.Attempt(actor_id, list(inner[0][0]), pending.scope, layer, os.getppid())
        try:
            if thawed.decision is Outcome.DENY:  # No approval is spent on a command that will not run.
                return thawed if approvals.would_pass(workspace.library, attempt) else verdict
            approver = approvals.use(workspace.library, attempt)
        except Exception as error:  # Whatever went wrong, the freeze is certain and the approval is not.
            cause = error if isinstance(error, KronicleError) else type(error).__name__
            return verdict._replace(
                detail=f"Its approval cannot be used, since that must be recorded: {cause}"
            )
        return verdict if approver is None else decide.approved(thawed, approver)
