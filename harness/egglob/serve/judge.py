"""The server's judge. It plays the queue, follows the contest file, and holds the final."""

import logging
import time
import traceback
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.execution.context import StoppedError
from egglob.judging.contest import RunOptions, hold_contest, tell_of
from egglob.model import Plan
from egglob.results.store.opening import naming_the_file, open_run
from egglob.results.store.reader import StoredRun
from egglob.results.store.uploads import State, Uploads
from egglob.serve.holding import JUDGING, live_plan_for, sole_judge
from egglob.serve.snapshot import Publisher, Snapshot
from egglob.serve.turns import Turns
from egglob.serve.watched import Watched
from egglob_reports import anonymity

log = logging.getLogger(__name__)

AFTER_TROUBLE_S = 2
TRIES = 30  # at one upload, after which it must not keep the final waiting

_IDLE_S = 0.05  # between looks at the queue
_SETTLE_S = 0.2  # for a file that is being saved
_READ_AGAIN_AFTER = timedelta(seconds=5)
_REPLAY_AFTER = timedelta(minutes=1)  # what met a `judge_error` outside the queue
_NEVER = datetime.min.replace(tzinfo=UTC)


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
        self._started, self._failed_tries = datetime.now(UTC), Counter[str]()
        self._hold_at: datetime | None = self._started
        self._retried_at: datetime | None = None  # the close, for which the unjudged were queued
        self._over_at = _NEVER  # when it last found the contest closed, and all of it played
        self._is_published = False

    def start(self) -> None:
        """Bring the run in line with its file, and publish it. This raises whatever is wrong."""
        with sole_judge(self._folder), naming_the_file(self._folder):
            self._uploads.queue_again_unjudged()
            with open_run(self._folder, plan := self._plan()) as run:
                tell_of(run.updated, None)
                lacks = (run.must_play(e, s, rebuild=False) for e in plan.entries for s in plan.due)
                if plan.has_closed and not any(lacks):
                    self._over_at = datetime.now(UTC)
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
            self._hold()
        elif not self._is_published:
            return
        elif waiting := self._uploads.waiting():
            self._play_turn(alone=any(its.id in self._failed_tries for its in waiting))
        elif self._hold_at and self._hold_at <= datetime.now(UTC):
            self._hold()

    def _play_turn(self, alone: bool) -> None:
        self._is_published = False
        try:
            self._turns.play_next(alone)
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

    def _hold(self) -> None:
        """Do as `egglob run` would."""
        self._hold_at = datetime.now(UTC) + _READ_AGAIN_AFTER  # should this fail
        try:
            standings = hold_contest(plan := self._plan(), self._folder, self._options)
        except InputError as error:
            log.warning("%s\nUntil then the contest goes on as it was, and no final begins", error)
            return
        finally:
            self._take_up_run()
        now = datetime.now(UTC)
        state = (
            "is over, and its results are on the page" if plan.has_closed else "is as its file says"
        )
        log.info("at %s the contest %s", f"{now.astimezone():%H:%M:%S}", state)
        self._over_at = now if plan.has_closed else _NEVER
        is_to_close = not plan.has_closed and not self._is_doubtful(plan)
        times = [
            plan.closes if is_to_close else None,
            now + _REPLAY_AFTER if standings.unfinished else None,
        ]
        self._hold_at = min(filter(None, times), default=None)

    def _plan(self) -> Plan:
        """The contest as its file has it. It has not closed until its queue is finished."""
        self._watched.look()
        plan = live_plan_for(self._folder, self._contest)
        self._private = plan.private_paths
        self._watched.add(path for path in map(Path, plan.private_paths) if path.is_file())
        if not plan.has_closed:
            return plan
        if self._is_doubtful(plan):
            log.warning(
                "`closes` lies before the last submission, or before the contest began, so nothing"
                " secret is shown. If that time is right, `egglob run` ends the contest"
            )
            return replace(plan, has_closed=False)
        if self._retried_at != plan.closes:
            self._uploads.queue_again_unjudged()
            self._retried_at = plan.closes
        return replace(plan, has_closed=not self._uploads.hold_up(plan))

    def _is_doubtful(self, plan: Plan) -> bool:
        """Whether `closes` looks mistyped. Secrets that are shown can't be taken back."""
        open_at = self._uploads.last_received() or self._started
        is_early = plan.closes is not None and plan.closes < open_at
        return is_early and not StoredRun(self._folder).was_held_closed

    def _take_up_run(self) -> None:
        self._is_published = False
        self._turns = Turns(self._folder, self._uploads, self._options, self._private)
        self._publisher = Publisher(self._folder, self._uploads)

    def _publish(self) -> None:
        self._send(self._publisher.snapshot(self._over_at))
        self._is_published = True
