"""cProfile for Python, and perf or valgrind for native code."""

import contextlib
import json
import os
import platform
import re
import shutil
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import psutil

from egglob.errors import InputError, JudgeError
from egglob.execution.profiling.profiler import ProfiledWorker, Profiler
from egglob.execution.sandbox.scratch import scratch_folder

# Without these, -O3 would inline a whole entry into one function.
_NO_INLINING = {
    "c": ("-fno-inline",),
    "cpp": ("-fno-inline-functions", "-fno-inline-functions-called-once"),  # not the library's
}
# valgrind does not know AVX-512.
_FOR_VALGRIND = {
    "c": ("-mno-avx512f",),
    "cpp": ("-mno-avx512f",),
    "rust": ("-Ctarget-cpu=generic",),
}
_JUDGES_OWN = re.compile("python|libffi")  # the libraries in which a worker makes its calls
_INSTALL = (
    "apt-get install linux-perf (on Ubuntu, linux-tools-generic), or apt-get install valgrind"
)


def profiler_for(language: str) -> Profiler:
    """The best profiler that works here for a language. Raises InputError if there is none."""
    if language == "python":
        return CProfile()
    refusal = Perf.refusal() if shutil.which("perf") else "perf is not installed"
    if not refusal:
        return Perf()
    if shutil.which("valgrind"):
        return Valgrind()
    raise InputError(f"--profile needs perf or valgrind, and {refusal}; try: {_INSTALL}")


def flags_for(profiler: Profiler, language: str) -> tuple[str, ...]:
    """The compiler flags that an entry needs under this profiler."""
    flags = _NO_INLINING.get(language, ())
    if isinstance(profiler, Valgrind) and platform.machine() == "x86_64":
        flags += _FOR_VALGRIND.get(language, ())
    return flags


class CProfile(Profiler):
    measure, cprofile_to = "{} s, by cProfile", "egglob-profile.json"

    @contextlib.contextmanager
    def watching(self, worker: ProfiledWorker) -> Iterator[None]:
        yield
        with contextlib.suppress(FileNotFoundError, ValueError):  # it was killed in mid-call
            rows = json.loads((worker.scratch / self.cprofile_to).read_bytes())
            for function, itself, _, calls in rows:
                self._add_cost(function, itself, calls)
            self.total += max((with_callees for _, _, with_callees, _ in rows), default=0)


class Perf(Profiler):
    """Samples native code from outside, so the worker stays confined."""

    measure = "{} samples, by perf"
    _RECORD = (
        "perf",
        "record",
        "--output=perf.data",
        "--quiet",
        "--no-buildid",
        "--no-bpf-event",  # or perf takes a second to stop
        "--event=cpu-clock:u",
        "--freq=10000",
    )
    _REPORT = (
        "perf",
        "report",
        "--input=perf.data",
        "--stdio",
        "--quiet",
        "--fields=sample,dso,symbol",
        "--field-separator=\t",
    )

    @classmethod
    def refusal(cls) -> str:
        """Why perf does not work on this machine, or ""."""
        with scratch_folder() as folder:
            tried = subprocess.run([*cls._RECORD, "true"], cwd=folder, capture_output=True)
        advice = "it may need `sysctl kernel.perf_event_paranoid=2`"
        return f"perf does not work here: {advice}" if tried.returncode else ""

    @contextlib.contextmanager
    def watching(self, worker: ProfiledWorker) -> Iterator[None]:
        with scratch_folder() as folder:
            with self._recording(worker.pid, folder):
                yield
            report = subprocess.run(self._REPORT, cwd=folder, capture_output=True)
        for line in report.stdout.decode(errors="replace").splitlines():
            if found := re.fullmatch(r"\s*(\d+)\s*\t(.*?)\s*\t\[.] (.*?)\s*", line):
                self.total += 0 if _JUDGES_OWN.search(found[2]) else int(found[1])
                if found[2] == worker.library_name and not found[3].endswith("@plt"):
                    self._add_cost(found[3], int(found[1]))

    @contextlib.contextmanager
    def _recording(self, pid: int, folder: Path) -> Iterator[None]:
        # perf records for as long as its command runs, and starts that once it has attached.
        command, pipe = [*self._RECORD, f"--pid={pid}", "cat"], subprocess.PIPE
        with subprocess.Popen(command, cwd=folder, stdin=pipe, stdout=pipe, bufsize=0) as perf:
            assert perf.stdin
            assert perf.stdout
            perf.stdin.write(b"\n")
            if not perf.stdout.readline():
                raise JudgeError("perf can't watch the entry")
            yield
            perf.communicate()


class Valgrind(Profiler):
    """Counts a worker's instructions. That is slow, and can't be done confined.

    Of its two tools that count instructions, callgrind loses the function that libffi calls.
    """

    measure = "its own {} instructions, by valgrind"
    SLOWDOWN = 50
    _FILE = "cachegrind.out"

    def launcher(self, scratch: Path) -> list[str]:
        return [
            *(shutil.which("valgrind") or "valgrind", "--tool=cachegrind", "--cache-sim=no"),
            *(f"--cachegrind-out-file={scratch / self._FILE}", f"--log-file={os.devnull}"),
        ]

    @contextlib.contextmanager
    def watching(self, worker: ProfiledWorker) -> Iterator[None]:
        process = psutil.Process(worker.pid)
        yield
        with contextlib.suppress(psutil.Error):  # it writes its file as it ends, if it has not yet
            process.terminate()
            process.resume()
            process.wait(30)
        with contextlib.suppress(FileNotFoundError):
            self._read((worker.scratch / self._FILE).read_text(errors="replace"), worker.sources)

    def _read(self, text: str, sources: Path) -> None:
        """Read cachegrind's file. A function is the entry's if any line of it is."""
        place, own = {"fl": "", "fn": ""}, set()
        costs: Counter[str] = Counter()
        for line in text.splitlines():
            key, _, value = line.partition("=")
            if key in place:
                place[key] = value
            elif cost := re.fullmatch(r"\d+ (\d+)\s*", line):
                costs[place["fn"]] += int(cost[1])
                if place["fl"].startswith(f"{sources}/"):
                    own.add(place["fn"])
        for function in own:
            self._add_cost(function, costs[function])
            self.total += costs[function]
