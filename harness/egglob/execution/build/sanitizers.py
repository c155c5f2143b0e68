"""Build C and C++ with gcc's address and undefined-behaviour sanitizers, and read their reports."""

import itertools
import re
from collections.abc import Sequence
from pathlib import Path

from egglob.errors import InputError
from egglob.execution.build.cache import CacheFolder
from egglob.execution.build.toolchain import Compiler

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
    "detect_leaks=0:allocator_may_return_null=1:print_stacktrace=1:quarantine_size_mb=64"
    ":handle_segv=2:handle_sigfpe=2:handle_sigbus=2:handle_sigill=2:handle_abort=2"  # 2: over ours
)
_UNDEFINED = re.compile(r"(?m)^.*: runtime error: (.*)\n(?:.*\n)*")
_ADDRESS = re.compile(r"ERROR: AddressSanitizer: (.*?)(?: on |:| \(|$)", re.MULTILINE)
_FRAME = re.compile(r"\s+#\d+ 0x\w+ (?:in (.*) (\S+):(\d+)(?::\d+)?$)?")
_TELLING = re.compile(
    r"(?:==\d+==|0x\w+ (?=is located))?(.*(?:of size|is located|here:|Hint|caused by).*)"
)
_MOST_FRAMES = 8


def libraries_for(compiler: Compiler, flags: Sequence[str]) -> tuple[Path, ...]:
    """What a worker must load before all else, if these flags ask for the sanitizers."""
    if FLAGS[0] not in flags:
        return ()
    # The sanitizer looks for the C++ library's `throw` as it starts, and Python has none.
    names = ("libasan.so", "libstdc++.so.6")
    address, cpp = (Path(compiler.ask(f"-print-file-name={name}")) for name in names)
    if "clang" in compiler.version or not address.is_absolute():
        raise InputError(f"--sanitize needs gcc and its libasan, and this is {compiler.version}")
    return (address, cpp) if cpp.is_absolute() else (address,)


def environment(libraries: Sequence[Path], scratch: Path) -> dict[str, str]:
    if not libraries:
        return {}
    return {
        "LD_PRELOAD": " ".join(map(str, libraries)),
        "ASAN_OPTIONS": f'{_OPTIONS}:log_path="{scratch / _REPORT}"',
        "UBSAN_OPTIONS": "print_stacktrace=1",
    }


def report(scratch: Path, log: str, build: CacheFolder) -> str:
    """Why the worker died, with only the entry's own frames. Empty if no sanitizer ended it."""
    text = "".join(path.read_text(errors="replace") for path in scratch.glob(f"{_REPORT}.*"))
    if found := _ADDRESS.search(text):
        fault = f"AddressSanitizer: {found[1]}"
    elif found := _UNDEFINED.search(text := text + log):
        fault = f"undefined behaviour: {found[1]}"
    else:
        return ""
    lines, places, frames = [], [], 0
    for line in text[found.start() :].splitlines()[1:]:
        if frame := _FRAME.match(line):
            file = (frame[2] or "").removeprefix(f"{build.sources}/").removeprefix("./")
            if file in build.files and (frames := frames + 1) <= _MOST_FRAMES:
                places.append(f"{file}:{frame[3]}")
                lines.append(f"  {places[-1]}, in {frame[1]}")
        elif telling := _TELLING.fullmatch(line):
            plain = re.sub(r" (at 0x\w+|\[0x.*\)|(by |of )?thread T\d+)", "", telling[1])
            lines.append(re.sub(r"^(Address 0x\w+ )?is ", "the address is ", plain))
            frames = 0
    once_each = (line for line, _ in itertools.groupby(lines))  # for a recursion
    return "\n".join([f"{places[0]}: {fault}" if places else fault, *once_each])


def without_report(log: str) -> str:
    return _UNDEFINED.sub("", log).replace("AddressSanitizer:DEADLYSIGNAL\n", "")
