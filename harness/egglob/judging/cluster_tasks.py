"""What runs on a Dask cluster's workers."""

import contextlib
import itertools
import pickle
import platform
import threading
import uuid
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import distributed

from egglob.errors import JudgeError
from egglob.execution.cores import cores_in_order, fast_among_slow
from egglob.execution.resources import Capacity, capacity_here
from egglob.execution.sandbox.scratch import sweep
from egglob.games.registry import is_available
from egglob.judging.confinement import sandbox_for
from egglob.judging.heat import Heat, play
from egglob.judging.play import version
from egglob.model import Attachment, Entry, GameRef, PuzzleSequence, Rules, SandboxMode

BEGUN, ENDED = b"begun", b"ended"  # sent before and after a try's turns

_QUEUE_LENGTH = 1024
_SENDS_PER_LOOK = 32  # at its length
_LOOK_S = 0.2


def pack(thing: object) -> bytes:
    return zlib.compress(pickle.dumps(thing), level=1)


def unpack(packed: bytes) -> Any:
    return pickle.loads(zlib.decompress(packed))


@dataclass(frozen=True, slots=True)
class WorkerReport:
    host: str
    threads: int
    cores: list[int]
    fast_cores: int  # if it has slow ones too
    capacity: Capacity


def worker_report(dask_worker: Any) -> bytes:
    """What this worker has to play with, packed."""
    cores, threads = cores_in_order(), dask_worker.state.nthreads
    return pack(
        WorkerReport(platform.node(), threads, cores, fast_among_slow(cores), capacity_here())
    )


def unpack_sequence(packed: bytes, *shared: Attachment | None) -> PuzzleSequence:
    name, rows = unpack(packed)
    puzzles = (replace(puzzle, attachment=shared[place]) for puzzle, place in rows)
    return PuzzleSequence(name, tuple(puzzles))


def play_heat(
    number: int,
    game: GameRef,
    entries: list[Entry],
    puzzles: PuzzleSequence,
    rules: Rules,
    seed: int,
    settings: tuple[str, SandboxMode, tuple[str, ...], str],
) -> None:
    """Play a heat, and send each attempt to the client's queue."""
    clients_version, mode, private, queue_name = settings
    if clients_version != version():
        raise JudgeError(f"a worker has egglob {version()}, and the client {clients_version}")
    if not is_available(game):
        lack = f"the worker on {platform.node()} lacks the game {game.name}"
        raise JudgeError(f"{lack}; install it there")
    sandbox = sandbox_for(entries, mode, [*private, distributed.get_worker().local_directory])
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
        heat = Heat(game, tuple(entries), puzzles, rules, seed)
        with contextlib.closing(play(heat, sandbox, stop)) as turns:
            for turn in turns:
                send(pack(turn))
        send(ENDED)


@contextlib.contextmanager
def _stop_when_cancelled() -> Iterator[threading.Event]:
    """Give an event that is set when the task is cancelled, since Dask can't interrupt it."""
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
