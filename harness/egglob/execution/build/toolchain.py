"""Find a language's compiler."""

import functools
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from egglob.errors import JudgeError, ShortageError
from egglob.execution.build.languages import Language
from egglob.execution.resources import is_shortage
from egglob.execution.sandbox.installed import installed_under
from egglob.model import Cause, Finding, Phase, Verdict
from egglob.output.escaping import inert


class BuildError(Exception):
    """The entry can't be built."""

    def __init__(self, cause: Cause, reason: str = "", quote: str = "") -> None:
        self.finding = Finding(
            Verdict.BUILD_ERROR, reason, phase=Phase.BUILDING, cause=cause, quote=inert(quote)
        )

    def __str__(self) -> str:
        return self.finding.detail


@dataclass(frozen=True, slots=True)
class Compiler:
    program: Path
    version: str
    readable: tuple[Path, ...]

    def ask(self, flag: str) -> str:
        """The first line that the compiler prints for a flag such as -print-file-name."""
        return _run(self.program, flag).stdout.partition("\n")[0]

    def succeeds_with(self, *arguments: str) -> bool:
        return _run(self.program, *arguments).returncode == 0


def for_target(target: str, command: Iterable[str]) -> list[str]:
    """The command, with each flag for the native processor changed to one for `target`."""
    fixed = {
        # Valgrind does a fused multiply-add one lane at a time, ten times as slowly as the two.
        "-march=native": [f"-march={target}", "-ffp-contract=off"],
        "-Ctarget-cpu=native": [f"-Ctarget-cpu={target}"],
    }
    if target == "native":
        return list(command)
    return [flag for part in command for flag in fixed.get(part, [part])]


def find_compiler(language: Language) -> Compiler:
    """The first installed compiler for a language. Raises BuildError if there is none."""
    found = next(filter(None, map(shutil.which, language.compilers)), None)

    def answer(program: Path, flag: str) -> str:
        return _first_line(program, flag, program.stat().st_ctime_ns)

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
        problem = f"the compiler ({name}) {cause}; try: {language.install}"
        raise BuildError(Cause.NO_COMPILER, quote=problem) from None
    installed = installed_under(program.resolve().parents[1])
    return Compiler(program, version, (*installed, *map(Path, language.settings)))


@functools.cache  # each sequence builds anew, if only from the cache
def _first_line(program: Path, flag: str, _installed_at: int) -> str:
    done = _run(program, flag)
    done.check_returncode()
    return done.stdout.partition("\n")[0]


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
