"""Save a side as a baseline, and warn if that lowers the bar."""

import hashlib
import logging
from dataclasses import asdict
from pathlib import Path

from egglob.errors import InputError
from egglob.figures import count_of, percent
from egglob.output.files import write_together
from egglob.tools.baselines.file import Baseline, read_baseline
from egglob.tools.baselines.source import archive_beside, packed
from egglob.tools.regression.difference import compare_sides
from egglob.tools.regression.side import Side
from egglob.tools.regression.stored_sides import baseline_side

log = logging.getLogger(__name__)


def save_baseline(side: Side, path: Path) -> None:
    side.require_built(side.entry)
    facts = {key: getattr(side, key) for key in ("entry", "game", "machines")}
    facts["rules"] = asdict(side.rules)
    files = {}
    if side.code and side.plan:
        files[archive_beside(path)] = archive = packed(side.code, side.plan)
        facts |= {"params": side.code.params, "source_sha256": hashlib.sha256(archive).hexdigest()}
    baseline = Baseline.of(facts, side.rows.round({"time_ms": 6}).to_dict("records"), side.plan)
    files[path] = baseline.as_text().encode()
    loss = _loss_against(path, baseline)
    write_together(path.parent, ((its.name, content) for its, content in files.items()))

    log.info("Wrote %s", ", which has the source, and ".join(map(str, files)))
    for warning in side.warnings:
        log.warning("%s", warning)
    if baseline.secret_puzzles:
        advice = "to compare on them, give their --contest"
        log.warning("%s leaves out the puzzles that are secret; %s", path, advice)
    if loss:
        log.warning("%s has been replaced by one that %s", path, loss)
    if failed := side.failures["puzzle"].nunique():
        those = count_of(failed, "puzzles")
        log.warning("%s fails on %s, which this baseline can't guard", side.entry, those)


def _loss_against(path: Path, baseline: Baseline) -> str:
    """How it falls short of the baseline that is there, if one is."""
    try:
        old, new = baseline_side(read_baseline(path)), baseline_side(baseline)
    except InputError:
        return ""
    if old.rows.empty:
        return ""
    try:
        found = compare_sides(old, new)
    except InputError as error:
        return f"can't be compared with it: {error}"
    losses = []
    if len(new.rows) < len(old.rows):
        seeds = len(old.rows) // len(old.puzzles)
        losses.append(f"holds fewer seeds than its {seeds} (to keep them, use --repeat {seeds})")
    if failures := len(found.new_failures):
        losses.append(f"fails {failures:,} of the puzzles that it passed")
    if (loss := -(found.change or 0)) > found.tolerance:
        total = abs(found.overall["score_old"])
        amount = percent(loss / total, 1) if total >= 1 else count_of(loss, "points")
        doubt = ", which may be noise" if found.conclusion == "same" else ""
        losses.append(f"is {amount} worse{doubt}")
    return ", and ".join(losses)
