"""Run a contest as `egglob run` does, with what has been uploaded to it."""

import contextlib
from dataclasses import replace
from pathlib import Path

from egglob.contest.planner import Planner
from egglob.judging.contest import RunOptions
from egglob.lifecycle.advance import advance
from egglob.lifecycle.queue import QueueRunner
from egglob.model import Plan
from egglob.output.files import is_locked
from egglob.results.standings import Standings
from egglob.results.store import turns
from egglob.results.store.opening import SERVING, connect, naming_the_file, taking_over
from egglob.results.store.reader import stored_run
from egglob.results.store.uploads import UploadOutcome, Uploads


def plan_for(folder: Path, contest: Path, is_live: bool = False) -> Plan:
    """The contest, with what its run knows. A run that has given out a token is live."""
    if (run := stored_run(folder)) and (is_live or run.events.has_tokens()):
        return Planner(contest).plan(with_entries=True, uploads=run.uploaded)
    return Planner(contest).plan(with_entries=True, uploads=(lambda _: {}) if is_live else None)


def run_contest(contest: Path, folder: Path, options: RunOptions) -> Standings:
    """Advance the run until nothing is left to do. A server keeps its queue until the close."""
    is_served = is_locked(folder / SERVING)
    with taking_over(folder):
        standings = advance(plan := plan_for(folder, contest, is_served), folder, options)
        with naming_the_file(folder), contextlib.closing(connect(folder)) as database:
            turns.queue_again(database, UploadOutcome.JUDGE_ERROR, however_often=True)
            is_left_to_server = is_served and not standings.runs[0].stage.has_closed
            if is_left_to_server or not Uploads(database).waiting():
                return standings
            QueueRunner(folder, database, options, plan.private_paths).play()
        options = replace(options, replay=(), amend=None)
        return advance(plan_for(folder, contest, is_served), folder, options)
