"""How each of the two clocks builds, starts and describes a worker."""

from dataclasses import replace

from egglob.execution.build.builder import Build
from egglob.execution.context import Context
from egglob.execution.cores import slow_cores
from egglob.execution.counting.programs import TARGET, counter_version, programs
from egglob.execution.counting.worker import (
    LOAD_SLOWDOWN,
    CountedProgramWorker,
    CountedWorker,
    real_seconds,
)
from egglob.execution.machine import describe_machine
from egglob.execution.preload import preloaded_library
from egglob.execution.worker.handle import Worker
from egglob.execution.worker.programs import ProgramWorker
from egglob.model import Rules


class Stopwatch:
    """The measured clock."""

    worker: type[Worker] = Worker
    program_worker: type[Worker] = ProgramWorker

    def require(self) -> None:
        """Raise InputError if this machine can't run it."""

    def versions(self) -> list[str]:
        """What its times depend on within egglob, for a cache of them to be keyed by."""
        return []

    def for_building(self, context: Context) -> Context:
        return context

    def machine(self, core: int | None) -> str:
        return describe_machine() + (", on a slow core" if core in slow_cores() else "")

    def toolchain(self, built: Build) -> str:
        return built.toolchain

    def preload(self, context: Context) -> bytes | None:
        """The library that keeps an entry's own clocks fair. None if it can't be had."""
        return preloaded_library(context) or None

    def real_limits(self, rules: Rules) -> tuple[float, float]:
        """The most real seconds that a load and a puzzle may take."""
        return rules.load_limit_s, rules.time_limit_s


class _Counter(Stopwatch):
    """The counted clock."""

    worker, program_worker = CountedWorker, CountedProgramWorker

    def require(self) -> None:
        programs()

    def versions(self) -> list[str]:
        return [counter_version()]

    def for_building(self, context: Context) -> Context:
        return replace(context, target=TARGET)

    def machine(self, core: int | None) -> str:
        return programs().machine

    def toolchain(self, built: Build) -> str:
        return built.toolchain if built.library else f"{built.toolchain}, {programs().python}"

    def preload(self, context: Context) -> bytes:
        return b""  # the counter answers an entry's clocks itself

    def real_limits(self, rules: Rules) -> tuple[float, float]:
        load_s = rules.load_limit_s * (1 + LOAD_SLOWDOWN)
        return load_s, real_seconds(rules.time_limit_s, rules.mips)


def stopwatch_for(rules: Rules) -> Stopwatch:
    return _Counter() if rules.clock == "counted" else Stopwatch()
