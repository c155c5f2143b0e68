"""Find a language's compiler, and run it confined."""

import contextlib
import json
import os
import shutil
import subprocess
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil

from egglob.errors import JudgeError, ShortageError
from egglob.execution.build.languages import Language
from egglob.execution.context import Context
from egglob.execution.log import Log
from egglob.execution.processes import end_group
from egglob.execution.resources import is_shortage, oom_kills
from egglob.execution.sandbox.installed import clean_environment, installed_under, python_command
from egglob.execution.sandbox.scratch import SCRATCH_BYTES, over_cap, require_room

COMPILER_ADDRESS_SPACE = 4 * 2**30
COMPILER_FILES = 5000  # several for each file that an entry may have

_LOOK_S = 0.1
_IDLE_GRACE_S = 10  # on a busy machine, a compiler may go this long without a turn


class BuildError(Exception):
    """The entry did not compile. The message has the compiler's output."""


class CompilerLimitError(BuildError):
    """It was stopped at one of its limits."""


@dataclass(frozen=True, slots=True)
class Compiler:
    program: Path
    version: str
    readable: tuple[Path, ...]

    def ask(self, flag: str) -> str:
        return _run(self.program, flag).stdout.partition("\n")[0]

    def accepts(self, *arguments: str) -> bool:
        return _run(self.program, *arguments).returncode == 0


def find_compiler(language: Language) -> Compiler:
    found = next(filter(None, map(shutil.which, language.compilers)), None)

    def answer(program: Path, flag: str) -> str:
        done = _run(program, flag)
        done.check_returncode()
        return done.stdout.partition("\n")[0]

    try:
        if found is None:
            raise FileNotFoundError("not found")
        program = Path(found).absolute()
        if language.prefix_query:
            program = Path(answer(program, language.prefix_query), "bin", program.name)
        version = answer(program, language.version_flag)
    except (OSError, subprocess.CalledProcessError) as error:
        cause = f"does not run ({error})" if found else "is not installed"
        name = " or ".join(language.compilers)
        raise BuildError(f"the compiler ({name}) {cause}; try: {language.install}") from None
    installed = installed_under(program.resolve().parents[1])
    return Compiler(program, version, (*installed, *map(Path, language.settings)))


def _run(program: Path, *arguments: str) -> subprocess.CompletedProcess[str]:
    try:
        # From the root, so that no folder's own settings choose another toolchain.
        return subprocess.run(
            [program, *arguments], cwd="/", capture_output=True, text=True, timeout=60
        )
    except subprocess.TimeoutExpired as error:
        raise JudgeError(f"the machine is too busy to start {program}: {error}") from None
    except OSError as error:
        if is_shortage(error):
            raise ShortageError(f"can't start {program}: {error}") from None
        raise


def run_compiler(
    compiler: Compiler,
    commands: list[list[str]],
    *,
    sources: Path,
    scratch: Path,
    context: Context,
    limit_s: float,
) -> None:
    """Compile in `sources`. It can read that and the installed software, and write in `scratch`."""
    readable = [sources, *compiler.readable]
    jail = context.sandbox.jail(scratch, readable, COMPILER_ADDRESS_SPACE, may_spawn=True)
    runs = [[str(compiler.program), *arguments] for arguments in commands]
    orders_file = scratch / "orders.json"
    orders_file.write_text(json.dumps({"judge": os.getpid(), "jail": asdict(jail), "runs": runs}))
    path = os.pathsep.join([str(compiler.program.parent), os.defpath])
    killed_before = oom_kills()
    with contextlib.closing(Log()) as log:
        supervisor = psutil.Popen(
            [*python_command("egglob.execution.build.supervisor"), str(orders_file)],
            stdin=subprocess.DEVNULL,
            stdout=log.inlet,
            stderr=log.inlet,
            cwd=sources,
            env={**clean_environment(scratch), "PATH": path},
            process_group=0,
        )
        try:
            breach = _wait(supervisor, log, scratch, context, limit_s)
        finally:
            end_group(supervisor.pid)
            status = supervisor.wait()
        if status:
            require_room(scratch)
            if not breach and oom_kills() > killed_before:
                raise JudgeError("the machine ran out of memory while compiling")
            printed = log.take().replace(f"{sources}/", "").replace(f"{scratch}/", "").strip()
            if breach:
                raise CompilerLimitError(f"{breach}\n{printed}".strip())
            raise BuildError(printed or "the compiler failed, and printed nothing")


def _wait(
    supervisor: psutil.Popen, log: Log, scratch: Path, context: Context, limit_s: float
) -> str:
    """Wait for the compiler, or until it passes a limit; then say which.

    The limit is on CPU time, which a busy machine does not stretch. Idle time is counted in our
    own looks, which a paused judge does not take.
    """
    cpu_s = idle_s = 0.0
    while not log.drain_until(lambda: supervisor.poll() is not None, _LOOK_S):
        context.check_stop()
        before, cpu_s = cpu_s, _cpu_seconds_under(supervisor)
        idle_s = idle_s + _LOOK_S if cpu_s == before else 0
        if cpu_s > limit_s or idle_s > limit_s + _IDLE_GRACE_S:
            return f"did not compile within {limit_s:g} s (load_limit_s)"
        if over_cap(scratch, most_files=COMPILER_FILES):
            return f"the compiler wrote more than {SCRATCH_BYTES >> 20} MB"
    return ""


def _cpu_seconds_under(parent: psutil.Process) -> float:
    """Of all that it has started, whether running or ended."""
    seconds = 0.0
    with contextlib.suppress(psutil.Error):
        # Parents first, so that a child which ends meanwhile is not counted twice.
        seconds = sum(parent.cpu_times()[2:4])
        for process in parent.children(recursive=True):
            with contextlib.suppress(psutil.Error):
                seconds += sum(process.cpu_times()[:4])
    return seconds
