"""Save an entry's scores as a baseline, and warn if that lowers the bar."""

import hashlib
import logging
from dataclasses import asdict
from pathlib import Path

from egglob.baselines.file import Baseline, read_baseline
from egglob.baselines.source import archive_beside, source_archive
from egglob.commands.compare.difference import difference_of
from egglob.commands.compare.scores import Scores, scores_in_baseline
from egglob.errors import InputError
from egglob.figures import count_of, percent
from egglob.output.files import write_together
from egglob.output.tables import records

log = logging.getLogger(__name__)


def write_baseline(scores: Scores, path: Path) -> None:
    scores.require_built(scores.entry)
    facts = {key: getattr(scores, key) for key in ("entry", "machines")}
    facts["rules"] = asdict(scores.rules)
    files = {}
    if scores.code and scores.plan:
        files[archive_beside(path)] = archive = source_archive(scores.code, scores.plan)
        facts |= {
            "params": scores.code.params,
            "source_sha256": hashlib.sha256(archive).hexdigest(),
        }
    baseline = Baseline.of(
        scores.game, facts, records(scores.rows.round({"time_ms": 6})), scores.plan
    )
    files[path] = baseline.as_text().encode()
    loss = _loss_against(path, baseline)
    write_together(path.parent, ((file.name, content) for file, content in files.items()))

    log.info("Wrote %s", ", which has the source, and ".join(map(str, files)))
    for warning in scores.warnings:
        log.warning("%s", warning)
    if baseline.secret_puzzles:
        advice = "to compare on them, give their --contest"
        log.warning("%s leaves out the puzzles that are secret; %s", path, advice)
    if loss:
        log.warning("%s has been replaced by one that %s", path, loss)
    if failed := scores.failures["puzzle"].nunique():
        those = count_of(failed, "puzzles")
        log.warning("%s fails on %s, which this baseline can't guard", scores.entry, those)


def has_puzzles(path: Path) -> bool:
    """Whether a baseline that is to be replaced has puzzles to hand on. A damaged one has none."""
    try:
        baseline = read_baseline(path)
        if not baseline.secret_puzzles:
            return bool(baseline.plan())
    except InputError:
        return False
    raise InputError(f"{path} was saved from a contest with secrets; give that --contest")


def _loss_against(path: Path, baseline: Baseline) -> str:
    """How it falls short of the baseline that is there, if one is."""
    try:
        old, new = scores_in_baseline(read_baseline(path)), scores_in_baseline(baseline)
    except InputError:
        return ""
    if old.rows.empty:
        return ""
    try:
        found = difference_of(old, new)
    except InputError as error:
        return f"can't be compared with it: {error}"
    losses = []
    if len(new.rows) < len(old.rows):
        seeds = len(old.rows) // len(old.digests)
        losses.append(f"holds fewer seeds than its {seeds} (to keep them, use --repeat {seeds})")
    if failures := len(found.new_failures):
        losses.append(f"fails {failures:,} of the puzzles that it passed")
    if (loss := -(found.change or 0)) > found.tolerance:
        total = abs(found.overall["score_old"])
        amount = percent(loss / total, 1) if total >= 1 else count_of(loss, "points")
        doubt = ", which may be noise" if found.conclusion == "same" else ""
        losses.append(f"is {amount} worse{doubt}")
    return ", and ".join(losses)
