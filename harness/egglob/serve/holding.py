"""Hold a contest as `egglob run` does, with what has been uploaded to it."""

import contextlib
import logging
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from egglob.contest.planner import FromTheRun, read_contest
from egglob.errors import InputError
from egglob.judging.contest import RunOptions, hold_contest
from egglob.model import Plan
from egglob.output.files import is_locked
from egglob.results.standings import Standings
from egglob.results.store.opening import SERVING, connect, holding, naming_the_file
from egglob.results.store.reader import stored_run
from egglob.results.store.uploads import Uploads
from egglob.serve.turns import Turns

log = logging.getLogger(__name__)

#: A folder in the run's. A server and `run` lock it by turns, and `run` touches it.
JUDGING = ".judging"


def plan_for(folder: Path, contest: Path, is_live: bool = False) -> Plan:
    """The contest, with what its run knows."""
    return read_contest(contest, run=_known_to(folder, is_live))


def live_plan_for(folder: Path, contest: Path) -> Plan:
    if not (plan := plan_for(folder, contest, is_live=True)).roster:
        cure = "add `roster: FILE`, a table with the columns id and name"
        raise InputError(f"{contest}: a live contest needs to know who may take part; {cure}")
    return plan


def hold(contest: Path, folder: Path, options: RunOptions) -> Standings:
    """Play what the run lacks. That takes in its queue, unless a server is seeing to it."""
    is_served = is_locked(folder / SERVING)
    if not (is_served or (known := _known_to(folder)).is_live):
        return hold_contest(read_contest(contest, run=known), folder, options)
    if is_served:
        log.info("a server has this run, so this waits for any submission that is playing")
    with (
        sole_judge(folder),
        naming_the_file(folder),
        contextlib.closing(connect(folder)) as database,
    ):
        (folder / JUDGING).touch()
        plan, uploads = plan_for(folder, contest, is_live=True), Uploads(database)
        if plan.has_closed or not is_served:
            uploads.queue_again_unjudged()
            if uploads.hold_up(plan):
                hold_contest(replace(plan, has_closed=False), folder, options)
                turns = Turns(folder, uploads, options, plan.private_paths)
                while uploads.waiting():
                    turns.play_next()
                plan = plan_for(folder, contest, is_live=True)
                options = replace(options, replay=(), amend=None)
        return hold_contest(plan, folder, options)


@contextlib.contextmanager
def sole_judge(folder: Path) -> Iterator[None]:
    with holding(folder / JUDGING, "another judge has this run", patience_s=math.inf):
        yield


def _known_to(folder: Path, is_live: bool = False) -> FromTheRun:
    """A run that has given out a token is live, whoever asks."""
    if not (run := stored_run(folder)):
        return FromTheRun(is_live=is_live)
    is_live = is_live or run.events.has_tokens()
    return FromTheRun(run.events.known_names(), run.uploaded_entries(), is_live)
