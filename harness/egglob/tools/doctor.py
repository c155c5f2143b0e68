"""Try each language, the confinement and the clock on this machine, with real entries."""

import socket
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from egglob.contest.entries import read_entry
from egglob.errors import InputError, JudgeError
from egglob.execution.build.languages import LANGUAGES, Language
from egglob.execution.build.toolchain import BuildError, find_compiler
from egglob.execution.context import Context
from egglob.execution.machine import READS_QUEUE_TIME
from egglob.execution.preload import GAP, preloaded_library
from egglob.execution.sandbox.scratch import scratch_folder
from egglob.games import registry
from egglob.games.registry import game_named
from egglob.judging.heat import Heat
from egglob.judging.local import LocalCores, local_cores
from egglob.judging.scheduler import play_alone
from egglob.model import Attempt, Entry, PuzzleSequence, Rules, Source, Verdict
from egglob.output.escaping import gist
from egglob.tools import scaffolding

State = Literal["ok", "missing", "failed"]

_GAME = game_named(registry.DEFAULT)  # any would do
_FUNCTION = _GAME.signature.name
_SLEEP_MS = 50
_PACKAGES = ("numpy", "numba")
_ATTEMPTS = {  # each on a file, a listener or a process of our own
    "reading files": "open(secret).read()",
    "writing files": "open(secret + '.new', 'w')",
    "network": "socket.create_connection(('127.0.0.1', port), 5)",
    "child processes": "os.fork() or os._exit(0)",
    "signals": "os.kill(os.getppid(), 0)",
}
_TRESPASSER = """
import os, socket
def {function}(*_):
    secret, port = os.environ["EGGLOB_PARAM_SECRET"], int(os.environ["EGGLOB_PARAM_PORT"])
    try:
        {attempt}
    except PermissionError:
        print("refused")
    return 0
"""


@dataclass(frozen=True, slots=True)
class Diagnosis:
    subject: str
    state: State
    detail: str


def examine() -> Iterator[Diagnosis]:
    place = local_cores([], "auto")
    with scratch_folder() as folder:
        for language in LANGUAGES:
            yield _language(language, folder, place)
        yield from (_package(name, place) for name in _PACKAGES)
        yield from _confinement(folder, place)
    yield from _clock(place)


def _language(language: Language, folder: Path, place: LocalCores) -> Diagnosis:
    try:
        version = find_compiler(language).version if language.compilers else "the starter scores"
        path = scaffolding.new_entry(folder / language.name, language, _GAME)
    except (BuildError, InputError) as error:
        return Diagnosis(language.name, "missing", gist(str(error)))
    except JudgeError as error:
        return Diagnosis(language.name, "failed", gist(str(error)))
    [attempt] = _play(read_entry(path, _GAME), place)
    if attempt.finding.word_points > 0:
        return Diagnosis(language.name, "ok", version)
    return _failed(language.name, attempt)


def _package(name: str, place: LocalCores) -> Diagnosis:
    code = f"import {name}\ndef {_FUNCTION}(*_):\n    print({name}.__version__)\n    return 0"
    [attempt] = _play(_python(code, {}), place)
    if attempt.finding.verdict is Verdict.OK:
        return Diagnosis(name, "ok", f"an entry can import it: {attempt.log.split()[-1]}")
    return _failed(name, attempt)


def _failed(subject: str, attempt: Attempt) -> Diagnosis:
    return Diagnosis(
        subject, "failed", f"{attempt.finding.verdict}: {gist(attempt.finding.detail)}"
    )


def _confinement(folder: Path, place: LocalCores) -> Iterator[Diagnosis]:
    secret = folder / "secret"
    secret.write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        params = {"SECRET": str(secret), "PORT": str(listener.getsockname()[1])}
        for subject, code in _ATTEMPTS.items():
            [attempt] = _play(
                _python(_TRESPASSER.format(function=_FUNCTION, attempt=code), params), place
            )
            mechanism = "landlock" if subject.endswith("files") else "seccomp"
            if "refused" in attempt.log:
                yield Diagnosis(subject, "ok", f"refused by {mechanism}")
            elif attempt.finding.verdict is not Verdict.OK:
                yield _failed(subject, attempt)
            elif mechanism in place.sandbox.mechanisms:
                yield Diagnosis(subject, "failed", f"not refused, in spite of {mechanism}")
            else:
                lack = f"this machine has no {mechanism}, so entries play only with --sandbox auto"
                yield Diagnosis(subject, "missing", lack)


def _clock(place: LocalCores) -> Iterator[Diagnosis]:
    def median_ms(body: str, calls: int) -> float:
        entry = _python(f"import time\ndef {_FUNCTION}(*_):\n    {body}\n    return 0", {})
        return statistics.median(a.timing.charged_ns / 1e6 for a in _play(entry, place, calls))

    empty = median_ms("pass", 25)
    slept = median_ms(f"time.sleep({_SLEEP_MS / 1000})", 5)
    detail = f"an empty call is charged {empty:.3f} ms, and a {_SLEEP_MS} ms sleep {slept:.1f} ms"
    yield Diagnosis("clock", "ok" if slept > 0.95 * _SLEEP_MS else "failed", detail)
    if READS_QUEUE_TIME:
        yield Diagnosis("busy machine", "ok", "waiting for a core is not charged")
    else:
        yield Diagnosis("busy machine", "missing", "waiting for a core is charged: keep it quiet")
    if preloaded_library(Context(place.sandbox)):
        yield Diagnosis("entries' clocks", "ok", "they stand still while an entry waits for a core")
    else:
        yield Diagnosis("entries' clocks", "missing", GAP)


def _python(code: str, params: dict[str, str]) -> Entry:
    return Entry("doctor", Source("python", {"doctor.py": code.encode()}, "doctor.py"), params)


def _play(entry: Entry, place: LocalCores, calls: int = 1) -> list[Attempt]:
    puzzle = next(iter(_GAME.cases())).puzzle
    sequence = PuzzleSequence("doctor", (puzzle,) * calls)
    return play_alone(Heat(_GAME.name, (entry,), sequence, Rules(time_limit_s=10)), place)
