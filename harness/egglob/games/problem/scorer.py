"""Call a problem's functions in confined workers, which are kept for the next call.

The code meets strangers' output, and may itself have come in a stranger's run or baseline. So it
never runs in the judge's process, and its replies are not trusted.
"""

import atexit
import contextlib
import functools
import json
import marshal
import os
import re
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any, NamedTuple

from egglob.errors import InputError
from egglob.execution.build.builder import build
from egglob.execution.build.eviction import in_use
from egglob.execution.context import Context
from egglob.execution.cores import usable_cores
from egglob.execution.sandbox.policy import Sandbox
from egglob.execution.signature import Signature
from egglob.execution.worker.handle import Outcome, Worker, WorkerSpec
from egglob.execution.worker.protocol import Memory, Region, Step
from egglob.games.problem.errors import ScorerError
from egglob.games.problem.files import MAIN
from egglob.model import MEGABYTE, Cause, GameRef, Rules, Source

_MORE_S_PER_MEGABYTE = 2  # of the instance and the answer
_RULES = Rules(load_limit_s=20, memory_mb=4096)
_SIGNATURE = Signature("score", (), "", "egglob.games.problem.adapter:ProblemCall")
# Room for the largest instance and answer, even if each of their bytes takes three in UTF-8.
_MESSAGE = Region("message", 100 * MEGABYTE, untouched=100 * MEGABYTE)
_MOST_IDLE = len(usable_cores()) + 1
_LACKS_A_FILE = re.compile("(FileNotFound|ModuleNotFound|Permission)Error")
_OWN_FILES = f"it has only {MAIN}, the modules beside it that it imports, and installed packages"


class Reply(NamedTuple):
    result: Any = None
    refusal: str | None = None  # the text of a ValueError


def call(
    problem: GameRef, name: str, instance: bytes | None, *arguments: object, limit_s: float
) -> Reply:
    """Call a function of problem.py, on an instance in UTF-8 if it takes one."""
    with _pool_of(os.getpid()).lending(problem) as scorer:
        return scorer.call(name, instance, arguments, limit_s)


class _Scorer:
    """A worker that has loaded one problem's code."""

    def __init__(self, problem: GameRef) -> None:
        self.problem, context = problem, Context(_sandbox())
        self._instance: bytes | None = None  # which the worker has already
        with contextlib.ExitStack() as cleanup:
            source = Source("python", problem.code, MAIN)
            built = build(source, _SIGNATURE, context, _RULES.load_limit_s)
            cleanup.enter_context(in_use(built.cache.path))
            spec = WorkerSpec(built, {}, Memory([_MESSAGE]), _RULES, 1, context, b"")
            self._worker = Worker(spec, cleanup)
            _require_success(self._worker.load(), "it does not load")
            self.close = cleanup.pop_all().close

    def call(
        self, name: str, instance: bytes | None, arguments: tuple[Any, ...], limit_s: float
    ) -> Reply:
        is_known, self._instance = instance is self._instance, instance or self._instance
        request = marshal.dumps((name, None if is_known else instance, arguments))
        message = self._worker.memory[_MESSAGE.name]
        message[: len(request)] = request
        size = len(request) + (len(instance or b"") if is_known else 0)
        self._worker.join_caller()
        limit_s += _MORE_S_PER_MEGABYTE * (size // MEGABYTE)
        called = self._worker.run(Step.CALL, [len(request)], 0, limit_s)
        _require_success(called, f"`{name}` failed")
        try:
            return Reply(**json.loads(bytes(message[: called.result])))
        except (ValueError, TypeError, RecursionError):
            raise ScorerError(f"what `{name}` returned is too large to read") from None


class _Pool:
    """The scorers of one process that no thread is using."""

    def __init__(self, process: int) -> None:
        self._process, self._lock = process, threading.Lock()
        self._idle: list[_Scorer] = []
        self._starter = ThreadPoolExecutor(1)  # a worker dies with the thread that started it
        atexit.register(self._trim, 0)

    @contextlib.contextmanager
    def lending(self, problem: GameRef) -> Iterator[_Scorer]:
        """Lend a scorer. After any error it is not used again."""
        with self._lock:
            if scorer := next((idle for idle in self._idle if idle.problem == problem), None):
                self._idle.remove(scorer)
        scorer = scorer or self._starter.submit(_Scorer, problem).result()
        try:
            yield scorer
        except BaseException:
            scorer.close()
            raise
        self._idle.append(scorer)
        self._trim(_MOST_IDLE)

    def _trim(self, most: int) -> None:
        with self._lock:
            while len(self._idle) > most and os.getpid() == self._process:
                self._idle.pop(0).close()


_pool_of = functools.cache(_Pool)  # by process, since a fork can't use its parent's


def _sandbox() -> Sandbox:
    sandbox = Sandbox.choose("auto")
    may_be_loose = os.environ.get("EGGLOB_SANDBOX") in ("auto", "off")
    if not (may_be_loose or (sandbox.landlock and sandbox.seccomp)):
        raise InputError(
            f"{MAIN} must be confined, and this machine can't enforce: {'; '.join(sandbox.gaps)}."
            " If you trust it and the entries, set EGGLOB_SANDBOX=auto"
        )
    return sandbox


def _require_success(outcome: Outcome, what: str) -> None:
    if failure := outcome.failure:
        # An entry's hints would mislead, and an exception's own words name it already.
        is_exception = failure.cause is Cause.EXCEPTION
        why = failure.quote if is_exception else replace(failure, hint="").detail
        joint = "\n" if "\n" in why else " "
        hint = f" ({_OWN_FILES})" if _LACKS_A_FILE.search(why) else ""
        raise ScorerError(f"{what}:{joint}{why}{hint}")
