"""Find a language's compiler, and run it confined."""

import contextlib
import json
import os
import shutil
import subprocess
import time
from dataclasses import asdict, dataclass
from pathlib import Path

from egglob.execution import folders
from egglob.execution.lanes import Lane
from egglob.execution.languages import Language
from egglob.execution.log import Log
from egglob.execution.sandbox import clean_environment, installed_under, python_command
from egglob.execution.watchdog import end_group

COMPILER_ADDRESS_SPACE = 4 * 2**30


class BuildError(Exception):
    """The entry did not compile. The message has the compiler's words."""


@dataclass(frozen=True, slots=True)
class Compiler:
    program: Path
    version: str
    readable: tuple[Path, ...]


def find_compiler(language: Language) -> Compiler:
    found = next(filter(None, map(shutil.which, language.compilers)), None)
    try:
        if found is None:
            raise FileNotFoundError("not found")
        program = Path(found).absolute()
        if language.prefix_query:
            program = Path(_ask(program, language.prefix_query), "bin", program.name)
        version = _ask(program, language.version_flag)
    except (OSError, subprocess.SubprocessError) as error:
        cause = f"does not run ({error})" if found else "is not installed"
        name = " or ".join(language.compilers)
        raise BuildError(f"the compiler ({name}) {cause}; try: {language.install}") from None
    installed = installed_under(program.resolve().parents[1])
    return Compiler(program, version, (*installed, *map(Path, language.settings)))


def _ask(program: Path, flag: str) -> str:
    # From the root, so that no folder's own settings choose another toolchain.
    answer = subprocess.run(
        [program, flag], cwd="/", capture_output=True, text=True, check=True, timeout=60
    )
    return answer.stdout.partition("\n")[0]


def run_compiler(
    compiler: Compiler,
    arguments: list[str],
    *,
    sources: Path,
    scratch: Path,
    lane: Lane,
    limit_s: float,
) -> None:
    """Compile in `sources`. It can read that and the installed software, and write in `scratch`."""
    readable = [sources, *compiler.readable]
    jail = lane.sandbox.jail(scratch, readable, COMPILER_ADDRESS_SPACE, may_spawn=True)
    command = [str(compiler.program), *arguments]
    orders_file = scratch / "orders.json"
    orders_file.write_text(json.dumps({"judge": os.getpid(), "jail": asdict(jail), "run": command}))
    path = os.pathsep.join([str(compiler.program.parent), os.defpath])
    with contextlib.closing(Log()) as log:
        chaperone = subprocess.Popen(
            [*python_command("egglob.execution.chaperone"), orders_file],
            stdin=subprocess.DEVNULL,
            stdout=log.inlet,
            stderr=log.inlet,
            cwd=sources,
            env={**clean_environment(scratch), "PATH": path},
            process_group=0,
        )
        try:
            breach = _wait(chaperone, log, scratch, lane, limit_s)
        finally:
            end_group(chaperone.pid)
            chaperone.wait()
        if chaperone.returncode:
            folders.require_space(scratch)
            words = log.take().replace(f"{sources}/", "").replace(f"{scratch}/", "")
            raise BuildError(f"{breach}\n{words}".strip() or "the compiler failed without a word")


def _wait(
    chaperone: subprocess.Popen[bytes], log: Log, scratch: Path, lane: Lane, limit_s: float
) -> str:
    """Wait for the compiler, or until it passes a limit; then say which."""
    deadline = time.monotonic() + limit_s
    while chaperone.poll() is None:
        log.drain(0.01)
        lane.check_stop()
        if time.monotonic() > deadline:
            return f"did not compile within {limit_s:g} s (load_limit_s)"
        if folders.over_cap(scratch):
            return f"the compiler wrote more than {folders.SCRATCH_BYTES >> 20} MB"
    return ""
