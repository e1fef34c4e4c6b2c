"""Rows that are not what they should be."""

from dataclasses import asdict, dataclass, field
from typing import Any

_MOST_KEPT = 20


@dataclass(frozen=True)
class Difference:
    table: str
    key: str
    field: str
    detail: str

    def __str__(self) -> str:
        return f"{' '.join(filter(None, (self.table, self.key, self.field)))}: {self.detail}"


@dataclass
class WrongRows:
    """All are counted, and the first few are kept. They never quote a row, which may hold anything."""

    count: int = 0
    first: list[Difference] = field(default_factory=list)

    def add(self, table: str, key: object, column: str, detail: str) -> None:
        self.count += 1
        if len(self.first) < _MOST_KEPT:
            self.first.append(Difference(table, str(key)[:200], column, detail))

    def lines(self) -> list[str]:
        more = self.count - len(self.first)
        lines = [str(difference) for difference in self.first]
        return [*lines, f"and {more:,} more such rows"] if more else lines

    def as_json(self) -> dict[str, Any]:
        return {
            "ok": not self.count,
            "mismatch_count": self.count,
            "mismatches": [asdict(difference) for difference in self.first],
        }
