"""The server's judge. It plays the queue, and advances the run as its file and times say."""

import contextlib
import logging
import math
import time
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.execution.context import StoppedError
from egglob.judging.contest import RunOptions
from egglob.lifecycle.advance import advance
from egglob.lifecycle.queue import QueueRunner
from egglob.lifecycle.release import how_to_release
from egglob.model import Plan
from egglob.output.escaping import listed
from egglob.output.terminal import skip_repeats
from egglob.results.store.opening import JUDGING, naming_the_file, sole_judge
from egglob.results.store.reader import StoredRun
from egglob.results.store.uploads import State, Uploads
from egglob.serve.invitations import live_plan_for
from egglob.serve.snapshot import Publisher, Snapshot
from egglob.serve.watched import Watched
from egglob_reports import anonymity

log = logging.getLogger(__name__)

AFTER_TROUBLE_S = 2
TRIES = 30  # at one upload, after which it must not keep the final waiting

_IDLE_S = 0.05  # between looks at the queue
_SETTLE_S = 0.2  # for a file that is being saved
_READ_AGAIN_S = 5  # after the contest file was refused
_REPLAY_S = 60  # after a `judge_error` outside the queue


class Judge:
    def __init__(
        self,
        contest: Path,
        folder: Path,
        options: RunOptions,
        uploads: Uploads,
        send: Callable[[Snapshot], None],
    ) -> None:
        self._contest, self._folder, self._uploads, self._send = contest, folder, uploads, send
        self._watched = Watched([contest, folder / JUDGING, folder / anonymity.FILE_NAME])
        # What the organiser changes must not wait for a slow entry.
        self._options = replace(options, rebuild=False, should_stop=self._watched.has_changed)
        self._private: tuple[str, ...] = ()
        self._failed_tries = Counter[str]()
        self._advance_at = 0.0  # by the monotonic clock, unless the schedule calls for it sooner
        self._is_in_step = True  # with its file: the last advance went through
        self._is_published = False
        self._said = skip_repeats()  # cleared by every change, so only a retry is kept quiet

    def start(self) -> None:
        """Take in the contest file, and publish the run. This raises whatever is wrong."""
        with sole_judge(self._folder), naming_the_file(self._folder):
            self._uploads.queue_again_unjudged()
            without_play = replace(self._options, should_stop=lambda: True)  # the page comes first
            with contextlib.suppress(StoppedError):
                advance(self._plan(), self._folder, without_play)
            self._take_up_run()
            self._publish()

    def step(self) -> None:
        """Do the next thing, or wait a little. No trouble ends the server."""
        try:
            with sole_judge(self._folder), naming_the_file(self._folder):
                self._work()
                if has_worked := not self._is_published:
                    self._publish()
        except StoppedError:
            return
        except Exception as error:
            is_known = isinstance(error, InputError | JudgeError | OSError)
            cause = error if is_known else traceback.format_exc()
            log.warning("%s\nThe queue is kept, and this will be tried again", cause)
            time.sleep(AFTER_TROUBLE_S)
        else:
            time.sleep(0.001 if has_worked else _IDLE_S)  # a waiting `run` gets the lock meanwhile

    def _work(self) -> None:
        if self._watched.has_changed():
            time.sleep(_SETTLE_S)
            self._said.clear()
            self._advance()
        elif not self._is_published:
            return
        elif self._is_behind_the_clock() and self._is_in_step:
            self._advance()
        elif waiting := self._uploads.waiting():
            self._play_turn(alone=any(its.id in self._failed_tries for its in waiting))
            self._said.clear()
        elif time.monotonic() >= self._advance_at:
            self._advance()

    def _is_behind_the_clock(self) -> bool:
        return self._run.schedule.stage_now(self._run.stage) is not self._run.stage

    def _play_turn(self, alone: bool) -> None:
        self._is_published = False
        try:
            self._queue.play_next(alone)
        except StoppedError:
            raise
        except Exception:
            for upload in (its for its in self._uploads.waiting() if its.state == State.PLAYING):
                self._failed_tries[upload.id] += 1
                if self._failed_tries[upload.id] % TRIES == 0:
                    log.warning(
                        "%s: %s could not be judged (%s)", upload.sender, upload.file, upload.id
                    )
                    self._uploads.give_up(upload)
            self._uploads.put_back()
            raise

    def _advance(self) -> None:
        self._is_in_step, self._advance_at = False, time.monotonic() + _READ_AGAIN_S
        try:
            standings = advance(self._plan(), self._folder, self._options)
        except InputError as error:
            log.warning("%s\nUntil then the contest goes on as it was, and no final begins", error)
            return
        finally:
            self._take_up_run()
        stage = self._run.stage
        state = f"Stage: {stage}. Secret: {listed(self._run.secret_names) or 'nothing'}"
        log.info("at %s the run is as its file says. %s", time.strftime("%T"), state)
        if advice := how_to_release(self._run):
            log.info("%s", advice)
        self._is_in_step = True
        if stage.has_closed and self._uploads.waiting():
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
        self._is_published, self._run = False, StoredRun(self._folder)
        self._queue = QueueRunner(self._folder, self._uploads, self._options, self._private)
        self._publisher = Publisher(self._folder, self._uploads)

    def _publish(self) -> None:
        self._send(self._publisher.snapshot())
        self._is_published = True
