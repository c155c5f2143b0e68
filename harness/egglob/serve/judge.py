"""The server's judge: it plays the queue, and advances the run by the file and the clock."""

import contextlib
import logging
import math
import sqlite3
import time
import traceback
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.execution.context import StoppedError
from egglob.judging.executors import RunOptions
from egglob.lifecycle.advance import advance
from egglob.lifecycle.queue import QueueRunner
from egglob.lifecycle.running import read_live_plan, release_advice
from egglob.lifecycle.status import save_mistake
from egglob.model import Plan
from egglob.output.escaping import listed
from egglob.output.terminal import skip_repeats
from egglob.results.store import turns
from egglob.results.store.opening import (
    JUDGING,
    checkpoint_wal,
    explain_write_errors,
    is_judge_waiting,
    lock_for_judging,
)
from egglob.results.store.reader import StoredRun
from egglob.results.store.uploads import UploadOutcome, Uploads
from egglob.serve.snapshot import Publisher, Snapshot
from egglob.stages import Stage
from egglob_reports import anonymity

log = logging.getLogger(__name__)

RETRY_DELAY_S = 2

_IDLE_S = 0.05  # between polls of the queue
_SETTLE_S = 0.2  # for a file that is being saved
_REREAD_S = 5  # after the contest file was refused
_REPLAY_S = 60  # after a `judge_error` outside the queue
_PUBLISHING_SHARE = 0.15  # of the judge's time, at most, while uploads wait
_REPORT_ADVICE = "Once there will be no extension, `egglob release` puts the report on the site"
_STALE_S = 2  # the longest that a result waits to be published


class LiveJudge:
    """Runs a live contest one step at a time, and passes each new snapshot to `send`."""

    def __init__(
        self,
        contest: Path,
        folder: Path,
        options: RunOptions,
        database: sqlite3.Connection,
        send: Callable[[Snapshot], None],
    ) -> None:
        self._contest, self._folder, self._database, self._send = contest, folder, database, send
        self._watcher = FileWatcher([contest, folder / JUDGING, folder / anonymity.FILE_NAME])
        self._options = replace(options, rebuild=False, should_stop=self._should_stop)
        self._private_paths: tuple[str, ...] = ()
        self._advance_at = 0.0  # by the monotonic clock, unless the schedule calls for it sooner
        self._is_up_to_date = True  # the last advance succeeded
        self._last_published: int | None = None  # the last snapshot's `last_finished`
        self._publish_at = 0.0
        self._logged = skip_repeats()  # cleared on each change, so only retries are silent

    def start(self) -> None:
        """Load the contest file and publish the first snapshot. Any error is raised."""
        with lock_for_judging(self._folder), explain_write_errors(self._folder):
            save_mistake(self._folder, "")
            without_play = replace(self._options, should_stop=lambda: True)  # the page comes first
            with contextlib.suppress(StoppedError):
                advance(self._read_plan(), self._folder, without_play)
            turns.requeue(self._database, UploadOutcome.JUDGE_ERROR, ignore_tries=False)
            self._reload_run()
            self._publish()

    def step(self) -> None:
        """Do the next task, or sleep briefly. An error is logged, and the task retried later."""
        try:
            with lock_for_judging(self._folder), explain_write_errors(self._folder):
                self._do_next_task()
                if has_worked := not self._is_published():
                    self._publish()
                checkpoint_wal(self._folder)
        except StoppedError:
            return
        except Exception as error:
            is_known = isinstance(error, InputError | JudgeError | OSError)
            cause = error if is_known else traceback.format_exc()
            log.warning("%s\nThe queue is kept, and this will be tried again", cause)
            time.sleep(RETRY_DELAY_S)
        else:
            time.sleep(0 if has_worked else _IDLE_S)

    def _should_stop(self) -> bool:
        """Whether to interrupt play, so that the organiser never waits for a slow entry."""
        return self._watcher.has_changed() or is_judge_waiting(self._folder)

    def _do_next_task(self) -> None:
        if self._watcher.has_changed():
            time.sleep(_SETTLE_S)
            self._logged.clear()
            self._advance()
        elif not self._is_published():
            return
        elif self._is_stage_change_due() and self._is_up_to_date:
            self._advance()
        elif Uploads(self._database).waiting():
            self._queue.play(self._publish_if_due)
            self._logged.clear()
        elif time.monotonic() >= self._advance_at:
            self._advance()

    def _is_stage_change_due(self) -> bool:
        return self._run.schedule.stage_now(self._run.stage) is not self._run.stage

    def _advance(self) -> None:
        self._is_up_to_date, self._advance_at = False, time.monotonic() + _REREAD_S
        try:
            standings = advance(self._read_plan(), self._folder, self._options)
        except InputError as error:
            log.warning("%s\nUntil then the contest goes on as it was, and no final begins", error)
            save_mistake(self._folder, str(error))
            return
        finally:
            self._reload_run()
        save_mistake(self._folder, "")
        stage = self._run.stage
        state = f"Stage: {stage}. Secret: {listed(self._run.secret_names) or 'nothing'}"
        log.info("at %s the run is as its file says. %s", time.strftime("%T"), state)
        if stage is Stage.OVER and not self._run.is_released:
            log.info("%s", release_advice(self._run) or _REPORT_ADVICE)
        self._is_up_to_date = True
        if stage.has_closed and Uploads(self._database).waiting():
            self._advance_at = 0  # as soon as the queue is empty
        else:
            self._advance_at = time.monotonic() + _REPLAY_S if standings.unfinished else math.inf

    def _read_plan(self) -> Plan:
        self._watcher.reset()
        plan = read_live_plan(self._folder, self._contest)
        self._private_paths = plan.private_paths
        self._watcher.add(path for path in map(Path, plan.private_paths) if path.is_file())
        return plan

    def _reload_run(self) -> None:
        self._last_published, self._run = None, StoredRun(self._folder)
        self._queue = QueueRunner(self._folder, self._database, self._options, self._private_paths)
        self._publisher = Publisher(self._folder, self._database)

    def _is_published(self) -> bool:
        return self._last_published == turns.last_finished(self._database)

    def _publish_if_due(self) -> None:
        """Publish new results, but so seldom that in a rush several share a snapshot."""
        if time.monotonic() >= self._publish_at and not self._is_published():
            self._publish()

    def _publish(self) -> None:
        started, snapshot = time.monotonic(), self._publisher.snapshot()
        checkpoint_wal(self._folder)
        self._send(snapshot)
        self._last_published = snapshot.last_finished
        self._publish_at = started + min((time.monotonic() - started) / _PUBLISHING_SHARE, _STALE_S)


class FileWatcher:
    """Tells whether any watched file has changed since the last `reset`."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._stamps = {path: _stamp(path) for path in paths}

    def add(self, paths: Iterable[Path]) -> None:
        self._stamps = {path: _stamp(path) for path in paths} | self._stamps

    def reset(self) -> None:
        self._stamps = {path: _stamp(path) for path in self._stamps}

    def has_changed(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ctime_ns, status.st_size
