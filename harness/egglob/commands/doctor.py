"""`egglob doctor`: try each language, the confinement and the clock here, with real entries."""

import socket
import statistics
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from egglob.commands import new
from egglob.entries.reader import read_entry
from egglob.errors import InputError, JudgeError
from egglob.execution.build.languages import LANGUAGES, Language
from egglob.execution.build.toolchain import BuildError, find_compiler
from egglob.execution.context import Context
from egglob.execution.machine import READS_QUEUE_TIME
from egglob.execution.preload import GAP, preloaded_library
from egglob.execution.sandbox.scratch import scratch_folder
from egglob.figures import figure
from egglob.games import registry
from egglob.games.registry import game_named
from egglob.judging.confinement import sandbox_for
from egglob.judging.executors import LocalCores
from egglob.judging.heat import Heat
from egglob.judging.memory import play_in_memory
from egglob.model import (
    Attempt,
    ClockKind,
    Entry,
    PuzzleSequence,
    Rules,
    Source,
    Verdict,
    digest_of,
)
from egglob.output.escaping import gist

State = Literal["ok", "missing", "failed"]

_GAME = game_named(registry.DEFAULT)  # any would do
_FUNCTION = _GAME.signature.name
_SLEEP_MS = 50
_LOOP_LENGTH = 10_000_000
_LOOP = f"""long {_FUNCTION}() {{
  long left = {_LOOP_LENGTH // 2};
  __asm__ volatile("1: dec %0; jnz 1b" : "+r"(left));
  return 0;
}}""".encode()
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
    cores = LocalCores(sandbox_for([], "auto"))
    with scratch_folder() as folder:
        starters: list[Entry] = []
        for language in LANGUAGES:
            yield _language(language, folder, cores, starters)
        yield from (_package(name, cores) for name in _PACKAGES)
        yield from _confinement(folder, cores)
        yield from _clock(cores)
        yield from _counted_clock(starters, cores)


def _language(
    language: Language, folder: Path, cores: LocalCores, starters: list[Entry]
) -> Diagnosis:
    """Try a language's starter, and add it to `starters` if it works."""
    try:
        version = find_compiler(language).version if language.compilers else "the starter scores"
        path = new.new_entry(folder / language.name, language, _GAME)
    except (BuildError, InputError) as error:
        return Diagnosis(language.name, "missing", gist(str(error)))
    except JudgeError as error:
        return Diagnosis(language.name, "failed", gist(str(error)))
    [attempt] = _play(starter := read_entry(path, _GAME), cores)
    if attempt.finding.word_points > 0:
        starters.append(starter)
        return Diagnosis(language.name, "ok", version)
    return _failed(language.name, attempt)


def _package(name: str, cores: LocalCores) -> Diagnosis:
    code = f"import {name}\ndef {_FUNCTION}(*_):\n    print({name}.__version__)\n    return 0"
    [attempt] = _play(_python(code, {}), cores)
    if attempt.finding.verdict is Verdict.OK:
        return Diagnosis(name, "ok", f"an entry can import it: {attempt.log.split()[-1]}")
    return _failed(name, attempt)


def _failed(subject: str, attempt: Attempt) -> Diagnosis:
    return Diagnosis(
        subject, "failed", f"{attempt.finding.verdict}: {gist(attempt.finding.detail)}"
    )


def _confinement(folder: Path, cores: LocalCores) -> Iterator[Diagnosis]:
    secret = folder / "secret"
    secret.write_text("secret")
    with socket.create_server(("127.0.0.1", 0)) as listener:
        params = {"SECRET": str(secret), "PORT": str(listener.getsockname()[1])}
        for subject, code in _ATTEMPTS.items():
            [attempt] = _play(
                _python(_TRESPASSER.format(function=_FUNCTION, attempt=code), params), cores
            )
            mechanism = "landlock" if subject.endswith("files") else "seccomp"
            if "refused" in attempt.log:
                yield Diagnosis(subject, "ok", f"refused by {mechanism}")
            elif attempt.finding.verdict is not Verdict.OK:
                yield _failed(subject, attempt)
            elif mechanism in cores.sandbox.mechanisms:
                yield Diagnosis(subject, "failed", f"not refused, in spite of {mechanism}")
            else:
                lack = f"this machine has no {mechanism}, so entries play only with --sandbox auto"
                yield Diagnosis(subject, "missing", lack)


def _clock(cores: LocalCores) -> Iterator[Diagnosis]:
    def median_ms(body: str, calls: int) -> float:
        entry = _python(f"import time\ndef {_FUNCTION}(*_):\n    {body}\n    return 0", {})
        return statistics.median(a.timing.charged_ns / 1e6 for a in _play(entry, cores, calls))

    empty = median_ms("pass", 25)
    slept = median_ms(f"time.sleep({_SLEEP_MS / 1000})", 5)
    detail = f"an empty call is charged {figure(empty, 3)} ms,"
    detail += f" and a {_SLEEP_MS} ms sleep {figure(slept, 1)} ms"
    yield Diagnosis("clock", "ok" if slept > 0.95 * _SLEEP_MS else "failed", detail)
    if READS_QUEUE_TIME:
        yield Diagnosis("busy machine", "ok", "waiting for a core is not charged")
    else:
        yield Diagnosis("busy machine", "missing", "waiting for a core is charged: keep it quiet")
    if preloaded_library(Context(cores.sandbox)):
        yield Diagnosis("entries' clocks", "ok", "they stand still while an entry waits for a core")
    else:
        yield Diagnosis("entries' clocks", "missing", GAP)


def _counted_clock(starters: list[Entry], cores: LocalCores) -> Iterator[Diagnosis]:
    subject, loop = "counted clock", Entry("doctor", Source("c", {"loop.c": _LOOP}, "loop.c"))
    try:
        [attempt] = _play(loop, cores, clock="counted")
    except (InputError, JudgeError) as error:
        yield Diagnosis(subject, "missing", gist(str(error)))
        return
    if attempt.finding.verdict is not Verdict.OK:
        yield _failed(subject, attempt)
        return
    count = attempt.timing.instructions or 0
    detail = f"a loop of {_LOOP_LENGTH:,} instructions counts as {count:,}"
    yield Diagnosis(subject, "ok" if abs(count / _LOOP_LENGTH - 1) < 0.001 else "failed", detail)

    prints = []
    # A prebuilt library has no fixed target, so it may differ where the machines agree.
    for starter in (entry for entry in starters if entry.source.language != "so"):
        [attempt] = _play(starter, cores, clock="counted")
        if attempt.finding.verdict is not Verdict.OK:
            yield _failed(f"counted {starter.source.language}", attempt)
            return
        facts = [attempt.setup.machine, attempt.setup.toolchain, attempt.timing.instructions]
        prints.append(f"{starter.source.language} {digest_of(facts)[:8]}")
    yield Diagnosis("fingerprint", "ok", ", ".join(prints))


def _python(code: str, params: dict[str, str]) -> Entry:
    return Entry("doctor", Source("python", {"doctor.py": code.encode()}, "doctor.py"), params)


def _play(
    entry: Entry, cores: LocalCores, calls: int = 1, clock: ClockKind = "measured"
) -> list[Attempt]:
    puzzle = next(iter(_GAME.cases())).puzzle
    sequence = PuzzleSequence("doctor", (puzzle,) * calls)
    rules = Rules(time_limit_s=10, clock=clock)
    heats = [Heat(_GAME.ref, (entry,), sequence, rules)]
    return [played.attempt for played in play_in_memory(heats, cores)]
