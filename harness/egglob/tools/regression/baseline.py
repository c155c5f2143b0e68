"""One side of a comparison as a file, to commit beside a solver."""

import json
import logging
import re
from pathlib import Path
from typing import Annotated, Literal

import pandas as pd
import pydantic

from egglob.errors import InputError
from egglob.inputs.text import read_text
from egglob.model import Rules, Verdict
from egglob.output.files import require_ours, write_whole
from egglob.tools.regression.difference import TOLERANCE_PERCENT, compare_sides
from egglob.tools.regression.side import Side

log = logging.getLogger(__name__)

BASELINE_VERSION = 1

_FORMAT = "egglob-baseline"
_MARK = re.compile(rb'"format"\s*:\s*"egglob-baseline"')
_MOST_BYTES = 512 * 2**20

Amount = Annotated[float, pydantic.Field(ge=0, allow_inf_nan=False)]


class _Row(pydantic.BaseModel):
    puzzle: int
    digest: str
    dimension: int
    grid: str
    verdict: Verdict
    word_points: pydantic.NonNegativeInt | Amount
    time_ms: Amount


class _Stamp(pydantic.BaseModel):
    """What every version of the format has."""

    format: object = None
    version: object = None


class _Baseline(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(allow_inf_nan=False)
    format: Literal["egglob-baseline"]
    version: Literal[1]
    entry: str
    game: str
    rules: Rules
    machines: tuple[str, ...]
    attempts: list[_Row] = pydantic.Field(min_length=1)


def save_baseline(side: Side, path: Path) -> None:
    check_replaceable(path)
    side.require_built(side.entry)
    rows = side.rows.round({"time_ms": 3}).to_dict("records")
    stamp = {"format": _FORMAT, "version": BASELINE_VERSION}
    baseline = _Baseline.model_validate(vars(side) | stamp | {"attempts": rows})
    # A key or an attempt on each line, so that a commit shows what moved.
    *head, (_, attempts) = baseline.model_dump(mode="json").items()
    lines = [f" {json.dumps(key)}: {json.dumps(value)}," for key, value in head]
    listed = ",\n".join(f"  {json.dumps(attempt)}" for attempt in attempts)
    text = "\n".join(["{", *lines, ' "attempts": [', listed, " ]", "}", ""])
    loss = _loss_against(path, side)
    write_whole(path, text.encode())
    for warning in side.warnings:
        log.warning("%s", warning)
    if loss:
        log.warning("%s has been replaced by one that %s", path, loss)
    if failed := side.rows[side.rows["verdict"] != Verdict.OK]["puzzle"].nunique():
        log.warning("%s fails on %d puzzles, which this baseline can't guard", side.entry, failed)


def _loss_against(path: Path, side: Side) -> str:
    """How the side falls short of the baseline that is there, if one is."""
    try:
        old = read_baseline(path)
    except InputError:
        return ""
    try:
        found = compare_sides(old, side, TOLERANCE_PERCENT)
    except InputError as error:
        return f"can't be compared with it: {error}"
    losses = []
    if len(side.rows) < len(old.rows):
        seeds = len(old.rows) // len(old.puzzles)
        losses.append(f"holds fewer seeds than its {seeds} (to keep them, use --repeat {seeds})")
    if failures := len(found.new_failures):
        losses.append(f"fails {failures:,} of the puzzles that it passed")
    if -found.change > found.tolerance:
        total = abs(found.totals["score_old"].iloc[-1])
        amount = f"{-found.change / total:.1%}" if total >= 1 else f"{-found.change:,.2f} points"
        doubt = ", which may be noise" if found.conclusion == "same" else ""
        losses.append(f"is {amount} worse{doubt}")
    return ", and ".join(losses)


def check_replaceable(path: Path) -> None:
    """Refuse a path that holds anything but a baseline, such as a solver named by a slip."""
    if path.suffix.lower() != ".json":
        raise InputError(f"{path}: the name of a baseline must end in .json")
    require_ours(path, _MARK, "a baseline")


def read_baseline(path: Path) -> Side:
    text = read_text(path, _MOST_BYTES)
    try:
        _check_stamp(_Stamp.model_validate_json(text), path)
        baseline = _Baseline.model_validate_json(text)
    except pydantic.ValidationError as failure:
        first = failure.errors()[0]
        place = ".".join(map(str, first["loc"]))
        problem = (
            f"the baseline is damaged at {place}" if place else "this is not an egglob baseline"
        )
        raise InputError(f"{path}: {problem}: {first['msg']}") from None
    rows = pd.DataFrame(baseline.model_dump(mode="json")["attempts"]).assign(detail="", cause="")
    return Side(
        baseline.entry, baseline.game, baseline.rules, baseline.machines, rows, is_baseline=True
    )


def _check_stamp(stamp: _Stamp, path: Path) -> None:
    if stamp.format != _FORMAT:
        raise InputError(f"{path}: this is not an egglob baseline")
    if isinstance(stamp.version, int) and stamp.version > BASELINE_VERSION:
        formats = f"baseline format {stamp.version}, and this egglob reads up to {BASELINE_VERSION}"
        raise InputError(f"{path}: a newer egglob wrote this, in {formats}; upgrade egglob")
