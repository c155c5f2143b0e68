"""Receipts: what the sender of an upload may see of it."""

from pydantic import BaseModel, Field

from egglob.model import Verdict
from egglob.results.store.uploads import Upload, UploadOutcome, UploadState
from egglob.results.submissions import Total
from egglob.serve.snapshot import Snapshot
from egglob_reports.private_view import Judged, PrivateView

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
    practice: bool = Field(description="It plays only the public puzzles, and never counts.")
    left: int = Field(default=0, description="How many more of its kind the sender may send now.")
    state: UploadState
    place: int | None = Field(default=None, description="In the queue, from 1.")
    outcome: UploadOutcome | None = None
    reason: str = Field(default="", description="Why it was stopped or rejected.")
    counts: bool = Field(default=False, description="It is the sender's entry in the contest.")
    standing: Standing | None = Field(default=None, description="If it counts.")
    score: float | None = Field(default=None, description="On all that it played but a final.")
    failures: int | None = Field(default=None, description="On the same puzzles.")
    value: float | None = Field(default=None, description="The sum over their legal answers.")
    build_log: str | None = None
    results: list[PuzzleResult] = Field(
        default=[], description="On the puzzles that are not secret."
    )
    secret: list[SecretTotal] = []


def receipt(
    upload: Upload, shown: Snapshot, place: int | None = None, total: Total | None = None
) -> Receipt:
    """An upload's receipt, without the feedback."""
    facts = {key: getattr(upload, key) for key in ("id", "file", "sha256", "state", "practice")}
    received = shown.edition.outline.schedule.in_zone(upload.received)
    found = Receipt(**facts, received=received.isoformat(timespec="milliseconds"), place=place)
    if upload.state == UploadState.DONE:
        found.outcome, found.reason = UploadOutcome(upload.outcome or ""), upload.reason
        found.failures = 0
    if found.outcome is UploadOutcome.OK:
        found.counts = bool(upload.counts)
        found.score, found.failures, found.value = total or Total()
    if found.counts and (author := shown.authors.get(upload.key)):
        found.standing = Standing.model_validate(author.row)
    return found


def has_feedback(upload: Upload) -> bool:
    return upload.state == UploadState.DONE and upload.outcome != UploadOutcome.REJECTED


def judged_upload(upload: Upload, view: PrivateView) -> Judged:
    """An upload's results. Only one that works has totals, and a judge's failure has no rows."""
    judged = view.judged(upload.version or 0)
    if upload.outcome == UploadOutcome.OK:
        return judged
    rows = judged.rows if upload.outcome == UploadOutcome.STOPPED else []
    return Judged(rows, [], Total(), judged.build_log)


def feedback_json(upload: Upload, shown: Snapshot, view: PrivateView) -> str:
    """The feedback fields as JSON. They are large and seldom change, so callers cache them."""
    judged = judged_upload(upload, view)
    found = receipt(upload, shown, total=judged.total)
    found.build_log = judged.build_log
    found.results = [PuzzleResult.model_validate(row) for row in judged.rows]
    found.secret = [
        SecretTotal(**row, failures={v: row[v] for v in Verdict if row.get(v)})
        for row in judged.secret
    ]
    return found.model_dump_json(include=_FEEDBACK)


def with_feedback(found: Receipt, feedback: str) -> str:
    return f"{found.model_dump_json(exclude=_FEEDBACK)[:-1]},{feedback[1:]}"  # merge the objects
