"""What each tool takes. The names are kronicle-lite's, and are those of the library's parameters too."""

from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from kronicle_shims.memory.audit import Claim
from kronicle_shims.memory.write.note_sources import SourceRef

Cursor = Annotated[str | None, Field(max_length=8192, description="From your last get_system_state.")]
Lineage = Annotated[
    list[SourceRef] | None,
    Field(max_length=200, description="The blocks that this rests on. It goes stale when they change."),
]
Reason = Annotated[str, Field(min_length=1, max_length=1000)]
Redact = Annotated[bool, Field(description="Store secrets redacted, instead of refusing.")]
Seq = Annotated[int, Field(ge=1, lt=2**63)]
FactKey = Annotated[str, Field(description="The fact's key or id.")]
FactSource = Annotated[str, Field(description="Where this comes from: a file, a URL, a person.")]


class Arguments(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")

    actor_id: str | None = Field(None, min_length=1, max_length=200, description="Leave out to be yourself.")

    @classmethod
    def parse(cls, given: dict[str, Any]) -> Self:
        """Null is the same as left out. And 5.0 is an integer to JSON Schema, though not to strict pydantic."""
        return cls.model_validate(
            {
                name: int(value) if isinstance(value, float) and value.is_integer() else value
                for name, value in given.items()
                if value is not None
            }
        )

    def for_library(self, *left_out: str) -> dict[str, Any]:
        return {name: value for name, value in self if name not in ("actor_id", *left_out)}


class GetSystemState(Arguments):
    since_cursor: str | None = Field(None, description="The cursor of your last briefing.")
    focus: Literal["orientation", "recent_changes", "retractions", "pulse"] = "orientation"
    budget_tokens: int = Field(3000, ge=200, le=64_000)
    response_format: Literal["markdown", "json"] = "markdown"
    all_projects: bool = False
    include_format_only: bool = False
    include_cosmetic: bool = Field(False, description="The old name of include_format_only.")


class Recall(Arguments):
    query: str = Field("", max_length=2000, description="Plain words. Needed unless `about` is given.")
    about: str | None = Field(None, description="Only the facts about this service, person or host.")
    top_k: int = Field(12, ge=1, le=50)
    include_tombstoned: bool = False
    include_receipts: bool = True
    receipts: Literal["id", "inline"] = "id"
    max_chars: int = Field(4000, ge=200, le=400_000, description="A longer hit is cut, and is not a read.")
    all_projects: bool = False
    cursor: Cursor = None


class Verify(Arguments):
    receipt: dict[str, Any] | None = None
    receipt_id: str | None = Field(None, min_length=1, max_length=100)
    receipts: list[dict[str, Any]] | None = Field(None, min_length=1, max_length=100)
    receipt_ids: list[str] | None = Field(None, min_length=1, max_length=100)


class AuditAssumptions(Arguments):
    claims: list[Claim] = Field(min_length=1, max_length=100)


class PutDocument(Arguments):
    slug: str = Field(description="Up to 128 of a-z, 0-9, `.`, `_` and `-`.")
    title: str = Field(min_length=1, max_length=300)
    markdown: str = Field(description="The whole text, up to 2,000,000 characters.")
    idempotency_key: str | None = Field(None, min_length=1, max_length=200)
    source_path: str | None = Field(
        None, min_length=1, max_length=4096, description="The file that it is from."
    )
    bind_git: bool = Field(False, description="Record the commit and blob of source_path.")
    redact_secrets: Redact = False
    derived_from: Lineage = None
    cursor: Cursor = None


class SupersedeBlock(Arguments):
    block_id: str
    new_content: str = Field(description="Up to 200,000 characters.")
    reason: Reason
    redact_secrets: Redact = False
    derived_from: Lineage = None
    cursor: Cursor = None


class TombstoneBlock(Arguments):
    block_id: str
    reason: Reason
    cursor: Cursor = None


class VerifyChain(Arguments):
    from_seq: Seq = 1
    to_seq: Seq | None = None


class CheckpointChain(VerifyChain):
    push: bool = Field(False, description="Also anchor it at the git remote that was used last.")


class AnchorStatus(Arguments):
    remote: bool = Field(False, description="Fetch the anchors from their git remote.")


class ReadDocument(Arguments):
    slug: str | None = None
    path: str | None = Field(None, description="A text file, relative to the project. It becomes tracked.")
    pending: bool = Field(False, description="Read what has changed since you read it, about 8 KB a call.")


class Remember(Arguments):
    text: str
    source: FactSource
    key: str | None = Field(None, description="A later fact with the same key supersedes this one.")
    kind: Literal["fact", "decision", "procedure", "preference", "blocker", "next-step"] | None = None
    about: str | None = Field(None, description="The service, person or host that it concerns.")
    due: str | None = Field(None, description="For a blocker or next-step: 2026-03-01, an ISO time, or 3d.")
    pin: bool = Field(False, description="Show it in every briefing.")
    everywhere: bool = Field(False, alias="global", description="It applies in every project.")


class Correct(Arguments):
    key: FactKey
    text: str
    source: FactSource


class Forget(Arguments):
    key: FactKey
    reason: Reason | None = None


class GetHistory(Arguments):
    key: str = Field(description="A fact's key or id, a slug, or a tracked file's path.")
