"""The server's judge. It plays the queue, follows the contest file, and holds the final."""

import logging
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.judging.contest import RunOptions, hold_contest, tell_of
from egglob.model import Plan
from egglob.results.store.opening import naming_the_file, open_run
from egglob.results.store.uploads import Uploads
from egglob.serve.holding import JUDGING, plan_for, sole_judge
from egglob.serve.invitations import require_roster
from egglob.serve.snapshot import Publisher, Snapshot
from egglob.serve.turns import Turns
from egglob_reports import anonymity

log = logging.getLogger(__name__)

_IDLE_S = 0.05  # between looks at the queue
_SETTLE_S = 0.2  # for a file that is being saved
_AFTER_TROUBLE_S = 2
_READ_AGAIN_AFTER = timedelta(seconds=5)
_REPLAY_AFTER = timedelta(minutes=1)  # what met a `judge_error` outside the queue


class _ChangedError(Exception):
    """The organiser has changed something, which must not wait for a slow entry."""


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
        self._options = replace(options, rebuild=False)
        self._watched = _Watched([contest, folder / JUDGING, folder / anonymity.FILE_NAME])
        self._private: tuple[str, ...] = ()
        self._has_closed = self._has_seen_close = self._is_published = False
        self._hold_at: datetime | None = datetime.now(UTC)

    def start(self) -> None:
        """Bring the run in line with its file, and publish it. This raises whatever is wrong."""
        with sole_judge(self._folder), naming_the_file(self._folder):
            self._uploads.queue_again_unjudged()
            with open_run(self._folder, plan := self._plan()) as run:
                tell_of(run.updated, None)
            self._has_closed = plan.has_closed
            self._take_up_run()
            self._publish()

    def step(self) -> None:
        """Do the next thing, or wait a little. No trouble of the machine's ends the server."""
        try:
            with sole_judge(self._folder), naming_the_file(self._folder):
                has_worked = self._work()
        except _ChangedError:
            return
        except (InputError, JudgeError, OSError) as error:
            log.warning("%s. The queue is kept, and this will be tried again", error)
            time.sleep(_AFTER_TROUBLE_S)
        else:
            time.sleep(0.001 if has_worked else _IDLE_S)  # a waiting `run` gets the lock meanwhile

    def _work(self) -> bool:
        is_due = self._hold_at is not None and self._hold_at <= datetime.now(UTC)
        if self._watched.has_changed():
            time.sleep(_SETTLE_S)
            self._hold()
        elif not self._is_published:
            pass
        elif self._uploads.waiting():
            self._play_turn()
        elif is_due:
            self._hold()
        else:
            return False
        self._publish()
        return True

    def _play_turn(self) -> None:
        def stop_if_changed() -> None:
            if self._watched.has_changed():
                raise _ChangedError

        try:
            self._turns.play_next(stop_if_changed)
        except (InputError, JudgeError, OSError):
            self._uploads.put_back()
            raise

    def _hold(self) -> None:
        """Do as `egglob run` would."""
        self._hold_at = datetime.now(UTC) + _READ_AGAIN_AFTER  # should this fail
        try:
            standings = hold_contest(plan := self._plan(), self._folder, self._options)
        except InputError as error:
            log.warning(
                "%s\nUntil that is mended the contest goes on as it was, and has no final", error
            )
            return
        finally:
            self._take_up_run()
        if plan.has_closed and not self._has_closed:
            log.info("the contest is over, and its results are on the page")
        self._has_closed = plan.has_closed
        times = [
            None if plan.has_closed else plan.closes,
            datetime.now(UTC) + _REPLAY_AFTER if standings.unfinished else None,
        ]
        self._hold_at = min(filter(None, times), default=None)

    def _plan(self) -> Plan:
        """The contest as its file has it. It has not closed until its queue is finished."""
        self._watched.look()
        plan = plan_for(self._folder, self._contest)
        require_roster(plan, self._contest)
        self._private = plan.private_paths
        self._watched.add(path for path in map(Path, plan.private_paths) if path.is_file())
        if plan.has_closed and not self._has_seen_close:
            self._uploads.queue_again_unjudged()
        self._has_seen_close = plan.has_closed
        return replace(plan, has_closed=False) if self._uploads.waiting() else plan

    def _take_up_run(self) -> None:
        self._is_published = False
        self._turns = Turns(self._folder, self._uploads, self._options, self._private)
        self._publisher = Publisher(self._folder, self._uploads)

    def _publish(self) -> None:
        self._is_published = False
        self._send(self._publisher.snapshot(self._has_closed))
        self._is_published = True


class _Watched:
    """Files, and how they stood at the last look."""

    def __init__(self, paths: Iterable[Path]) -> None:
        self._stamps = {path: _stamp(path) for path in paths}

    def add(self, paths: Iterable[Path]) -> None:
        self._stamps = {path: _stamp(path) for path in paths} | self._stamps

    def look(self) -> None:
        self._stamps = {path: _stamp(path) for path in self._stamps}

    def has_changed(self) -> bool:
        return any(_stamp(path) != stamp for path, stamp in self._stamps.items())


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_ctime_ns, status.st_size
