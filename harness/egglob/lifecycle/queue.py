"""Play the queue of uploads, a turn for each, by the rules and puzzles that the run has stored."""

import contextlib
import logging
import sqlite3
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from egglob.execution.context import StoppedError
from egglob.figures import puzzle_called
from egglob.judging.contest import Recorder
from egglob.judging.executors import RunOptions, executor_for
from egglob.judging.scheduler import Executor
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

_POLL_S = 0.1
_TOO_LATE = "the contest closed before it had played"
_MAX_THREADS = 1000  # threads are made only as they are needed


class _ActiveTurn(NamedTuple):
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
        self._private_paths = (*private, str(folder.resolve()))
        self._active: dict[Future[TurnRecord], _ActiveTurn] = {}

    def play(self, on_progress: Callable[[], None] = lambda: None) -> None:
        """Play until the queue is empty. `on_progress` is called after each result or poll.

        If a turn fails, no more begin, and its error is raised once the others have ended.
        """
        database, failure = self._database, None
        abandoned = turns.playing_numbers(database)  # by a judge that was killed
        turns.put_back(database, abandoned, on_purpose=False)
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(self._requeue_active)
            rules = self._plan.rules
            executor = cleanup.enter_context(
                executor_for(None, rules, self._options, self._private_paths)
            )
            pool = cleanup.enter_context(ThreadPoolExecutor(_MAX_THREADS))
            cleanup.callback(self._stop_all_but, set())
            while not self._options.should_stop():
                if not failure:
                    self._begin_turns(executor, pool)
                    self._make_way()
                if not self._active:
                    break
                for future in wait(self._active, _POLL_S, FIRST_COMPLETED).done:
                    failure = self._end_turn(future) or failure
                self._stop_all_but(turns.playing_numbers(database))  # the rest were replaced
                on_progress()
            else:
                raise StoppedError
        if failure:
            raise failure

    def _begin_turns(self, executor: Executor, pool: ThreadPoolExecutor) -> None:
        while len(self._active) < executor.slots() and (upload := self._next_upload()):
            content, stop = turns.content_of(self._database, upload), threading.Event()
            if turns.begin(self._database, upload):
                future = pool.submit(self._read_and_play, upload, content, executor, stop)
                self._active[future] = _ActiveTurn(upload, stop)

    def _make_way(self) -> None:
        """Put one practice turn back in the queue, if a real upload or the close waits for it."""
        practice = [turn for turn in self._active.values() if turn.upload.practice]
        if practice and (self._has_closed or ((due := self._next_upload()) and not due.practice)):
            practice[-1].stop.set()

    @property
    def _has_closed(self) -> bool:
        return self._run.schedule.stage_now(self._run.stage).has_closed

    def _next_upload(self) -> Upload | None:
        """The first upload that may begin. Any before it that is out of tries is marked failed."""
        busy = [turn.upload for turn in self._active.values()]
        for upload in Uploads(self._database).waiting():
            # Two retries never play together, so an upload that kills the judge can be identified.
            kind = upload.key, upload.practice
            if any(kind == (o.key, o.practice) or (upload.tries and o.tries) for o in busy):
                continue
            if upload.practice and self._has_closed:
                self._finish(upload, UploadOutcome.STOPPED, _TOO_LATE)  # or the final would wait
                continue
            if upload.tries >= turns.MAX_TRIES:
                self._finish(
                    upload, UploadOutcome.JUDGE_ERROR, f"{turns.MAX_TRIES} tries have failed"
                )
                return self._next_upload()
            return upload
        return None

    def _read_and_play(
        self, upload: Upload, content: bytes | None, executor: Executor, stop: threading.Event
    ) -> TurnRecord:
        if content is None:
            entry = self._run.entry_in(upload)
        else:
            entry = read_upload(upload, content, self._plan, stop)
        entry = replace(entry, is_practice=bool(upload.practice))
        if self._has_played(entry):
            return TurnRecord(entry)
        # Public ones first, so that no trace that a secret puzzle leaves can reach a public log.
        due = sorted(self._plan.provisional, key=lambda sequence: sequence.secret)
        sequences = tuple(part for part in due if not (upload.practice and part.secret))
        plan = replace(self._plan, sequences=sequences)
        return play_upload(entry, plan, self._voids, executor, stop)

    def _has_played(self, entry: Entry) -> bool:
        """Whether this code already has all its results, which it then keeps."""
        with contextlib.closing(connect(self._folder)) as database:  # this thread's own
            version = version_of(database, entry)
            if not version or turns.has_only_failed(database, version):
                return False
            plays = Plays(database, self._plan.rules, self._plan.sequences, version=version)
            return not any(plays.why_to_play(entry, s) for s in self._plan.provisional)

    def _end_turn(self, future: Future[TurnRecord]) -> Exception | None:
        """Store a turn in one transaction, or queue it again. Returns its error, if any."""
        upload, failure = self._active[future].upload, None
        try:
            record = future.result()
            with transaction(self._database) as database:
                if upload.number not in turns.playing_numbers(database):
                    raise StoppedError
                self._store(upload, record)
        except Exception as error:
            failure = None if isinstance(error, StoppedError) else error
            turns.put_back(self._database, [upload.number], on_purpose=not failure)
        del self._active[future]
        return failure

    def _store(self, upload: Upload, record: TurnRecord) -> None:
        database, entry = self._database, record.entry
        outcome, cause = self._outcome_of(record)
        # The upload's bytes are kept only if it failed and its entry lacks some of them.
        is_complete = not (entry.source.refusal or entry.left_out)
        if outcome is UploadOutcome.OK or is_complete:
            turns.delete_content(database, upload)
        version = store_version(database, entry)
        recorder = Recorder(Writer(database, self._plan.rules))
        for heat, attempts in groupby(record.attempts, lambda played: played.heat):
            recorder.start(heat)
            for played in attempts:
                recorder.add(heat, entry, played.attempt)
            recorder.end(heat)
        turns.link_entry(database, entry, version, outcome)
        self._finish(upload, outcome, cause)

    def _outcome_of(self, record: TurnRecord) -> tuple[UploadOutcome, str]:
        """A turn's outcome, and its cause unless the build log gives that."""
        for played in record.attempts:
            attempt = played.attempt
            if attempt.finding.verdict is Verdict.BUILD_ERROR:
                return UploadOutcome.BUILD_ERROR, ""
            if attempt.finding.verdict is Verdict.JUDGE_ERROR and attempt.puzzle not in self._voids:
                puzzle = puzzle_called(played.puzzle.number, played.puzzle.name)
                why = [puzzle, attempt.finding.reason, gist(attempt.finding.quote)]
                return UploadOutcome.JUDGE_ERROR, ": ".join(filter(None, why))
        return UploadOutcome.STOPPED if record.stop_reason else UploadOutcome.OK, record.stop_reason

    def _finish(self, upload: Upload, outcome: UploadOutcome, cause: str) -> None:
        is_judge_error = outcome is UploadOutcome.JUDGE_ERROR  # whose cause may quote a secret
        turns.finish(self._database, upload, outcome, "" if is_judge_error else cause)
        what = "has played" if outcome is UploadOutcome.OK else VERDICTS.get(outcome, "was stopped")
        kind = "practice " if upload.practice else ""
        message = f"{upload.sender}: {upload.file} {what} ({kind}{upload.id})" + (
            cause and f": {cause}"
        )
        log.log(logging.WARNING if is_judge_error else logging.INFO, "%s", message)

    def _stop_all_but(self, numbers: set[int]) -> None:
        for upload, stop in self._active.values():
            if upload.number not in numbers:
                stop.set()

    def _requeue_active(self) -> None:
        """Put this runner's unfinished turns back in the queue. They do not count as failed."""
        ended, self._active = self._active.values(), {}
        turns.put_back(self._database, [turn.upload.number for turn in ended], on_purpose=True)
