"""Play heats on a Dask cluster, whose workers share no files with us.

Each source and attachment goes to the scheduler once, as a task of its own, so that it outlives any
worker. Attempts come back one by one through a queue. If a worker dies, Dask starts its heat again
elsewhere; each try has a token, and only the latest try's attempts are kept.
"""

import contextlib
import itertools
import logging
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator
from dataclasses import replace
from typing import Any

import distributed
from distributed.utils import silence_logging_cmgr

from egglob.errors import InputError, JudgeError
from egglob.execution.context import StoppedError
from egglob.execution.resources import Capacity
from egglob.figures import count_of
from egglob.judging import cluster_tasks as tasks
from egglob.judging.cluster_tasks import pack, unpack
from egglob.judging.heat import Heat, IndexedAttempt
from egglob.judging.play import version
from egglob.model import PuzzleSequence, SandboxMode

log = logging.getLogger(__name__)

_POLL_S = 0.05
_COUNT_S = 1  # between counts of the workers
_CONNECT_S = 15


@contextlib.contextmanager
def connect(address: str, mode: SandboxMode, private: tuple[str, ...]) -> Iterator["Cluster"]:
    try:
        client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"can't use the scheduler at {address}: {error}") from None
    # We name the cause of a failure ourselves; Dask would add its tracebacks.
    with silence_logging_cmgr(logging.CRITICAL), client:
        with _cluster_errors():
            cluster = Cluster(client, mode, private)
        yield cluster


@contextlib.contextmanager
def _cluster_errors() -> Iterator[None]:
    """Turn Dask's failures into a JudgeError that says how to go on."""
    try:
        yield
    except (distributed.KilledWorker, distributed.CancelledError, OSError) as error:
        advice = "What was stored is safe: run the same command again"
        raise JudgeError(f"the cluster failed: {error}. {advice}") from None


class Cluster:
    def __init__(self, client: Any, mode: SandboxMode, private: tuple[str, ...]) -> None:
        self._client, self._queue = client, distributed.Queue(client=client)
        self._lock = threading.RLock()
        # By the id of what was sent, which is held so that nothing else gets that id.
        self._sent: dict[int, tuple[object, Any]] = {}
        self._settings = client.submit(unpack, pack((version(), mode, private, self._queue.name)))
        self._numbers = itertools.count()
        self._inboxes: dict[int, deque[tuple[str, bytes]]] = {}  # by heat
        self._sent_to: dict[int, str] = {}  # by heat, a worker
        self._threads: dict[str, int] | None = None  # by worker
        self._fetch_due = self._count_due = 0.0
        self._capacity, self.gaps_told = Capacity(0, 0), {""}
        self.slots()

    def slots(self) -> int:
        """How many heats it can play at once.

        With no workers that is 1, so that a heat can wait.
        """
        if time.monotonic() >= self._count_due:
            with _cluster_errors():
                self._count_workers()
        return max(1, sum((self._threads or {}).values()))

    def capacity(self) -> Capacity:
        """What a heat may use on the most crowded worker, since it may go to any."""
        while not self._threads:
            time.sleep(_COUNT_S)
            self.slots()
        return self._capacity

    def play(
        self, heat: Heat, stop: threading.Event
    ) -> Generator[IndexedAttempt | None, None, None]:
        """Play a heat on a worker.

        It polls, since Dask may be playing it again into a full queue.
        """
        number, counted_try = next(self._numbers), None
        inbox = self._inboxes[number] = deque()
        with _cluster_errors(), contextlib.ExitStack() as cleanup:
            cleanup.callback(self._forget, number)  # the caller may stop listening at any turn
            future = self._submit(number, heat)  # a future that nobody holds is cancelled
            while not stop.is_set():
                # A heat that has ended has queued all that it had, so look before fetching.
                ended = future.done()
                self._fetch(at_once=ended)
                while inbox:
                    token, message = inbox.popleft()
                    if message == tasks.BEGUN:
                        if counted_try:
                            yield None
                        counted_try = token
                    elif token == counted_try and message == tasks.ENDED:
                        return
                    elif token == counted_try:
                        # From a Dask worker, trusted as Dask trusts it; never from an entry.
                        yield unpack(message)
                if ended:
                    if future.status in ("error", "cancelled"):
                        future.result()  # raises the cause
                    future = self._submit(number, heat)  # a lost try was the last to begin
                stop.wait(_POLL_S)
        raise StoppedError

    def _forget(self, number: int) -> None:
        with self._lock:
            del self._inboxes[number]
            self._sent_to.pop(number, None)

    def _fetch(self, at_once: bool) -> None:
        """Sort what has come into inboxes. It does not wait: the scheduler logs each timeout."""
        with self._lock:
            if at_once or time.monotonic() >= self._fetch_due:
                for number, token, message in self._queue.get(batch=True):
                    self._inboxes.get(number, deque()).append((token, message))
                self._fetch_due = time.monotonic() + _POLL_S / 2

    def _count_workers(self) -> None:
        before, self._threads = self._threads, self._client.nthreads()
        self._count_due = time.monotonic() + _COUNT_S
        if not self._threads and before != self._threads:
            cause = "has lost its last worker" if before else "has no workers yet"
            log.warning("the scheduler %s; waiting for one. Ctrl-C loses nothing stored", cause)
        elif set(self._threads or ()) - set(before or ()):
            self._survey()

    def _survey(self) -> None:
        """Find the workers' capacity, and warn of any whose cores make timing unfair."""
        # A worker that can't answer will fail its first heat, and the cause is given then.
        answers = list(
            map(unpack, self._client.run(tasks.worker_report, on_error="ignore").values())
        )
        capacities = []
        for host in {answer.host for answer in answers}:
            workers = [answer for answer in answers if answer.host == host]
            threads = sum(worker.threads for worker in workers)
            cores = {core for worker in workers for core in worker.cores}
            if threads > len(cores):
                crowded = f"{host} has more Dask threads ({threads}) than cores ({len(cores)})"
                log.warning("%s, so entries will share cores: lower --nthreads there", crowded)
            elif 0 < (fast := max(worker.fast_cores for worker in workers)) < threads:
                cure = f"give it {count_of(fast, 'threads')}"
                log.warning("%s must mix fast and slow cores: %s", host, cure)
            capacities += [
                (w.capacity.memory // threads, w.capacity.descriptors // w.threads) for w in workers
            ]
        self._capacity = (
            Capacity(*map(min, zip(*capacities, strict=True))) if capacities else Capacity(0, 0)
        )

    def _submit(self, number: int, heat: Heat) -> Any:
        game, *entries = map(self._send, [heat.game, *heat.entries])
        sequence = self._send(
            heat.sequence, tasks.unpack_sequence, lambda: self._parts_of(heat.sequence)
        )
        work = (number, game, entries, sequence, heat.rules, heat.seed, self._settings)
        with self._lock:
            # Dask would sooner queue a heat where its data is than use an idle core.
            self._sent_to.pop(number, None)
            busy, threads = Counter(self._sent_to.values()), self._threads or {}
            freest = sorted(threads, key=lambda worker: busy[worker] / threads[worker])[:1]
            if freest:
                self._sent_to[number] = freest[0]
        placing = {"workers": freest, "allow_other_workers": True} if freest else {}
        return self._client.submit(tasks.play_heat, *work, pure=False, **placing)

    def _parts_of(self, sequence: PuzzleSequence) -> list[Any]:
        shared = dict.fromkeys(puzzle.attachment for puzzle in sequence.puzzles)
        places = {attachment: place for place, attachment in enumerate(shared)}
        rows = [(replace(p, attachment=None), places[p.attachment]) for p in sequence.puzzles]
        return [pack((sequence.name, rows)), *map(self._send, shared)]

    def _send(
        self,
        thing: object,
        rebuild: Callable[..., object] = unpack,
        parts: Callable[[], list[Any]] | None = None,
    ) -> Any:
        """Send something to the scheduler, once. Returns its future."""
        with self._lock:
            if id(thing) not in self._sent:
                arguments = parts() if parts else [pack(thing)]
                self._sent[id(thing)] = thing, self._client.submit(rebuild, *arguments, pure=False)
            return self._sent[id(thing)][1]
