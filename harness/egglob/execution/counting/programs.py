"""Build the counter and the host on first use, and say what a count depends on.

The counter links to Valgrind's core, which is under the GPL. So only its source is distributed.
"""

import functools
import hashlib
import importlib.metadata
import os
import platform
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.execution.build.cache import CacheFolder, Compiled
from egglob.execution.build.languages import BY_NAME
from egglob.execution.build.toolchain import BuildError, Compiler, find_compiler
from egglob.execution.machine import cache_folder, processor
from egglob.execution.sandbox.installed import PYTHON, clean_environment, python_packages
from egglob.execution.sandbox.scratch import scratch_folder
from egglob.model import digest_of
from egglob.output.escaping import shorten

TARGET = "x86-64-v3"

_FOLDER = Path(__file__).parent
_FEATURES = {"avx2", "bmi1", "bmi2", "f16c", "fma", "movbe", "abm"}  # as /proc/cpuinfo has them
_LOAD_ADDRESS = "0x58000000"  # where Valgrind's core expects to be
_COUNTER_FLAGS = f"""
    -O2 -std=gnu17 -march={TARGET} -fno-strict-aliasing -fno-stack-protector -U_FORTIFY_SOURCE
    -DVGA_amd64 -DVGO_linux -DVGP_amd64_linux -DVGPV_amd64_linux_vanilla
    -DLOAD_ADDRESS={_LOAD_ADDRESS} -Wl,-Ttext-segment={_LOAD_ADDRESS}
    -fno-pie -no-pie -static -nodefaultlibs -nostartfiles -u _start -s
""".split()
_HOST_FLAGS = ["-O2", "-std=gnu17", "-s", "-Wl,-z,now", "-Wl,--no-as-needed", "-ldl"]
_LIBRARIES = ("libc.so.6", "libm.so.6", "libstdc++.so.6", "libgcc_s.so.1")
_PACKAGES = ("numpy", "numba", "llvmlite")

_lock = threading.Lock()


@dataclass(frozen=True, slots=True)
class Programs:
    counter: Path
    host: Path
    machine: str  # what every count depends on, in place of the processor
    python: str  # and what a Python entry's does too


def programs() -> Programs:
    """The counter and the host, built if need be. Raises InputError if this machine can't count."""
    with _lock:
        found = _build_programs(cache_folder(), shutil.which("valgrind"))
        if not (found.counter.exists() and found.host.exists()):  # the cache has been cleared
            _build_programs.cache_clear()
        return _build_programs(cache_folder(), shutil.which("valgrind"))


@functools.cache
def _build_programs(cache: Path, valgrind: str | None) -> Programs:
    _require_processor()
    headers, archives, version = _find_valgrind(valgrind)
    try:
        compiler = find_compiler(BY_NAME["c"])
    except BuildError as error:
        raise InputError(f"the counted clock builds its counter, and {error}") from None
    sources = sorted(_FOLDER.glob("counter/*.[ch]"))
    wrapped = {name for path in sources for name in re.findall(r"__wrap_(\w\w+)", path.read_text())}
    flags = [*_COUNTER_FLAGS, *(f"-Wl,--wrap={name}" for name in sorted(wrapped)), f"-I{headers}"]
    counter = _compile_cached(
        compiler, sources, [*flags, *map(str, archives), "-lgcc"], version, cache
    )
    host = _compile_cached(compiler, [_FOLDER / "host.c"], _HOST_FLAGS, "", cache)

    libraries = (Path(compiler.ask(f"-print-file-name={name}")) for name in _LIBRARIES)
    hashes = (f"{path.name} {_hash_of(path)}" for path in libraries if path.is_absolute())
    parts = [
        f"counter {counter_version()}",
        f"Valgrind {version}",
        " ".join(platform.libc_ver()),
        *hashes,
    ]
    packages = (f"{name} {importlib.metadata.version(name)}" for name in _PACKAGES)
    python = f"installation {digest_of(_python_installation())[:8]}"
    return Programs(counter, host, ", ".join(parts), ", ".join([python, *packages]))


def counter_version() -> str:
    """A hash of the counter's source, which changes whenever a count may. It needs no Valgrind."""
    others = (_FOLDER / name for name in ("host.c", "launch.py", "worker.py"))
    return _hash_of(*sorted(_FOLDER.glob("counter/*.[ch]")), *others)


def _python_installation() -> list[object]:
    """What describes this Python. It all lies in a worker's memory, so it can change a count."""
    code = _hash_of(Path(PYTHON), *sorted(_FOLDER.parent.glob("worker/*.py")))
    listings = [sorted(map(str, folder.iterdir())) for folder in python_packages()]
    return [PYTHON, sys.version, code, listings, clean_environment(Path(os.devnull))]


def _require_processor() -> None:
    if platform.machine() != "x86_64":
        here = f"{platform.system()} on {platform.machine()}"
        raise InputError(f"the counted clock needs Linux on x86-64 with valgrind, and not {here}")
    if lacking := sorted(_FEATURES.difference(processor().split())):
        raise InputError(
            f"the counted clock needs an {TARGET} processor, and this lacks {', '.join(lacking)}"
        )


def _find_valgrind(program: str | None) -> tuple[Path, list[Path], str]:
    """The headers, the libraries and the version of the installation that has this program."""
    cure = "try: apt-get install valgrind (on Fedora, valgrind-tools-devel too)"
    if program is None:
        raise InputError(f"the counted clock needs Valgrind, which is not installed; {cure}")
    real = Path(program).resolve()
    prefix = real.parents[1]
    headers = prefix / "include/valgrind"
    cores = (
        core
        for folder in ("lib*", "lib/x86_64-linux-gnu")
        for core in prefix.glob(f"{folder}/valgrind/libcoregrind-amd64-linux.a")
    )
    if not ((core := next(cores, None)) and (headers / "pub_tool_tooliface.h").exists()):
        raise InputError(f"the Valgrind in {prefix} lacks the files to build a tool with; {cure}")
    archives = [core.with_name(f"lib{name}-amd64-linux.a") for name in ("coregrind", "vex")]
    archives += core.parent.glob("libgcc-sup-amd64-linux.a")
    printed = subprocess.run([real, "--version"], capture_output=True, text=True, env={}).stdout
    return headers, archives, printed.strip().removeprefix("valgrind-")


def _compile_cached(
    compiler: Compiler, sources: Sequence[Path], flags: Sequence[str], version: str, cache: Path
) -> Path:
    key = digest_of([[path.read_text() for path in sources], flags, compiler.version, version])
    folder = CacheFolder(cache / "builds" / key[:32], {})
    if not (built := folder.library()):
        with scratch_folder() as scratch:
            files = [str(path) for path in sources if path.suffix == ".c"]
            command = [str(compiler.program), *files, *flags, "-o", f"{scratch}/program"]
            done = subprocess.run(command, capture_output=True, text=True, errors="replace")
            if done.returncode:
                problem = shorten(done.stderr, 1000)
                raise JudgeError(f"the counted clock does not build here: {problem}")
            built = folder.add_library((scratch / "program").read_bytes(), Compiled(""))
    folder.require_executable()
    built[0].chmod(0o755)
    return built[0]


def _hash_of(*paths: Path) -> str:
    return hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()[:8]
