"""Run a contest as `egglob run` does, with what has been uploaded to it."""

import contextlib
import logging
from dataclasses import replace
from pathlib import Path

from egglob.contest.planner import Planner
from egglob.judging.contest import RunOptions
from egglob.lifecycle.advance import advance
from egglob.lifecycle.queue import QueueRunner
from egglob.model import Plan
from egglob.output.files import is_locked
from egglob.results.standings import Standings
from egglob.results.store.opening import SERVING, connect, naming_the_file, taking_over
from egglob.results.store.reader import stored_run
from egglob.results.store.uploads import Uploads

log = logging.getLogger(__name__)


def plan_for(folder: Path, contest: Path, is_live: bool = False) -> Plan:
    """The contest, with what its run knows. A run that has given out a token is live."""
    run = stored_run(folder)
    uploads = run.uploaded_entries() if run else {}
    is_live = is_live or bool(uploads) or bool(run and run.events.has_tokens())
    return Planner(contest).plan(with_entries=True, uploads=uploads if is_live else None)


def run_contest(contest: Path, folder: Path, options: RunOptions) -> Standings:
    """Advance the run until nothing is left to do. A server keeps its queue until the close."""
    if is_served := is_locked(folder / SERVING):
        log.info("a server has this run, so this waits for any submission that is playing")
    with taking_over(folder):
        standings = advance(plan := plan_for(folder, contest, is_served), folder, options)
        if is_served and not standings.runs[0].stage.has_closed:
            return standings
        with naming_the_file(folder), contextlib.closing(connect(folder)) as database:
            (uploads := Uploads(database)).queue_again_unjudged()
            if not uploads.waiting():
                return standings
            queue = QueueRunner(folder, uploads, options, plan.private_paths)
            while uploads.waiting():
                queue.play_next()
        options = replace(options, replay=(), amend=None)
        return advance(plan_for(folder, contest, is_served), folder, options)
