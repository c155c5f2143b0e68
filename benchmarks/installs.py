"""Installations to measure: this checkout, or a revision of it."""

import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

CHECKOUT = Path(__file__).parents[1]


class Cost(NamedTuple):
    seconds: float
    peak_mb: float  # of the largest process
    output: str


@dataclass(frozen=True)
class Install:
    """Pip compiles its modules, as it does for a user. An editable one may lack that."""

    folder: Path

    @classmethod
    def of_revision(cls, revision: str, home: Path) -> Self:
        if not (install := cls(home / revision)).command.exists():
            install._pip(f"git+{CHECKOUT.as_uri()}@{revision}")
        return install

    @classmethod
    def of_checkout(cls, home: Path) -> Self:
        install = cls(home / "checkout")
        install._pip(str(CHECKOUT))
        return install

    @property
    def command(self) -> Path:
        return self.folder / "bin/egglob"

    def run(self, *arguments: object, cache: Path | None = None) -> Cost:
        """An `egglob` command. `cache` stands in for the caches of builds and of fonts."""
        cache = cache or self.folder / "cache"
        environment = os.environ | dict.fromkeys(["EGGLOB_CACHE_DIR", "MPLCONFIGDIR"], str(cache))
        printed, said = self.folder / "stdout", self.folder / "stderr"
        with printed.open("wb") as stdout, said.open("wb") as stderr:
            start = time.perf_counter()
            process = subprocess.Popen(
                [self.command, *map(str, arguments)], stdout=stdout, stderr=stderr, env=environment
            )
            _, process.returncode, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
        if process.returncode:
            raise SystemExit(f"{self.command} {arguments} failed:\n{said.read_text()[-2000:]}")
        return Cost(seconds, usage.ru_maxrss / 1024, printed.read_text())

    def python_s(self, code: str) -> float:
        """How long its Python takes to run this."""
        start = time.perf_counter()
        subprocess.run([self.folder / "bin/python", "-c", code], check=True)
        return time.perf_counter() - start

    def _pip(self, requirement: str) -> None:
        subprocess.run([sys.executable, "-m", "venv", self.folder], check=True)
        subprocess.run([self.folder / "bin/pip", "install", "--quiet", requirement], check=True)
