"""Run a compiler confined, and hold it to its limits."""

import ast
import contextlib
import marshal
import os
import select
import signal
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from egglob.errors import JudgeError
from egglob.execution.build.diagnostics import MOST_READ, abridged, errors_first
from egglob.execution.build.toolchain import BuildError, Compiler, for_target
from egglob.execution.context import Context
from egglob.execution.resources import end_group, oom_kills
from egglob.execution.sandbox.installed import clean_environment, python_command
from egglob.execution.sandbox.scratch import SCRATCH_BYTES, over_cap, require_room
from egglob.execution.symptoms import shortfall_behind, symptoms_of
from egglob.figures import figure
from egglob.model import Cause
from egglob.output.escaping import gist

COMPILER_ADDRESS_SPACE = 4 * 2**30
COMPILER_FILES = 5000  # several for each file that an entry may have
WROTE_TOO_MUCH = (
    f"the compiler wrote more than its cap of {SCRATCH_BYTES >> 20} MB. A large static table does"
    " that if it has initial values; leave them out, and fill it as the program runs"
)

_POLL_S = 0.1
_IDLE_GRACE_S = 10  # on a busy machine, a compiler may go this long without a turn


class Exit(NamedTuple):
    failed: bool
    printed: str


@dataclass(slots=True)
class Compilation:
    """Runs the commands of one build. They start in `sources`, and may write only in `scratch`."""

    compiler: Compiler
    sources: Path
    scratch: Path
    context: Context
    limit_s: float  # for all its commands together
    _spent_s: float = 0

    @property
    def library(self) -> Path:
        """Where the compiler must leave what it builds."""
        return self.scratch / "entry.so"

    def run(self, commands: Sequence[Sequence[str]]) -> list[Exit]:
        """Run every command, even after one has failed. Raises BuildError if they pass a limit."""
        outputs = [self.scratch / f"printed-{number}.txt" for number in range(len(commands))]
        readable = [self.sources, *self.compiler.readable]
        jail = self.context.sandbox.jail(
            self.scratch, readable, COMPILER_ADDRESS_SPACE, may_spawn=True
        )
        commands = [for_target(self.context.target, command) for command in commands]
        paired = list(zip(commands, map(str, outputs), strict=True))
        config = {"judge": os.getpid(), "jail": vars(jail), "commands": paired}
        killed_before = oom_kills()
        with self._start_supervisor(config) as supervisor:
            try:
                breach = self._wait(supervisor)
            finally:
                end_group(supervisor.pid)
            reply = supervisor.communicate()[0]
        ran = not breach and reply.startswith("[")  # or else it is a traceback
        statuses, shortfalls = ast.literal_eval(reply) if ran else ([], {})
        if not ran or any(statuses):
            require_room(self.scratch)
            if not breach and oom_kills() > killed_before:
                raise JudgeError("the machine ran out of memory while compiling")
        printed = [self._take_printed_text(output) for output in outputs if output.exists()]
        if breach:
            raise BuildError(Cause.COMPILER_LIMIT, breach, errors_first("".join(printed)))
        if not ran:
            raise JudgeError(f"can't run the compiler: {gist(reply)}")
        exits = []
        for status, text in zip(statuses, printed, strict=True):
            excerpt = abridged(text, MOST_READ // len(printed) + 1000) if status else ""
            if status and (shortfall := shortfall_behind(symptoms_of(excerpt, status), shortfalls)):
                raise JudgeError(f"can't run the compiler: {shortfall}")
            if status < 0:  # clang does not say which signal
                text += f"\nerror: {signal.strsignal(-status)}\n"
            exits.append(Exit(status != 0, text))
        return exits

    def _start_supervisor(self, config: dict[str, Any]) -> psutil.Popen:
        config_file = self.scratch / "config"
        config_file.write_bytes(marshal.dumps(config))
        path = os.pathsep.join([str(self.compiler.program.parent), os.defpath])
        command = python_command("egglob.execution.build.supervisor", with_packages=False)
        return psutil.Popen(
            [*command, str(config_file)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            cwd=self.sources,
            env={**clean_environment(self.scratch), "PATH": path},
            process_group=0,
        )

    def _take_printed_text(self, output: Path) -> str:
        printed = output.read_text(errors="replace")
        output.unlink()
        return printed.replace(f"{self.sources}/", "").replace(f"{self.scratch}/", "")

    def _wait(self, supervisor: psutil.Popen) -> str:
        """Wait for the compiler. Returns the limit that it passed, or "".

        The limit is on CPU time, which a busy machine does not stretch. Idle time is counted in
        polls, so that a pause of the judge adds none.
        """
        cpu_s = idle_s = 0.0
        ended = select.poll()
        ended.register(supervisor.stdout, select.POLLHUP)
        while not ended.poll(1000 * _POLL_S):
            self.context.check_stop()
            before, cpu_s = cpu_s, _cpu_seconds_under(supervisor)
            idle_s = idle_s + _POLL_S if cpu_s == before else 0
            if self._spent_s + cpu_s > self.limit_s or idle_s > self.limit_s + _IDLE_GRACE_S:
                return f"did not compile within {figure(self.limit_s)} s (load_limit_s)"
            if over_cap(self.scratch, SCRATCH_BYTES, COMPILER_FILES):
                return WROTE_TOO_MUCH
        self._spent_s += cpu_s
        return ""


def _cpu_seconds_under(parent: psutil.Process) -> float:
    """The CPU time of all the descendants of a process, running or ended."""
    seconds = 0.0
    with contextlib.suppress(psutil.Error):
        # Parents first, so that a child which ends meanwhile is not counted twice.
        seconds = sum(parent.cpu_times()[2:4])
        for process in parent.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:4])
    return seconds
