"""Give uploads their turns, by the rules and puzzles that the run has stored."""

import contextlib
import logging
import sqlite3
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path
from typing import NamedTuple

from egglob.execution.context import StoppedError
from egglob.judging.contest import Recorder, RunOptions, place_for
from egglob.judging.scheduler import Place
from egglob.lifecycle.turn import TurnRecord, play_upload, read_upload
from egglob.model import Entry, Verdict
from egglob.output.escaping import gist
from egglob.results.store import turns
from egglob.results.store.entries import store_version, version_of
from egglob.results.store.opening import connect
from egglob.results.store.plays import Plays
from egglob.results.store.reader import StoredRun
from egglob.results.store.schema import transaction
from egglob.results.store.uploads import Upload, UploadOutcome, Uploads
from egglob.results.store.writer import Writer
from egglob.results.wording import VERDICTS

log = logging.getLogger(__name__)

_LOOK_S = 0.1
_MOST_AT_ONCE = 1000  # threads are made only as they are needed


class _UnderWay(NamedTuple):
    upload: Upload  # as it was before this turn
    stop: threading.Event


class QueueRunner:
    """Plays the queue. Recreate it after the contest file changes."""

    def __init__(
        self,
        folder: Path,
        database: sqlite3.Connection,
        options: RunOptions,
        private: Sequence[str],
    ) -> None:
        self._run = StoredRun(folder)
        self._folder, self._database, self._options = folder, database, options
        self._plan, self._voids = self._run.as_practice(), self._run.voids
        self._private = (*private, str(folder.resolve()))
        self._under_way: dict[Future[TurnRecord], _UnderWay] = {}

    def play(self, meanwhile: Callable[[], None] = lambda: None) -> None:
        """Play until the queue is empty. `meanwhile` is called after each result, and between.

        If a turn fails, no more begin, and its error is raised once the others have ended.
        """
        database, failure = self._database, None
        turns.put_back(database, turns.playing(database), on_purpose=False)  # a killed judge's
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(self._put_back)
            rules = self._plan.rules
            place = cleanup.enter_context(place_for(None, rules, self._options, self._private))
            pool = cleanup.enter_context(ThreadPoolExecutor(_MOST_AT_ONCE))
            cleanup.callback(self._stop_all_but, set())
            while not self._options.should_stop():
                if not failure:
                    self._begin_turns(place, pool)
                if not self._under_way:
                    break
                for future in wait(self._under_way, _LOOK_S, FIRST_COMPLETED).done:
                    failure = self._end_turn(future) or failure
                self._stop_all_but(turns.playing(database))  # the others have been replaced
                meanwhile()
            else:
                raise StoppedError
        if failure:
            raise failure

    def _begin_turns(self, place: Place, pool: ThreadPoolExecutor) -> None:
        while len(self._under_way) < place.slots() and (upload := self._next()):
            content, stop = turns.content_of(self._database, upload), threading.Event()
            if turns.begin(self._database, upload):
                future = pool.submit(self._take_turn, upload, content, place, stop)
                self._under_way[future] = _UnderWay(upload, stop)

    def _next(self) -> Upload | None:
        """The first that may begin now. Any that has used up its tries is given up on the way."""
        busy = [turn.upload for turn in self._under_way.values()]
        for upload in Uploads(self._database).waiting():
            # Two that have failed never play together, so one that kills the judge is found out.
            if any(upload.key == other.key or (upload.tries and other.tries) for other in busy):
                continue
            if upload.tries >= turns.TRIES:
                self._finish(upload, UploadOutcome.JUDGE_ERROR, f"{turns.TRIES} tries have failed")
                return self._next()
            return upload
        return None

    def _take_turn(
        self, upload: Upload, content: bytes | None, place: Place, stop: threading.Event
    ) -> TurnRecord:
        if content is None:
            entry = self._run.entry_in(upload)
        else:
            entry = read_upload(upload, content, self._plan, stop)
        if self._has_played(entry):
            return TurnRecord(entry)
        return play_upload(entry, self._plan, self._voids, place, stop)

    def _has_played(self, entry: Entry) -> bool:
        """As in any run, code that is sent again keeps its results."""
        with contextlib.closing(connect(self._folder)) as database:  # this thread's own
            version = version_of(database, entry)
            if not version or turns.has_only_failed(database, version):
                return False
            plays = Plays(database, self._plan.rules, self._plan.sequences, version=version)
            return not any(plays.why_to_play(entry, s) for s in self._plan.provisional)

    def _end_turn(self, future: Future[TurnRecord]) -> Exception | None:
        """Store all of a turn at once, so that the leaderboard is whole at every moment."""
        upload, failure = self._under_way[future].upload, None
        try:
            record = future.result()
            with transaction(self._database) as database:
                if upload.number not in turns.playing(database):
                    raise StoppedError
                self._store(upload, record)
        except Exception as error:
            failure = None if isinstance(error, StoppedError) else error
            turns.put_back(self._database, [upload.number], on_purpose=not failure)
        del self._under_way[future]
        return failure

    def _store(self, upload: Upload, record: TurnRecord) -> None:
        database, entry = self._database, record.entry
        outcome, cause = self._outcome_of(record)
        # The entry takes the upload's place, unless it failed and lacks some of what was sent.
        is_all_there = not (entry.source.refusal or entry.left_out)
        if outcome is UploadOutcome.OK or is_all_there:
            turns.forget_content(database, upload)
        version = store_version(database, entry)
        recorder = Recorder(Writer(database, self._plan.rules))
        for heat, attempts in record.heats.items():
            recorder.start(heat)
            for attempt in attempts:
                recorder.add(heat, entry, attempt)
            recorder.end(heat)
        turns.enter(database, entry, version, outcome)
        self._finish(upload, outcome, cause)

    def _outcome_of(self, record: TurnRecord) -> tuple[UploadOutcome, str]:
        """With its cause, if the build's log does not give that."""
        for attempt in (attempt for attempts in record.heats.values() for attempt in attempts):
            if attempt.finding.verdict is Verdict.BUILD_ERROR:
                return UploadOutcome.BUILD_ERROR, ""
            if attempt.finding.verdict is Verdict.JUDGE_ERROR and attempt.puzzle not in self._voids:
                return UploadOutcome.JUDGE_ERROR, gist(attempt.finding.detail)
        return UploadOutcome.STOPPED if record.stop_reason else UploadOutcome.OK, record.stop_reason

    def _finish(self, upload: Upload, outcome: UploadOutcome, cause: str) -> None:
        is_ours = outcome is UploadOutcome.JUDGE_ERROR  # and its cause may quote a secret puzzle
        turns.finish(self._database, upload, outcome, "" if is_ours else cause)
        what = "has played" if outcome is UploadOutcome.OK else VERDICTS.get(outcome, "was stopped")
        said = f"{upload.sender}: {upload.file} {what} ({upload.id})" + (cause and f": {cause}")
        log.log(logging.WARNING if is_ours else logging.INFO, "%s", said)

    def _stop_all_but(self, numbers: set[int]) -> None:
        for upload, stop in self._under_way.values():
            if upload.number not in numbers:
                stop.set()

    def _put_back(self) -> None:
        ended, self._under_way = self._under_way.values(), {}
        turns.put_back(self._database, [turn.upload.number for turn in ended], on_purpose=True)
