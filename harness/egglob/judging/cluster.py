"""Play jobs on a Dask cluster, whose workers share no files with us.

Each source and word list goes to the scheduler once, as a task of its own, so that it outlives any
worker. Attempts come back one by one through a bounded queue. If a worker dies, Dask starts its job
again elsewhere; each try has a token, and only the latest try's attempts are kept.
"""

import contextlib
import itertools
import logging
import pickle
import platform
import threading
import time
import uuid
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from queue import SimpleQueue
from typing import Any

import distributed
from distributed.utils import silence_logging_cmgr

import egglob
from egglob.errors import InputError, JudgeError
from egglob.execution.cores import usable_cores
from egglob.execution.sandbox.policy import Sandbox, SandboxMode
from egglob.execution.sandbox.scratch import sweep
from egglob.judging.player import Job, play
from egglob.judging.recorder import Recorder
from egglob.model import Dictionary, Entry, Puzzle, PuzzleSequence, Rules

log = logging.getLogger(__name__)

_QUEUE_LENGTH = 256
_SENDS_PER_LOOK = 32  # at its length
_POLL_S = 0.2
_COUNT_S = 1  # between counts of the workers
_CONNECT_S = 15
_BEGUN, _ENDED = b"begun", b"ended"  # sent before and after a try's attempts


@contextlib.contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"can't use the scheduler at {address}: {error}") from None
    # We name the cause of a failure ourselves; Dask would add its tracebacks.
    with silence_logging_cmgr(logging.CRITICAL), client:
        yield client


def _warn_of_shared_cores(client: Any) -> None:
    threads: Counter[str] = Counter()
    cores: defaultdict[str, set[int]] = defaultdict(set)
    # A worker that can't answer will fail its first job, and the cause is given then.
    for host, its_threads, its_cores in client.run(_capacity, on_error="ignore").values():
        threads[host] += its_threads
        cores[host].update(its_cores)
    for host, count in threads.items():
        if count > len(cores[host]):
            crowded = f"{host} has more Dask threads ({count}) than cores ({len(cores[host])})"
            log.warning("%s, so entries will share cores: lower --nthreads there", crowded)


def play_there(
    client: Any, recorder: Recorder, mode: SandboxMode, private: tuple[str, ...]
) -> None:
    try:
        _Cluster(client, recorder, mode, private).play_all()
    except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
        advice = "What was stored is safe: run the same command again"
        raise JudgeError(f"the cluster failed: {error}. {advice}") from None


class _Cluster:
    def __init__(
        self, client: Any, recorder: Recorder, mode: SandboxMode, private: tuple[str, ...]
    ) -> None:
        self._client, self._recorder = client, recorder
        self._queue = distributed.Queue(client=client)
        self._sent: dict[int, Any] = {}  # by the id of an entry, a sequence or a word list
        paths = self._send(private, _unpack, lambda: [_pack(private)])
        self._orders = (egglob.__version__, mode, paths, self._queue.name)
        self._running: dict[int, Any] = {}  # by job, its future
        self._ended: SimpleQueue[int] = SimpleQueue()  # jobs whose future is done
        self._tokens: dict[int, str] = {}  # by job, the try that counts
        self._unbegun: defaultdict[str, set[int]] = defaultdict(set)  # by entry, its jobs
        self._workers: set[str] | None = None
        self._count_due = 0.0

    def play_all(self) -> None:
        """Never waits on a future: Dask may be playing its job again, into a full queue."""
        self._count_workers()
        for number, job in enumerate(self._recorder.jobs):
            self._unbegun[job.entry.name].add(number)
            self._submit(number)
        while self._running:
            # A job that has ended has queued all that it had, so look before emptying the queue.
            ended = [self._ended.get() for _ in range(self._ended.qsize())]
            messages = self._queue.get(batch=True)  # the scheduler logs each wait that times out
            for message in messages:
                self._record(*message)
            for number in filter(self._running.__contains__, ended):
                future = self._running[number]
                if future.status in ("error", "cancelled"):
                    future.result()  # raises the cause
                self._submit(number)  # a lost try had the last word
            if not messages:
                self._count_workers()
                time.sleep(_POLL_S / 4)

    def _count_workers(self) -> None:
        if time.monotonic() < self._count_due:
            return
        before, self._workers = self._workers, set(self._client.nthreads())
        self._count_due = time.monotonic() + _COUNT_S
        if not self._workers and before != self._workers:
            cause = "has lost its last worker" if before else "has no workers yet"
            log.warning("the scheduler %s; waiting for one. Ctrl-C loses nothing stored", cause)
        elif self._workers - (before or set()):
            _warn_of_shared_cores(self._client)

    def _record(self, number: int, token: str, packed: bytes) -> None:
        if number not in self._running:
            return
        job = self._recorder.jobs[number]
        unbegun = self._unbegun[job.entry.name]
        if packed == _BEGUN:
            self._tokens[number] = token
            unbegun.discard(number)
            self._recorder.start(job)
        elif self._tokens.get(number) != token:
            return
        elif packed == _ENDED:
            del self._running[number]  # a future that nobody holds is cancelled
            while unbegun and self._recorder.settle_if_unbuilt(
                self._recorder.jobs[next(iter(unbegun))]
            ):
                del self._running[unbegun.pop()]
        else:
            # From a Dask worker, which is trusted as Dask trusts it; never from an entry.
            self._recorder.add(job, _unpack(packed))

    def _submit(self, number: int) -> None:
        job = self._recorder.jobs[number]
        entry = self._send(job.entry, _unpack, lambda: [_pack(job.entry)])
        sequence = self._send(job.sequence, _sequence, lambda: self._parts_of(job.sequence))
        work = (number, job.game, entry, sequence, job.rules, *self._orders)
        self._running[number] = self._client.submit(_play, *work, pure=False)
        self._running[number].add_done_callback(lambda _: self._ended.put(number))

    def _parts_of(self, sequence: PuzzleSequence) -> list[Any]:
        lists = list(dict.fromkeys(puzzle.word_list for puzzle in sequence.puzzles))
        places = {words: place for place, words in enumerate(lists)}
        rows = [(p.number, p.grid, places[p.word_list], p.sample) for p in sequence.puzzles]
        sent = [self._send(w, _word_list, lambda w=w: [_pack((w.name, w.text))]) for w in lists]
        return [_pack((sequence.name, rows)), *sent]

    def _send(self, thing: object, rebuild: Any, parts: Any) -> Any:
        if id(thing) not in self._sent:
            self._sent[id(thing)] = self._client.submit(rebuild, *parts(), pure=False)
        return self._sent[id(thing)]


def _pack(thing: object) -> bytes:
    return zlib.compress(pickle.dumps(thing), level=1)


def _unpack(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))


# The rest runs on Dask's workers.


def _capacity(dask_worker: Any) -> tuple[str, int, list[int]]:
    return platform.node(), dask_worker.state.nthreads, list(usable_cores())


def _word_list(packed: bytes) -> Dictionary:
    return Dictionary.from_text(*_unpack(packed))


def _sequence(packed: bytes, *word_lists: Dictionary) -> PuzzleSequence:
    name, rows = _unpack(packed)
    puzzles = (Puzzle(number, grid, word_lists[at], sample) for number, grid, at, sample in rows)
    return PuzzleSequence(name, tuple(puzzles))


def _play(
    number: int,
    game: str,
    entry: Entry,
    sequence: PuzzleSequence,
    rules: Rules,
    version: str,
    mode: SandboxMode,
    private: tuple[str, ...],
    queue_name: str,
) -> None:
    if version != egglob.__version__:
        raise JudgeError(f"a worker has egglob {egglob.__version__}, and the client {version}")
    sandbox = Sandbox.choose(mode, [*private, distributed.get_worker().local_directory])
    sweep()
    queue = distributed.Queue(queue_name, client=distributed.get_client())
    token, sent = uuid.uuid4().hex, itertools.count()

    def send(packed: bytes) -> None:
        # We bound the queue ourselves, since the scheduler logs each wait that times out.
        if next(sent) % _SENDS_PER_LOOK == 0:
            while queue.qsize() > _QUEUE_LENGTH and not stop.wait(_POLL_S):
                pass
        queue.put((number, token, packed))

    with _stop_when_cancelled() as stop:
        send(_BEGUN)
        with contextlib.closing(play(Job(game, entry, sequence, rules), sandbox, stop)) as attempts:
            for attempt in attempts:
                send(_pack(attempt))
        send(_ENDED)


@contextlib.contextmanager
def _stop_when_cancelled() -> Iterator[threading.Event]:
    """Dask can't interrupt a task, so the task looks whether anyone still wants it."""
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    stop, over = threading.Event(), threading.Event()

    def watch() -> None:
        while not over.wait(_POLL_S):
            if task.state == "cancelled":
                stop.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield stop
    finally:
        over.set()
