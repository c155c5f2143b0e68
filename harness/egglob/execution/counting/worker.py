"""The judge's handle on a counted worker."""

import contextlib
import ctypes
import functools
import itertools
import marshal
import mmap
import os
import re
import signal
import subprocess
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Any

from egglob.execution.build.advice import COUNTED_TARGET
from egglob.execution.counting import launch
from egglob.execution.counting.launch import fd_path
from egglob.execution.counting.programs import programs
from egglob.execution.preload import preloaded_library
from egglob.execution.resources import memory_file
from egglob.execution.sandbox.installed import (
    PYTHON,
    clean_environment,
    python_command,
    python_packages,
)
from egglob.execution.worker import jit_cache, program
from egglob.execution.worker.fresh import start_settings
from egglob.execution.worker.handle import Outcome, Worker, WorkerSpec
from egglob.execution.worker.programs import ProgramWorker
from egglob.execution.worker.protocol import Step, lay_out
from egglob.execution.worker.watchdog import Limits
from egglob.figures import figure
from egglob.model import MEGABYTE, Cause, Finding, Timing, Verdict

LOAD_SLOWDOWN = 30  # by which load_limit_s is stretched
_SLOWEST_MIPS = 20  # of real time; an entry that runs slower is taken to have hung
_REAL_GRACE_S = 10
_ENDLESS_S = 10**7
_VALGRINDS_ADDRESS_SPACE = 2048 * MEGABYTE
_VALGRINDS_RSS = re.compile(rb"(?m)^1[0-9a-f]{9}-(?s:.*?)^Rss: +(\d+)")  # at HEAP_START, in smaps
_VALGRIND_OPTIONS = f"""
    --tool=counter --command-line-only=yes --log-file={os.devnull} --vgdb=no --fair-sched=yes
    --max-threads=128 --main-stacksize={2**30} --vex-guest-chase=no
    --vex-iropt-register-updates=allregs-at-mem-access
""".split()
_PYTHON_CONFIG_KEYS = "regions signature environment withheld folder main tool library"
_HASWELL = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sse3 sse4.1 sse4.2 ssse3 xsave"


class Ledger(ctypes.Structure):
    """The counts that the judge shares with the counter, as in counter/counter.h.

    The judge reads and writes them only while the worker is frozen.
    """

    _fields_ = (
        ("instructions", ctypes.c_int64),
        ("slept_ns", ctypes.c_int64),
        ("lead", ctypes.c_int64),
        ("limit_ns", ctypes.c_int64),
        ("mips", ctypes.c_double),
        ("seed", ctypes.c_uint64),
        ("has_trespassed", ctypes.c_bool),
        ("stops_first", ctypes.c_bool),
    )

    def since(self, instructions: int = 0, slept_ns: int = 0) -> Timing:
        """The counted time since `instructions` and `slept_ns` had these values."""
        cpu_ns = int((self.instructions - instructions) * 1000 / self.mips)
        wall_ns = cpu_ns + self.slept_ns - slept_ns
        return Timing(cpu_ns, wall_ns, instructions=self.instructions - instructions)

    def zero_clocks(self) -> None:
        """Set the entry's clocks to zero."""
        self.lead = -self.instructions

    def round_clocks(self) -> None:
        """Round the entry's clocks up to 0.1 s, since the cost of loading differs by machine."""
        self.lead += -(self.instructions + self.lead) % round(self.mips * 1e5)


def real_seconds(counted_s: float, mips: float) -> float:
    return counted_s * mips / _SLOWEST_MIPS + _REAL_GRACE_S


@functools.cache
def _write_bytecode(module: str, adapter: str) -> None:
    """Compile the worker's modules, since a count depends on whether they have bytecode."""
    code = f"import {module}, {program.__package__}.python_plugin, {adapter}"
    environment = clean_environment(Path(os.devnull))
    subprocess.run([PYTHON, "-P", "-c", code], env=environment, capture_output=True)


class _UncountedWorker(Worker):
    """An ordinary worker, with the paths and the target processor of a counted one."""

    def _entry_folder(self) -> str:
        return fd_path(launch.SOURCES)

    def _config(self, descriptor: int) -> dict[str, Any]:
        return super()._config(descriptor) | {"keep_open": [str(self._spec.build.sources)]}

    def _run(self, step: int, limits: Limits, arguments: Sequence[int] = ()) -> Outcome:
        outcome, alias = super()._run(step, limits, arguments), self._spec.build.alias
        failure = outcome.failure and alias.restore_in(outcome.failure)
        return outcome._replace(failure=failure, log=alias.restore(outcome.log))

    def _environment(self) -> dict[str, str]:
        features = ",".join(f"+{name}" for name in _HASWELL.split())
        target = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": features}
        return super()._environment() | target


class CountedWorker(_UncountedWorker):
    """A worker that runs under the counter, and is charged for its instructions."""

    prepares_for_free = False  # since an entry could put its own work in the adapter's place
    _trial: type[Worker] = _UncountedWorker

    def __init__(self, spec: WorkerSpec, cleanup: contextlib.ExitStack) -> None:
        self._requests = itertools.count(2)
        with memory_file(mmap.PAGESIZE) as self._ledger_file:
            self._ledger = Ledger.from_buffer(mmap.mmap(self._ledger_file, mmap.PAGESIZE))
            self._ledger.mips, self._ledger.seed = spec.rules.mips, spec.seed
            self._ledger.limit_ns = _ENDLESS_S * 10**9
            super().__init__(spec, cleanup)
        self._ledger.zero_clocks()
        self._watchdog.base_growth = self._valgrinds_growth
        self._valgrinds_first_memory = self._valgrinds_peak = self._valgrinds_memory()
        if self.native:  # no count depends on whether a page is ready, so the host touches none
            self._watchdog.base_memory += sum(r.size - r.untouched for r in spec.memory.regions)

    def load(self) -> Outcome:
        """Load the entry, after an uncounted trial that finds faults and fills Numba's cache."""
        with contextlib.ExitStack() as cleanup:
            trial = self._trial(self._spec, cleanup)
            tried, self._shortfalls = trial.load(), trial._shortfalls
        return tried if tried.failure else self._make_ready()

    def _make_ready(self) -> Outcome:
        self._fill_scratch()  # additions are not kept, so that every load starts alike
        rules = self._spec.rules
        loaded = self._run(Step.LOAD, Limits(rules.load_limit_s * LOAD_SLOWDOWN, rules.memory_mb))
        self._ledger.round_clocks()
        return loaded

    def _run(self, step: int, limits: Limits, arguments: Sequence[int] = ()) -> Outcome:
        """Run a step. The counter enforces the counted limit, and the watchdog a real one."""
        if step == Step.START:
            return super()._run(step, limits)
        ledger, is_loading = self._ledger, step == Step.LOAD
        left_ns = round(min(limits.seconds, _ENDLESS_S) * 1e9) - limits.spent_ns
        real_s = real_seconds(left_ns / 1e9, ledger.mips)
        if is_loading:
            left_ns, real_s = _ENDLESS_S * 10**9, limits.seconds
        before = ledger.instructions, ledger.slept_ns
        ledger.limit_ns = ledger.since().charged_ns + left_ns

        outcome = super()._run(step, Limits(real_s, limits.memory_mb), arguments)
        failure = outcome.failure
        if ledger.since().charged_ns > ledger.limit_ns:
            failure = limits.timeout
        elif ledger.has_trespassed:
            reason = "had the kernel write to memory that is not its own"
            failure = Finding(Verdict.CRASH, reason, cause=Cause.SIGNAL)
        elif failure and failure.cause is Cause.TIME_LIMIT and not is_loading:
            failure = replace(failure, reason=f"hung for {figure(real_s, 0)} s of real time")
        elif failure and self._exit_code == -signal.SIGILL:
            failure = replace(
                failure, hint=f"unless it ran into a trap of its own, note that {COUNTED_TARGET}"
            )
        return outcome._replace(timing=ledger.since(*before), failure=failure)

    def _new_request(self) -> int:
        return next(self._requests)  # what Python takes to read a number depends on the number

    def _spawn(self, descriptor: int) -> subprocess.Popen[bytes]:
        build, config = self._spec.build, self._config(descriptor)
        jail = config["jail"]
        jail["address_space"] += _VALGRINDS_ADDRESS_SPACE
        # These would tell it the real time, and what machine it is on.
        jail["rights"] = {
            path: rights
            for path, rights in jail["rights"].items()
            if not path.startswith(("/proc/", "/sys/"))
        }
        command = [str(programs().counter), *_VALGRIND_OPTIONS, *self._counted_command(config)]
        descriptors = {launch.MEMORY: descriptor, launch.LEDGER: self._ledger_file}
        if self._spec.preload:
            preload = self._cleanup.enter_context(memory_file(content=self._spec.preload))
            descriptors[launch.PRELOAD] = preload
        launch_config = {
            **{key: config[key] for key in ("judge", "jail", "core")},
            "keep_open": list(
                map(str, [build.sources, self._scratch, build.library or os.devnull])
            ),
            "descriptors": descriptors,
            "command": command,
            "environment": self._counted_environment(),
        }
        launcher = python_command(launch.__name__, with_packages=False)
        return self._start(launcher, launch_config, [*descriptors.values()], {})

    def _counted_command(self, config: dict[str, Any]) -> list[str]:
        """Write the counted program's own config, and return its command."""
        build, file = self._spec.build, self._scratch / "counted-config"
        if build.library is None:
            _write_bytecode(self._module, build.signature.python_adapter.partition(":")[0])
            kept = {key: config[key] for key in _PYTHON_CONFIG_KEYS.split()}
            # Nothing may come from the judge's own import path.
            folders = list(map(str, python_packages()))
            found = (name for name in kept["withheld"] if PathFinder.find_spec(name, folders))
            kept["withheld"], kept["signature"]["header"] = sorted(found), ""
            # Later versions of marshal mark each object that the judge has other uses for.
            file.write_bytes(marshal.dumps(kept | {"descriptor": launch.MEMORY}, 2))
            return [*python_command(self._module, with_packages=True), file.name]
        settings = (f"{name}={value}\0" for name, value in config["environment"].items())
        file.write_bytes(os.fsencode("".join(settings)))
        library = fd_path(launch.LIBRARY)
        if build.library.is_relative_to(build.sources):  # it may need others that lie beside it
            library = f"{self._entry_folder()}/{build.compiled.main}"
        return [str(programs().host), library, build.signature.name, *map(str, self._layout())]

    def _layout(self) -> Iterator[int | str]:
        """The layout of the shared memory, as arguments for host.c."""
        places, size = lay_out(self._spec.memory.regions)
        yield size
        for region, place in places.items():
            access = ("w" if region.writable else "r") + ("s" if region.shared else "p")
            yield from (place.start, place.stop - place.start, access)

    def _counted_environment(self) -> dict[str, str]:
        scratch = fd_path(launch.SCRATCH)
        own = {"HOME": scratch, "TMPDIR": scratch, "TZ": "UTC0"}
        own |= {"VALGRIND_LAUNCHER": "/", "VALGRIND_LIB": "/"}
        # So that memcpy() has one price for every large size.
        own["GLIBC_TUNABLES"] = f"glibc.cpu.x86_non_temporal_threshold={2**40}"
        if self.native:
            return {name: self._environment()[name] for name in ("PATH", "LANG")} | own
        own["NUMBA_CACHE_DIR"] = f"{scratch}/{jit_cache.FOLDER}"
        # Unbuffered output would cost more, and `try` must count as a contest does.
        return {k: v for k, v in self._environment().items() if k != "PYTHONUNBUFFERED"} | own

    def _valgrinds_memory(self) -> int:
        with contextlib.suppress(OSError):
            mappings = Path(f"/proc/{self._pid}/smaps").read_bytes()
            return 1024 * sum(map(int, _VALGRINDS_RSS.findall(mappings)))
        return 0

    def _valgrinds_growth(self) -> int:
        """The most that it has been seen to grow, since a process that has ended can't tell."""
        self._valgrinds_peak = max(self._valgrinds_peak, self._valgrinds_memory())
        return self._valgrinds_peak - self._valgrinds_first_memory


class _UncountedProgramWorker(_UncountedWorker, ProgramWorker):
    pass


class CountedProgramWorker(CountedWorker, ProgramWorker):
    """A worker for programs, each of whose processes starts the counter anew."""

    _trial = _UncountedProgramWorker

    def __init__(self, spec: WorkerSpec, cleanup: contextlib.ExitStack) -> None:
        if spec.build.library:  # for program.c alone, which does the work of host.c
            spec = replace(spec, preload=preloaded_library(spec.context))
        super().__init__(spec, cleanup)

    def _make_ready(self) -> Outcome:
        self._counted_command(self._config(self._descriptor))  # the last process took its config
        ledger = self._ledger
        ledger.instructions = ledger.slept_ns = ledger.lead = 0
        ledger.stops_first = self.native
        loaded = ProgramWorker._make_ready(self)
        ledger.zero_clocks()
        self._valgrinds_first_memory = self._valgrinds_peak = self._valgrinds_memory()
        return loaded

    def _counted_command(self, config: dict[str, Any]) -> list[str]:
        return [fd_path(launch.LIBRARY)] if self.native else super()._counted_command(config)

    def _counted_environment(self) -> dict[str, str]:
        environment = super()._counted_environment()
        if self._spec.preload:
            environment |= start_settings(launch.MEMORY, launch.PRELOAD, is_counted=True)
            environment["LD_PRELOAD"] = fd_path(launch.PRELOAD)
        return environment | (self._entry_environment() if self.native else {})
