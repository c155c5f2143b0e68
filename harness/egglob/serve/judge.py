"""The server's judge. It plays the queue, and advances the run as its file and times say."""

import contextlib
import logging
import math
import sqlite3
import time
import traceback
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.execution.context import StoppedError
from egglob.judging.contest import RunOptions
from egglob.lifecycle.advance import advance
from egglob.lifecycle.queue import QueueRunner
from egglob.lifecycle.release import how_to_release
from egglob.lifecycle.status import note_mistake
from egglob.model import Plan
from egglob.output.escaping import listed
from egglob.output.terminal import skip_repeats
from egglob.results.store import turns
from egglob.results.store.opening import (
    JUDGING,
    empty_journal,
    is_wanted,
    naming_the_file,
    sole_judge,
)
from egglob.results.store.reader import StoredRun
from egglob.results.store.uploads import UploadOutcome, Uploads
from egglob.serve.invitations import live_plan_for
from egglob.serve.snapshot import Publisher, Snapshot
from egglob.serve.watched import Watched
from egglob_reports import anonymity

log = logging.getLogger(__name__)

AFTER_TROUBLE_S = 2

_IDLE_S = 0.05  # between looks at the queue
_SETTLE_S = 0.2  # for a file that is being saved
_READ_AGAIN_S = 5  # after the contest file was refused
_REPLAY_S = 60  # after a `judge_error` outside the queue
_PUBLISHING_SHARE = 0.15  # of the judge's time, at most, while uploads wait
_STALE_S = 2  # but no result waits longer to be shown


class Judge:
    def __init__(
        self,
        contest: Path,
        folder: Path,
        options: RunOptions,
        database: sqlite3.Connection,
        send: Callable[[Snapshot], None],
    ) -> None:
        self._contest, self._folder, self._database, self._send = contest, folder, database, send
        self._watched = Watched([contest, folder / JUDGING, folder / anonymity.FILE_NAME])
        self._options = replace(options, rebuild=False, should_stop=self._must_give_way)
        self._private: tuple[str, ...] = ()
        self._advance_at = 0.0  # by the monotonic clock, unless the schedule calls for it sooner
        self._is_in_step = True  # with its file: the last advance went through
        self._shown: int | None = None  # the last upload to finish, of those that are published
        self._publish_at = 0.0
        self._said = skip_repeats()  # cleared by every change, so only a retry is kept quiet

    def start(self) -> None:
        """Take in the contest file, and publish the run. This raises whatever is wrong."""
        with sole_judge(self._folder), naming_the_file(self._folder):
            note_mistake(self._folder, "")
            without_play = replace(self._options, should_stop=lambda: True)  # the page comes first
            with contextlib.suppress(StoppedError):
                advance(self._plan(), self._folder, without_play)
            turns.queue_again(self._database, UploadOutcome.JUDGE_ERROR, however_often=False)
            self._take_up_run()
            self._publish()

    def step(self) -> None:
        """Do the next thing, or wait a little. No trouble ends the server."""
        try:
            with sole_judge(self._folder), naming_the_file(self._folder):
                self._work()
                if has_worked := not self._is_published():
                    self._publish()
                empty_journal(self._folder)
        except StoppedError:
            return
        except Exception as error:
            is_known = isinstance(error, InputError | JudgeError | OSError)
            cause = error if is_known else traceback.format_exc()
            log.warning("%s\nThe queue is kept, and this will be tried again", cause)
            time.sleep(AFTER_TROUBLE_S)
        else:
            time.sleep(0 if has_worked else _IDLE_S)

    def _must_give_way(self) -> bool:
        """What the organiser does must not wait for a slow entry."""
        return self._watched.has_changed() or is_wanted(self._folder)

    def _work(self) -> None:
        if self._watched.has_changed():
            time.sleep(_SETTLE_S)
            self._said.clear()
            self._advance()
        elif not self._is_published():
            return
        elif self._is_behind_the_clock() and self._is_in_step:
            self._advance()
        elif Uploads(self._database).waiting():
            self._queue.play(self._publish_if_due)
            self._said.clear()
        elif time.monotonic() >= self._advance_at:
            self._advance()

    def _is_behind_the_clock(self) -> bool:
        return self._run.schedule.stage_now(self._run.stage) is not self._run.stage

    def _advance(self) -> None:
        self._is_in_step, self._advance_at = False, time.monotonic() + _READ_AGAIN_S
        try:
            standings = advance(self._plan(), self._folder, self._options)
        except InputError as error:
            log.warning("%s\nUntil then the contest goes on as it was, and no final begins", error)
            note_mistake(self._folder, str(error))
            return
        finally:
            self._take_up_run()
        note_mistake(self._folder, "")
        stage = self._run.stage
        state = f"Stage: {stage}. Secret: {listed(self._run.secret_names) or 'nothing'}"
        log.info("at %s the run is as its file says. %s", time.strftime("%T"), state)
        if advice := how_to_release(self._run):
            log.info("%s", advice)
        self._is_in_step = True
        if stage.has_closed and Uploads(self._database).waiting():
            self._advance_at = 0  # so, once the queue is finished
        else:
            self._advance_at = time.monotonic() + _REPLAY_S if standings.unfinished else math.inf

    def _plan(self) -> Plan:
        self._watched.look()
        plan = live_plan_for(self._folder, self._contest)
        self._private = plan.private_paths
        self._watched.add(path for path in map(Path, plan.private_paths) if path.is_file())
        return plan

    def _take_up_run(self) -> None:
        self._shown, self._run = None, StoredRun(self._folder)
        self._queue = QueueRunner(self._folder, self._database, self._options, self._private)
        self._publisher = Publisher(self._folder, self._database)

    def _is_published(self) -> bool:
        return self._shown == turns.last_finished(self._database)

    def _publish_if_due(self) -> None:
        """In a rush, several results share one snapshot."""
        if time.monotonic() >= self._publish_at and not self._is_published():
            self._publish()

    def _publish(self) -> None:
        started, snapshot = time.monotonic(), self._publisher.snapshot()
        empty_journal(self._folder)
        self._send(snapshot)
        self._shown = snapshot.last_finished
        self._publish_at = started + min((time.monotonic() - started) / _PUBLISHING_SHARE, _STALE_S)
