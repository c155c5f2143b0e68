"""Build C and C++ with gcc's address and undefined-behaviour sanitizers, and read their reports."""

import contextlib
import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from egglob.errors import InputError
from egglob.execution.build.cache import CacheFolder
from egglob.execution.build.includes import STAND_INS
from egglob.execution.build.toolchain import Compiler
from egglob.model import Cause, Finding, Verdict

#: No entry may ask for these itself.
FLAGS = (
    "-fsanitize=address,undefined",
    "-fno-sanitize-recover=all",
    "-fno-sanitize=object-size",  # the address sanitizer says more of the same faults
    "-O1",
    "-fno-omit-frame-pointer",
)

_REPORT = "egglob-sanitizer"  # in the scratch folder, with the worker's id after it
_OPTIONS = (
    "detect_leaks=0:allocator_may_return_null=1:quarantine_size_mb=64"
    ":handle_segv=2:handle_sigfpe=2:handle_sigbus=2:handle_sigill=2:handle_abort=2"  # 2: over ours
)
_FRAMES = 'stack_trace_format="#%n|%s|%l|%f"'  # the usual one can't be read if a name has a space
_UNDEFINED = re.compile(r":\d+:\d+: runtime error: (.*)")
_ADDRESS = re.compile(r"ERROR: AddressSanitizer: (.*?)(?: on |:| \(|$)", re.MULTILINE)
_FRAME = re.compile(r"#\d+\|(?P<file>.*?)\|(?P<line>\d+)\|(?P<function>.*)")
_USEFUL_LINE = re.compile(
    r"(?:==\d+==|0x\w+ (?=is located))?(.*(?:of size|is located|here:|Hint|caused by).*)"
)
_MOST_FRAMES = 8
_MOST_LINES, _MOST_BYTES = 2000, 2**20  # of a report, which an entry can forge


def require_support(compiler: Compiler, flags: Sequence[str]) -> None:
    if FLAGS[0] in flags and ("clang" in compiler.version or not _find(compiler, "libasan.so")):
        raise InputError(f"--sanitize needs gcc and its libasan, and this is {compiler.version}")


def libraries_for(compiler: Compiler, flags: Sequence[str], built: Path) -> tuple[Path, ...]:
    """What a worker must load before all else, if these flags ask for the sanitizers."""
    if FLAGS[0] not in flags:
        return ()
    # By the name that the entry was linked with, since libasan.so may be a linker script.
    linked = re.search(rb"libasan\.so[.\d]*", built.read_bytes())
    # The sanitizer looks for the C++ library's `throw` as it starts, and Python has none.
    names = (linked[0].decode() if linked else "libasan.so", "libstdc++.so.6")
    return tuple(filter(None, (_find(compiler, name) for name in names)))


def _find(compiler: Compiler, library: str) -> Path | None:
    path = Path(compiler.ask(f"-print-file-name={library}"))
    return path if path.is_absolute() else None


def environment(libraries: Sequence[Path], scratch: Path) -> dict[str, str]:
    if not libraries:
        return {}
    return {
        "ASAN_OPTIONS": f'{_OPTIONS}:{_FRAMES}:log_path="{scratch / _REPORT}"',
        "UBSAN_OPTIONS": f"print_stacktrace=1:{_FRAMES}",
    }


def report(scratch: Path, log: str, build: CacheFolder) -> tuple[Finding | None, str]:
    """The fault that a sanitizer found, if any, and the log without its report."""
    written = b""
    for path in scratch.glob(f"{_REPORT}.*"):
        with contextlib.suppress(OSError), path.open("rb") as stream:
            written += stream.read(_MOST_BYTES - len(written))
    text = written.decode(errors="replace")
    log = log.replace("AddressSanitizer:DEADLYSIGNAL\n", "")
    if found := _ADDRESS.search(text):
        return _finding_from(f"AddressSanitizer: {found[1]}", text[found.end() :], build), log
    # With the address sanitizer on, the undefined-behaviour one writes only to the log.
    if matches := list(_UNDEFINED.finditer(log)):
        found = matches[-1]
        before = log[: found.start()]
        file = max((name for name in build.files if before.endswith(name)), key=len, default="")
        own = before.removesuffix(file) if file else before[: before.rfind("\n") + 1]
        own = own.removesuffix("./").removesuffix(f"{build.sources}/")
        return _finding_from(f"undefined behaviour: {found[1]}", log[found.end() :], build), own
    return None, log


def _finding_from(fault: str, rest: str, build: CacheFolder) -> Finding:
    """The finding for a sanitizer's report, with only the entry's own frames."""
    lines, places, frames = [], [], 0
    for line in rest[:_MOST_BYTES].splitlines()[1:_MOST_LINES]:
        if frame := _FRAME.fullmatch(line):
            file = frame["file"].removeprefix(f"{build.sources}/").removeprefix("./")
            is_own = file in build.files and not file.startswith(STAND_INS)
            if is_own and (frames := frames + 1) <= _MOST_FRAMES:
                places.append(f"{file}:{frame['line']}")
                lines.append(f"  {places[-1]}, in {frame['function']}")
        elif useful := _USEFUL_LINE.fullmatch(line[:1000]):
            plain = re.sub(r" (at 0x\w+|\[0x.*\)|(by |of )?thread T\d+)", "", useful[1])
            lines.append(re.sub(r"^(Address 0x\w+ )?is ", "the address is ", plain))
            frames = 0
    once_each = (line for line, _ in itertools.groupby(lines))  # for a recursion
    quote = "\n".join([": ".join([*places[:1], fault]), *once_each])
    return Finding(Verdict.CRASH, cause=Cause.SANITIZER, quote=quote, place="".join(places[:1]))
