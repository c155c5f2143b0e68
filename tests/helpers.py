import contextlib
import gc
import json
import os
import shutil
import subprocess
import sysconfig
import textwrap
import time
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import psutil
import pytest
import typer
import yaml
from typer.testing import CliRunner

import egglob
from egglob import cli
from egglob.execution.build.languages import language_of

TESTS = Path(__file__).parent
FIXTURES = TESTS / "fixtures"
CATS = "CATS" + "X" * 12
SOON, PAST = "2999-03-15 17:00+01:00", "2001-03-15 17:00+01:00"  # for `closes`
WORDS = ["CAT", "CATS", "SCAT"]
# Not `python -m`, under which an interrupt that passed through exec() overrides the exit status.
EGGLOB = [str(Path(sysconfig.get_path("scripts"), "egglob"))]
COMMAND = typer.main.get_command(cli.app)

blank_charts = pytest.mark.usefixtures("_blank_charts")
needs_counter = pytest.mark.usefixtures("_counter")
needs_sandbox = pytest.mark.usefixtures("_sandbox")


def skip_outside_ci(reason):
    """CI installs all that the tests need, so there a lack is a failure."""
    if os.environ.get("CI") == "true":
        pytest.fail(f"{reason}, and CI may skip no such test", pytrace=False)
    pytest.skip(reason)


def needs_compiler_for(file):
    compilers = language_of(file).compilers
    if compilers and not any(map(shutil.which, compilers)):
        skip_outside_ci(f"{compilers[0]} is not installed")


def python_entry(body, top=""):
    head = "def Boggle(dimension, puzzle, dictSize, dictionary, wordsFound, privStorage):"
    body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return f"import os, sys, time\n{textwrap.dedent(top)}\n{head}\n{body}\n"


def gated(condition, body):
    """A Python entry. Where the condition holds, it waits until the test lets it go on."""
    gate = f"""
        if {condition}:
            open("waiting", "w").close()
            while os.path.exists("waiting"): time.sleep(0.002)"""
    return python_entry(f"{textwrap.dedent(gate)}\n{textwrap.dedent(body)}")


def c_entry(body, top=""):
    headers = ["errno", "fcntl", "pthread", "signal", "stdio", "stdlib", "string", "time", "unistd"]
    return (
        "#define _GNU_SOURCE\n"
        + "".join(f"#include <{name}.h>\n" for name in headers)
        + f'#include "egglob.h"\n{top}\n'
        "long Boggle(long dimension, char puzzle[], long dictSize, const char *dictionary[],"
        f" char *wordsFound[], void *privStorage) {{\n{body}\n}}\n"
    )


FINDS_CAT = python_entry("wordsFound[0] = 'CAT'\nreturn 1")
FINDS_CATS = python_entry("wordsFound[:2] = 'CAT', 'CATS'\nreturn 2")


@dataclass
class Arena:
    folder: Path

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def contest(self, files=None, *, grids=(CATS,), words=WORDS, rules=None, **keys):
        """Write a contest whose entries are `files`, unless `entries` says otherwise."""
        for name, content in (files or {}).items():
            self.write(name, content)
        self.write("words.txt", "\n".join(words))
        contest = {
            "dictionary": "words.txt",
            "entries": list(files or {}),
            "rules": {"time_limit_s": 10, "memory_mb": 512} | (rules or {}),
        }
        if "sequences" not in keys:
            contest["puzzles"] = [{"grid": grid} for grid in grids]
        given = {key: value for key, value in (contest | keys).items() if value is not None}
        return self.write("contest.yaml", yaml.safe_dump(given))

    def run(self, *arguments, out="out", sandbox=None, **keys):
        return egglob.run(self.contest(*arguments, **keys), self.folder / out, sandbox=sandbox)

    def rows(self, *arguments, **keys):
        return list(self.run(*arguments, **keys).results().itertuples())

    def logs(self, out="out"):
        from egglob.results.store.reader import StoredRun

        return [evidence.log for evidence in StoredRun(self.folder / out).evidence()]


def command(*arguments, status=0, **options):
    """Run `egglob` as a user would, in a process of its own."""
    done = subprocess.run(
        [*EGGLOB, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == status, done.stderr + done.stdout
    return done


def called(*arguments, status=0):
    """Run `egglob` without the cost of a new process. It raises errors, and logs to `caplog`."""
    with mock.patch("typer.testing._get_command", return_value=COMMAND):
        done = CliRunner().invoke(cli.app, list(map(str, arguments)), catch_exceptions=False)
    gc.enable()  # a command may take itself to be the last
    assert done.exit_code == status, done.output
    return done


def output(*arguments, status=0):
    return called(*arguments, status=status).stdout


def json_output(*arguments, status=0):
    return json.loads(output(*arguments, "--format", "json", status=status))


@contextlib.contextmanager
def started(arguments, **options):
    """A process in the background, which does not outlive the test."""
    process = psutil.Popen(list(map(str, arguments)), **options)
    try:
        yield process
    finally:
        if process.poll() is None:
            process.kill()
        process.communicate()


def wait_until(condition, seconds=30):
    start = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - start
        assert waited < seconds, "waited in vain"
        time.sleep(min(0.01 + waited / 20, 0.1))
    return result


def has_ended(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def at_gate(judge):
    """Wait until a `gated` entry waits, and return the file whose removal lets it go on.

    Returns None if the judge ends first.
    """

    def notes():
        with contextlib.suppress(psutil.Error):
            paths = [Path(child.cwd(), "waiting") for child in judge.children()]
            return list(filter(Path.exists, paths))

    found = wait_until(lambda: notes() or (judge.poll() is not None and [None]))
    return found[0]


def open_gates(judge):
    """Let every entry through, and return the judge's exit status."""
    while note := at_gate(judge):
        note.unlink()
    return judge.wait()


def git(*arguments):
    who = ["-c", "user.name=a", "-c", "user.email=a@example.org", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *who, *arguments], text=True).strip()


def commit(arena, subject, files):
    for name, content in files.items():
        arena.write(name, content)
    git("add", "--", *files)
    git("commit", "-qm", subject)
    return git("rev-parse", "HEAD")
