"""One thing that `doctor` or `shim status` found out, and how to fix it."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self


class Severity(StrEnum):
    OK = "ok"
    NOTE = "note"  # It leaves no agent unguarded. JSON has it as a warning.
    WARN = "warn"
    FAIL = "fail"


@dataclass(frozen=True)
class Finding:
    """`fix` is a sentence. Where one line of shell does it all, `command` is that line."""

    check: str
    status: Severity
    message: str
    fix: str = ""
    command: str = ""

    @classmethod
    def fixed_by(cls, check: str, message: str, command: str, status: Severity = Severity.FAIL) -> Self:
        return cls(check, status, message, f"Run `{command}`.", command)

    def as_json(self) -> dict[str, str]:
        status = Severity.WARN if self.status == Severity.NOTE else self.status
        return {"check": self.check, "status": status, "message": self.message, "fix": self.fix}
