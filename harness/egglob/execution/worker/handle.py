"""Start a worker process, run it one step at a time, and time each step."""

import contextlib
import marshal
import math
import os
import posixpath
import resource
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from egglob.errors import JudgeError, ShortageError
from egglob.execution.build import sanitizers
from egglob.execution.build.builder import Build
from egglob.execution.build.includes import STAND_INS
from egglob.execution.build.source_text import is_code
from egglob.execution.context import Context
from egglob.execution.log import LOG_BYTES, WHOLE_LOG_BYTES, Log
from egglob.execution.profiling.profiler import ProfiledWorker
from egglob.execution.resources import end_group, memory_file, oom_kills, would_refuse
from egglob.execution.sandbox.inherited import stack_launcher
from egglob.execution.sandbox.installed import clean_environment, python_command
from egglob.execution.sandbox.scratch import require_room, scratch_folder
from egglob.execution.symptoms import shortfall_behind
from egglob.execution.worker import jit_cache, program
from egglob.execution.worker.cause_of_death import Death, cause_of_death, hint_for
from egglob.execution.worker.clock import time_call
from egglob.execution.worker.memory import is_touched, map_unguarded
from egglob.execution.worker.protocol import SEPARATOR, Control, Memory, Step, lay_out
from egglob.execution.worker.watchdog import Limits, Watchdog
from egglob.model import MEGABYTE, Cause, Finding, Rules, Timing, Verdict
from egglob.output.escaping import gist

_START_LIMITS = Limits(seconds=60, memory_mb=math.inf)
_ONE_THREAD = ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "NUMBA_NUM_THREADS")


class Outcome(NamedTuple):
    """The time, result and output of one step. After a failure the worker must be replaced."""

    timing: Timing
    result: int = 0
    failure: Finding | None = None
    log: str = ""


_KILLED = "something else killed it between calls, perhaps for want of memory"
KILLED = Outcome(Timing(), failure=Finding(Verdict.JUDGE_ERROR, _KILLED, cause=Cause.SHORTAGE))


@dataclass(frozen=True, slots=True)
class WorkerSpec:
    """Everything that is needed to start a worker."""

    build: Build
    params: Mapping[str, str]
    memory: Memory
    rules: Rules
    seed: int
    context: Context
    preload: bytes  # the library of execution/preload; empty to do without


class Worker:
    """The judge's handle on a worker process, which is frozen except during a step."""

    prepares_for_free = True  # whether Step.PREPARE has an allowance of uncharged time
    _module = program.__name__  # that the process runs
    _streams: Sequence[int] = ()  # the descriptors that forks.py needs

    def __init__(self, spec: WorkerSpec, cleanup: contextlib.ExitStack) -> None:
        """Start the process, without its entry. It ends with `cleanup` or the calling thread."""
        self._spec, self._cleanup = spec, cleanup
        self.native = spec.build.library is not None
        self._scratch = cleanup.enter_context(scratch_folder())
        whole_log = spec.context.diagnostics.whole_log
        self.log_bytes = WHOLE_LOG_BYTES if whole_log else LOG_BYTES
        self._log = cleanup.enter_context(contextlib.closing(Log(self.log_bytes)))
        if not whole_log:  # for a whole log, the entry waits for the judge so as to lose nothing
            cleanup.enter_context(self._log.never_filling())
        self._oom_kills_before = oom_kills()
        self._shortfalls: dict[str, str] = {}
        self._thread_waits_ns, self._blocks = 0, -1

        places, size = lay_out(spec.memory.regions)
        self._places = {region.name: place for region, place in places.items()}
        self._descriptor = descriptor = cleanup.enter_context(memory_file(size))
        self.memory = map_unguarded(descriptor, spec.memory.regions)
        self._control = Control.from_buffer(self.memory["control"])
        self._control.request = 1
        self._judges_bytes = size + spec.memory.adapter_bytes  # of the worker's address space
        self._child = self._spawn(descriptor)
        cleanup.callback(self._kill)
        self._pid, self._exit_code = self._child.pid, 0  # of the process that holds the entry
        shared = [os.fstat(file) for file in (descriptor, *self._streams)]
        self._watchdog = Watchdog(self._log, self._scratch, shared, spec.context.stop)
        cleanup.callback(self._watchdog.close)
        self._clock = self._watchdog.follow(self._pid)

        started = self._run(Step.START, _START_LIMITS)
        if started.failure:
            kind = ShortageError if started.failure.cause is Cause.SHORTAGE else JudgeError
            raise kind(f"a worker did not start: {started.failure.detail}\n{started.log}")
        self._take_shortfalls()
        self._watchdog.base_memory = self._watchdog.peak_memory + spec.memory.adapter_bytes
        #: Where each region lies in the worker's own address space.
        self.address = {name: started.result + place.start for name, place in self._places.items()}

    @property
    def peak_memory(self) -> int:
        return self._watchdog.peak_memory

    def is_touched(self, region: str, start: int) -> bool:
        """Whether any page of a region may have been used, from the offset `start` on."""
        place = self._places[region]
        return is_touched(self._descriptor, place.start + start, place.stop)

    def load(self) -> Outcome:
        """Load the entry into the worker, within the limit for loading."""
        rules, cache = self._spec.rules, self._fill_scratch()
        loaded = self._run(Step.LOAD, Limits(rules.load_limit_s, rules.memory_mb))
        if not loaded.failure:
            cache.keep_additions()
            self._cleanup.enter_context(self._profiling())
        return loaded

    def run(
        self, step: int, arguments: Sequence[int], spent_ns: int, limit_s: float | None = None
    ) -> Outcome:
        """Run one step of a puzzle, of whose time limit `spent_ns` has been used."""
        rules = self._spec.rules
        limits = Limits(limit_s or rules.time_limit_s, rules.memory_mb, spent_ns)
        return self._run(step, limits, arguments)

    def join_caller(self) -> None:
        """Move to the calling thread's cores, so as to disturb no heat on another."""
        with contextlib.suppress(ProcessLookupError):
            os.sched_setaffinity(self._pid, os.sched_getaffinity(0))

    def _take_shortfalls(self) -> None:
        """Note the limits that the process has found this machine to hold too low."""
        texts = os.fsdecode(self._control.message).split(SEPARATOR)
        self._shortfalls |= zip(texts[::2], texts[1::2], strict=False)
        self._control.message = b""

    def _profiling(self) -> contextlib.AbstractContextManager[None]:
        build = self._spec.build
        library = build.library.name if build.library else ""
        profiled = ProfiledWorker(self._pid, self._scratch, build.sources, library)
        return self._spec.context.diagnostics.profiler.watching(profiled)

    def _fill_scratch(self) -> jit_cache.JitCache:
        """Copy the entry's data files and its Numba cache into the scratch folder."""
        build, environment = self._spec.build, self._entry_environment()
        cache = jit_cache.JitCache(build.cache.path, environment, self._spec.rules, self._scratch)
        self._watchdog.allow_in_scratch(*copy_data_files(build, self._scratch))
        return cache

    def _run(self, step: int, limits: Limits, arguments: Sequence[int] = ()) -> Outcome:
        """Resume the worker for one step, and wait until it freezes again or dies."""
        control, pid = self._control, self._child.pid
        if self._spec.context.diagnostics.debugger:
            limits = limits._replace(seconds=math.inf)
        request = 1 if step == Step.START else self._new_request()
        control.request, control.step = request, step
        control.arguments = tuple(arguments)  # ctypes sets the rest to 0
        if step != Step.START and self._child.poll() is not None:
            return KILLED
        before = self._clock.read()
        if self._spec.preload:
            control.main_waits_ns = before.queued_ns
        if step != Step.START:
            os.kill(pid, signal.SIGCONT)
        self._watchdog.begin(limits, before)
        try:
            _, status, usage = os.wait4(pid, os.WUNTRACED)
            if not os.WIFSTOPPED(status):
                self._child.returncode = os.waitstatus_to_exitcode(status)
        finally:
            self._watchdog.end()
        after = self._clock.read()
        self._spec.context.check_stop()
        log = self._log.take()

        if os.WIFSTOPPED(status) and control.reply == request:
            if (waits_ns := control.thread_waits_ns) > self._thread_waits_ns:
                after = after._replace(queued_ns=after.queued_ns + waits_ns - self._thread_waits_ns)
                self._thread_waits_ns = waits_ns
            # By now the kernel may have counted the freeze too, so use the worker's own count.
            has_blocked, self._blocks = control.blocks != self._blocks, usage.ru_nvcsw
            timing = time_call(before, after, control.started_ns, control.ended_ns, has_blocked)
            faults = usage.ru_minflt + usage.ru_majflt
            breach = self._watchdog.breach or self._watchdog.inspect(timing, limits, faults)
            return Outcome(timing, control.result, breach, log)

        if not os.WIFSTOPPED(status):
            after = after._replace(cpu_ns=round((usage.ru_utime + usage.ru_stime) * 1e9))
        return self._failed(status, after.since(before), log, limits)

    def _failed(self, status: int, timing: Timing, log: str, limits: Limits) -> Outcome:
        """The outcome of a step that ended badly, with this status of wait()."""
        self._exit_code = 0 if os.WIFSTOPPED(status) else os.waitstatus_to_exitcode(status)
        report = None
        if self._spec.build.sanitizers:
            report, log = sanitizers.report(self._scratch, log, self._spec.build.cache)
        death = cause_of_death(status, self._control, log, self._spec.build.signature.is_program)
        found = report or self._watchdog.breach or self._finding_for(death, limits)
        return Outcome(timing, failure=found, log=log)

    def _new_request(self) -> int:
        """A tag for the next step, which the entry can't guess and so can't answer early."""
        return int.from_bytes(os.urandom(8))

    def _finding_for(self, death: Death, limits: Limits) -> Finding:
        """The finding for a dead worker: a `judge_error` if the machine is the likely cause."""
        finding, build, rules = death.finding, self._spec.build, self._spec.rules
        if finding.verdict is Verdict.CRASH and (
            breach := self._watchdog.inspect(Timing(), limits)
        ):
            return breach
        killed = self._exit_code == -signal.SIGKILL and oom_kills() > self._oom_kills_before
        refused = finding.verdict is Verdict.MEMORY and would_refuse(rules.memory_mb * MEGABYTE)
        if killed or refused:
            reason = "the machine ran out of memory"
            return Finding(Verdict.JUDGE_ERROR, reason, cause=Cause.SHORTAGE)
        try:
            build.cache.require_whole(build.library)
            require_room(self._scratch)
            trouble = shortfall_behind(death.symptoms, self._shortfalls)
        except JudgeError as error:
            trouble = str(error)
        if trouble:
            quote = f"{trouble}. It ended so: {gist(finding.detail)}"
            return Finding(Verdict.JUDGE_ERROR, cause=Cause.MACHINE, quote=quote)
        return replace(finding, hint=hint_for(death, rules, build.cache.files))

    def _spawn(self, descriptor: int) -> subprocess.Popen[bytes]:
        """Start the worker's program. `descriptor` is that of the shared memory."""
        spec = self._spec
        config = self._config(descriptor)
        command = python_command(self._module, with_packages=not self.native)
        command[:0] = [] if self._streams else config["launcher"]
        with memory_file(content=spec.preload) as file:  # LD_PRELOAD can't hold a path with a space
            files = [file] if spec.preload else []
            preloads = [f"/proc/self/fd/{preload}" for preload in files]
            preloaded = {"LD_PRELOAD": " ".join(map(str, [*spec.build.sanitizers, *preloads]))}
            config["preload"] = file if files else None
            return self._start(command, config, [descriptor, *files], preloaded)

    def _start(
        self,
        command: list[str],
        config: dict[str, Any],
        descriptors: list[int],
        environment: dict[str, str],
    ) -> subprocess.Popen[bytes]:
        """Write `config` to a file in the scratch folder, and run `command` on that file."""
        config["streams"] = [*self._streams]
        (config_file := self._scratch / "config").write_bytes(marshal.dumps(config))
        debugger = self._spec.context.diagnostics.debugger
        return subprocess.Popen(
            [*stack_launcher(), *command, config_file],
            stdin=None if debugger else subprocess.DEVNULL,
            stdout=None if debugger else self._log.inlet,
            stderr=None if debugger else self._log.inlet,
            pass_fds=[*descriptors, *self._streams],
            cwd=self._scratch,
            env=self._environment() | environment,
            process_group=None if debugger else 0,  # Ctrl-C is for the judge alone
        )

    def _config(self, descriptor: int) -> dict[str, Any]:
        """The settings that program.py reads as it starts."""
        spec, build, context = self._spec, self._spec.build, self._spec.context
        profiler, debugger = context.diagnostics.profiler, context.diagnostics.debugger
        address_space = spec.rules.address_space_mb * MEGABYTE + self._judges_bytes
        launcher, is_program = profiler.launcher(self._scratch), build.signature.is_program
        if build.sanitizers or launcher:  # these reserve terabytes
            address_space = resource.RLIM_INFINITY
        readable = [*build.folders, *build.runtime]
        may_exec = is_program and self.native
        jail = context.sandbox.jail(self._scratch, readable, address_space, may_exec=may_exec)
        packages = [] if build.library else context.sandbox.readable_packages
        tool: list[object] = ["Profiling", profiler.cprofile_to] if profiler.cprofile_to else []
        if debugger:
            tool = ["Debugging", *astuple(debugger), is_program]
        return {
            "judge": os.getpid(),
            "descriptor": descriptor,
            "keep_open": [],  # paths, which get the descriptors from 3 on
            "regions": list(map(vars, spec.memory.regions)),
            "signature": build.signature._asdict() | {"header": str(build.signature.header)},
            "jail": vars(jail),
            "linkage_advice": build.signature.linkage_advice,
            "needed": [str(folder) for folder in (*build.folders, *packages)],
            "environment": self._entry_environment(),
            "withheld": context.sandbox.withheld_packages,
            "core": context.core,
            "folder": self._entry_folder(),
            "main": build.compiled.main,
            "tool": tool,
            "launcher": launcher,
            "library": build.library and str(build.library),
        }

    def _entry_folder(self) -> str:
        return str(self._spec.build.sources)

    def _entry_environment(self) -> dict[str, str]:
        spec = self._spec
        return entry_environment(self._entry_folder(), spec.params, spec.rules, spec.seed)

    def _environment(self) -> dict[str, str]:
        spec = self._spec
        return {
            **clean_environment(self._scratch),
            **dict.fromkeys(_ONE_THREAD, "1"),
            "PYTHONHASHSEED": "0",
            **({"PYTHONUNBUFFERED": "1"} if spec.context.diagnostics.whole_log else {}),
            "NUMBA_CACHE_DIR": str(self._scratch / jit_cache.FOLDER),
            **sanitizers.environment(spec.build.sanitizers, self._scratch),
        }

    def _kill(self) -> None:
        end_group(self._child.pid)
        self._child.kill()  # unconfined, it may have left its group
        self._child.wait()


def entry_environment(
    folder: str, params: Mapping[str, str], rules: Rules, seed: int
) -> dict[str, str]:
    """The environment variables that tell an entry the rules and its params."""
    return {
        "EGGLOB_ENTRY_DIR": folder,
        **({"EGGLOB_MIPS": f"{rules.mips:.15g}"} if rules.clock == "counted" else {}),
        "EGGLOB_MS_PER_POINT": f"{rules.ms_per_point:.15g}",
        "EGGLOB_SEED": str(seed),
        "EGGLOB_TIME_LIMIT_S": f"{rules.time_limit_s:.15g}",
        **{f"EGGLOB_PARAM_{name}": value for name, value in params.items()},
    }


def copy_data_files(build: Build, working_folder: Path) -> tuple[int, int]:
    """Copy an entry's data into its working folder. Returns the bytes and the files added.

    Each file gets its path from the main file's folder, and from the top. They are copies and not
    links, since an entry may write over a file that it came with.
    """
    files = {n: content for n, content in build.cache.files.items() if not n.startswith(STAND_INS)}
    tops = [
        posixpath.dirname(build.compiled.main),
        posixpath.commonpath(list(map(posixpath.dirname, files))),
        "",
    ]
    before = set(working_folder.rglob("*"))
    for top in dict.fromkeys(tops):
        taken = {path.name for path in working_folder.iterdir()}
        prefix = posixpath.join(top, "")
        inside = {name.removeprefix(prefix): name for name in files if name.startswith(prefix)}
        for place, name in inside.items():
            if not is_code(name) and place.partition("/")[0] not in taken:
                (working_folder / place).parent.mkdir(parents=True, exist_ok=True)
                (working_folder / place).write_bytes(files[name])
    added = set(working_folder.rglob("*")) - before
    return sum(path.stat().st_size for path in added if path.is_file()), len(added)
