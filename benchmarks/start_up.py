"""What each start-up trick saves: the time of a start without it, over the time with it."""

import compileall
import statistics
import subprocess
from pathlib import Path

import common
import egglob
from egglob.execution.sandbox.installed import python_command

ROUNDS = 60
*PYTHON, WORKER = python_command("egglob.execution.worker.program", with_packages=False)
IMPORTS = WORKER.removesuffix("; main()")
SUPERVISOR = IMPORTS.replace("worker.program", "build.supervisor")
COMMAND = "import gc, egglob.cli; {}; import egglob.api.runs"
TRICKS = {
    "a worker's imports, with typing": (PYTHON, IMPORTS, f"import typing; {IMPORTS}"),
    "with collections.abc": (PYTHON, IMPORTS, f"import collections.abc; {IMPORTS}"),
    "with signal, for _signal": (PYTHON, IMPORTS, f"import signal; {IMPORTS}"),
    "with contextlib": (PYTHON, IMPORTS, f"import contextlib; {IMPORTS}"),
    "with pathlib": (PYTHON, IMPORTS, f"import pathlib; {IMPORTS}"),
    "a compiler's supervisor, with subprocess and json": (
        PYTHON,
        SUPERVISOR,
        f"import json, subprocess; {SUPERVISOR}",
    ),
    "a command's imports, with the usual garbage collection": (
        [PYTHON[0], "-c"],
        COMMAND.format("gc.set_threshold(50_000); import atexit; atexit.register(gc.freeze)"),
        COMMAND.format("pass"),
    ),
}


def took_ms(command: list[str]) -> float:
    return 1000 * common.seconds(lambda: subprocess.run(command, check=True))


if __name__ == "__main__":
    compileall.compile_dir(Path(egglob.__file__).parent, quiet=1)  # as pip does
    with common.workshop():
        for name, (python, *ways) in TRICKS.items():
            rounds = [[took_ms([*python, code]) for code in ways] for _ in range(ROUNDS)]
            quick, plain = map(statistics.median, zip(*rounds, strict=True))
            print(f"{name}: {plain:.1f} ms against {quick:.1f}: {plain / quick:.2f}x")
