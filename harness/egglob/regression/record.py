"""One side of a comparison, and its form as a baseline file."""

import json
import logging
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
import pydantic

from egglob.errors import InputError
from egglob.inputs.text import read_text
from egglob.model import Rules, Verdict
from egglob.new_files import require_ours, write_whole

log = logging.getLogger(__name__)

BASELINE_VERSION = 1
DIGEST_LENGTH = 16
COLUMNS = ["puzzle", "digest", "dimension", "grid", "verdict", "word_points", "time_ms", "detail"]

_FORMAT = "egglob-baseline"
_MOST_BYTES = 64 * 2**20


@dataclass(frozen=True)
class Record:
    entry: str
    game: str
    rules: Rules
    machines: tuple[str, ...]
    rows: pd.DataFrame  # COLUMNS; a row for each attempt, so several for a puzzle if repeated

    @property
    def puzzles(self) -> list[str]:
        return list(self.rows.drop_duplicates("puzzle").sort_values("puzzle")["digest"])

    def require_built(self, called: str) -> None:
        unbuilt = self.rows[self.rows["verdict"] == Verdict.BUILD_ERROR]
        if len(unbuilt):
            raise InputError(f"{called} did not build: {unbuilt['detail'].iloc[0]}")


Amount = Annotated[float, pydantic.Field(ge=0, allow_inf_nan=False)]


class _Row(pydantic.BaseModel):
    puzzle: int
    digest: str
    dimension: int
    grid: str
    verdict: Verdict
    word_points: Amount
    time_ms: Amount


class _Baseline(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(allow_inf_nan=False)
    format: Literal["egglob-baseline"]
    version: Literal[1]
    entry: str
    game: str
    rules: Rules
    machines: tuple[str, ...]
    attempts: list[_Row] = pydantic.Field(min_length=1)


def save_baseline(record: Record, path: Path) -> None:
    """An attempt on each line, so that a commit shows what moved."""
    check_replaceable(path)
    record.require_built(record.entry)
    head = {"format": _FORMAT, "version": BASELINE_VERSION, "entry": record.entry}
    head |= {"game": record.game, "rules": asdict(record.rules), "machines": record.machines}
    rows = record.rows.drop(columns="detail").round({"time_ms": 3}).to_dict("records")
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in head.items()]
    attempts = ",\n".join(f"  {json.dumps(row)}" for row in rows)
    text = "\n".join(["{", *lines, ' "attempts": [', attempts, " ]", "}", ""])
    write_whole(path, text.encode())
    if failed := record.rows[record.rows["verdict"] != Verdict.OK]["puzzle"].nunique():
        log.warning("%s fails on %d puzzles, which this baseline can't guard", record.entry, failed)


def check_replaceable(path: Path) -> None:
    """A slip of the arguments must not put a baseline in place of a solver."""
    if path.suffix.lower() != ".json":
        raise InputError(f"{path}: the name of a baseline must end in .json")
    require_ours(path, _FORMAT.encode(), "a baseline")


def read_baseline(path: Path) -> Record:
    try:
        content = json.loads(read_text(path, _MOST_BYTES))
    except json.JSONDecodeError as error:
        raise InputError(f"{path}:{error.lineno}: this is not valid JSON: {error.msg}") from None
    except (RecursionError, ValueError):
        content = None
    if not isinstance(content, dict) or content.get("format") != _FORMAT:
        raise InputError(f"{path}: this is not an egglob baseline")
    version = content.get("version")
    if isinstance(version, int) and version > BASELINE_VERSION:
        formats = f"baseline format {version}, and this egglob reads up to {BASELINE_VERSION}"
        raise InputError(f"{path}: a newer egglob wrote this, in {formats}; upgrade egglob")
    try:
        baseline = _Baseline.model_validate(content)
    except pydantic.ValidationError as failure:
        first = failure.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise InputError(f"{path}: the baseline is damaged at {place}: {first['msg']}") from None
    rows = pd.DataFrame([row.model_dump(mode="json") for row in baseline.attempts]).assign(
        detail=""
    )
    return Record(baseline.entry, baseline.game, baseline.rules, baseline.machines, rows)
