"""In a new process, since one with threads does not fork."""

import subprocess
import sys

import pytest

from egglob.execution.cores import usable_cores
from helpers import command

pytestmark = pytest.mark.skipif(len(usable_cores()) < 2, reason="there is only one core")


def printed_by(code):
    top = "import os, signal, threading, time, psutil\n"
    top += "from egglob_reports.meanwhile import meanwhile\n"
    return subprocess.check_output([sys.executable, "-c", top + code], text=True).split()


def test_the_work_is_done_by_a_fork_where_that_is_safe():
    ask = "with meanwhile(os.getpid) as result: print(result() == os.getpid())\n"
    thread = "threading.Thread(target=time.sleep, args=[60], daemon=True).start()\n"
    assert printed_by(ask + thread + ask) == ["False", "True"]
    assert printed_by(f"signal.signal(signal.SIGCHLD, signal.SIG_IGN)\n{ask}") == ["True"]


def test_an_error_is_raised_where_it_is_seen_and_no_fork_is_left():
    code = """
try:
    with meanwhile(lambda: 1 / 0) as result: result()
except ZeroDivisionError: print("raised")
with meanwhile(lambda: time.sleep(600)): pass
print(psutil.Process().children())"""
    assert printed_by(code) == ["raised", "[]"]


def test_a_report_is_the_same_by_way_of_a_fork(run, tmp_path):
    command("report", run, "--out", tmp_path)
    for name in ("index.html", "points.csv"):
        assert (tmp_path / name).read_text() == (run / "report" / name).read_text()
