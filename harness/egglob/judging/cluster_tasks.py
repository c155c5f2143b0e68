"""What runs on a Dask cluster's workers."""

import contextlib
import itertools
import pickle
import platform
import threading
import uuid
import zlib
from collections.abc import Iterator
from typing import Any

import distributed

from egglob.errors import JudgeError
from egglob.execution.cores import usable_cores
from egglob.execution.sandbox.policy import Sandbox, SandboxMode
from egglob.execution.sandbox.scratch import sweep
from egglob.judging.player import Job, play, version
from egglob.model import Attachment, Entry, Puzzle, PuzzleSequence, Rules

BEGUN, ENDED = b"begun", b"ended"  # sent before and after a try's attempts

_QUEUE_LENGTH = 1024
_SENDS_PER_LOOK = 32  # at its length
_LOOK_S = 0.2


def pack(thing: object) -> bytes:
    return zlib.compress(pickle.dumps(thing), level=1)


def unpack(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))


def capacity(dask_worker: Any) -> tuple[str, int, list[int]]:
    return platform.node(), dask_worker.state.nthreads, list(usable_cores())


def sequence(packed: bytes, *shared: Attachment | None) -> PuzzleSequence:
    name, rows = unpack(packed)
    puzzles = (Puzzle(n, grid, size, shared[at], sample) for n, grid, size, at, sample in rows)
    return PuzzleSequence(name, tuple(puzzles))


def play_job(
    number: int,
    game: str,
    entry: Entry,
    puzzles: PuzzleSequence,
    rules: Rules,
    orders: tuple[str, SandboxMode, tuple[str, ...], str],
) -> None:
    clients_version, mode, private, queue_name = orders
    if clients_version != version():
        raise JudgeError(f"a worker has egglob {version()}, and the client {clients_version}")
    sandbox = Sandbox.choose(mode, [*private, distributed.get_worker().local_directory])
    sweep()
    queue = distributed.Queue(queue_name, client=distributed.get_client())
    token, sent = uuid.uuid4().hex, itertools.count()

    def send(message: bytes) -> None:
        # We bound the queue ourselves, since the scheduler logs each wait that times out.
        if next(sent) % _SENDS_PER_LOOK == 0:
            while queue.qsize() > _QUEUE_LENGTH and not stop.wait(_LOOK_S):
                pass
        queue.put((number, token, message))

    with _stop_when_cancelled() as stop:
        send(BEGUN)
        with contextlib.closing(play(Job(game, entry, puzzles, rules), sandbox, stop)) as attempts:
            for attempt in attempts:
                send(pack(attempt))
        send(ENDED)


@contextlib.contextmanager
def _stop_when_cancelled() -> Iterator[threading.Event]:
    """Dask can't interrupt a task, so the task looks whether anyone still wants it."""
    worker = distributed.get_worker()
    task = worker.state.tasks[worker.get_current_task()]
    stop, over = threading.Event(), threading.Event()

    def watch() -> None:
        while not over.wait(_LOOK_S):
            if task.state == "cancelled":
                stop.set()

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield stop
    finally:
        over.set()
