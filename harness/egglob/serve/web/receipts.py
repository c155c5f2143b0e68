"""Receipts: what the sender of an upload may see of it."""

from pydantic import BaseModel, Field

from egglob.model import Verdict
from egglob.output.tables import records
from egglob.results.store.uploads import Upload, UploadOutcome, UploadState
from egglob.results.submissions import Total, Totals
from egglob.serve.snapshot import Snapshot
from egglob_reports.templates import publishable
from egglob_reports.view import VersionFeedback

_LOG_LENGTH, _ALL_LOGS_LENGTH = 10_000, 1_000_000  # characters: for a puzzle, and for a submission
_FEEDBACK = {"score", "failures", "value", "build_log", "results", "secret"}


class PuzzleResult(BaseModel):
    sequence: str
    puzzle: int
    grid: str
    final_grid: str | None
    verdict: Verdict
    detail: str
    words: int
    word_points: float
    time_ms: float
    score: float | None
    void: bool
    log: str
    puzzle_name: str
    value: float | None


class SecretTotal(BaseModel):
    sequence: str
    score: float
    failures: dict[Verdict, int]
    value: float | None


class Standing(BaseModel):
    """The sender's row of the leaderboard."""

    entry: str
    rank: int | None
    score: float | None
    adjustment: float
    status: str
    reason: str = Field(description="The reasons for any rulings on the sender. Private.")


class Receipt(BaseModel):
    id: str
    file: str
    sha256: str
    received: str = Field(json_schema_extra={"format": "date-time"})
    state: UploadState
    place: int | None = Field(default=None, description="In the queue, from 1.")
    outcome: UploadOutcome | None = None
    reason: str = Field(default="", description="Why it was stopped or rejected.")
    counts: bool = Field(default=False, description="It is the sender's entry in the contest.")
    standing: Standing | None = Field(default=None, description="If it counts.")
    score: float | None = Field(default=None, description="On all puzzles but a final's.")
    failures: int | None = Field(default=None, description="On all puzzles but a final's.")
    value: float | None = Field(default=None, description="The sum over their legal answers.")
    build_log: str | None = None
    results: list[PuzzleResult] = Field(
        default=[], description="On the puzzles that are not secret."
    )
    secret: list[SecretTotal] = []


def receipt(upload: Upload, place: int | None = None, totals: Totals | None = None) -> Receipt:
    """An upload's receipt, without the feedback."""
    facts = {key: getattr(upload, key) for key in ("id", "file", "sha256", "received", "state")}
    found = Receipt(**facts, place=place)
    if upload.state == UploadState.DONE:
        found.outcome, found.reason = UploadOutcome(upload.outcome or ""), upload.reason
        found.failures = 0
    if found.outcome is UploadOutcome.OK:
        found.counts = bool(upload.counts)
        found.score, found.failures, found.value = (totals or {}).get(upload.version or 0, Total())
    return found


def own_standing(upload: Upload, shown: Snapshot) -> Standing | None:
    row = receipt(upload).counts and shown.own_rows.get(upload.key)
    return Standing.model_validate(row) if row else None


def has_feedback(upload: Upload) -> bool:
    return upload.state == UploadState.DONE and upload.outcome != UploadOutcome.REJECTED


def with_feedback(upload: Upload, judged: VersionFeedback) -> Receipt:
    """An upload's receipt with logs and results. A stopped upload has no total."""
    found = receipt(upload, totals=judged.totals)
    logs = [judged.build_log]
    if found.outcome is UploadOutcome.BUILD_ERROR:  # with what it printed as it loaded
        logs += [judged.build_error, *judged.rows.query("verdict == 'build_error'")["log"][:1]]
    found.build_log = "\n".join(map(publishable, filter(None, logs)))
    if found.outcome in (UploadOutcome.OK, UploadOutcome.STOPPED):
        rows = records(judged.rows[list(PuzzleResult.model_fields)])
        length = min(_LOG_LENGTH, _ALL_LOGS_LENGTH // max(1, sum(bool(row["log"]) for row in rows)))
        found.results = [
            PuzzleResult.model_validate(
                row | {key: publishable(row[key], length) for key in ("detail", "log")}
            )
            for row in rows
        ]
    if found.outcome is UploadOutcome.OK:
        found.secret = [
            SecretTotal(
                sequence=row.pop("sequence"),
                score=row.pop("score"),
                value=row.pop("value"),
                failures={verdict: count for verdict, count in row.items() if count},
            )
            for row in records(judged.secret)
        ]
    return found


def feedback_json(upload: Upload, judged: VersionFeedback) -> str:
    """The feedback fields as JSON. They are large and seldom change, so callers cache them."""
    return with_feedback(upload, judged).model_dump_json(include=_FEEDBACK)


def receipt_json(upload: Upload, shown: Snapshot, feedback: str) -> str:
    found = receipt(upload).model_copy(update={"standing": own_standing(upload, shown)})
    return f"{found.model_dump_json(exclude=_FEEDBACK)[:-1]},{feedback[1:]}"  # merge the objects
