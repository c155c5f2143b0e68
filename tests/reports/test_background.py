"""In a new process, since one with threads does not fork."""

import os
import subprocess
import sys

import pytest

from egglob.execution.cores import usable_cores
from helpers import command

pytestmark = pytest.mark.skipif(len(usable_cores()) < 2, reason="there is only one core")


def printed_by(code):
    top = "import multiprocessing, os, signal, threading, time, psutil\n"
    top += "from egglob_reports.report import in_background\n"
    environment = os.environ | {"OPENBLAS_NUM_THREADS": "1"}  # as the command sets it
    return subprocess.check_output(
        [sys.executable, "-c", top + code], text=True, env=environment
    ).split()


def test_the_work_is_done_by_a_fork_where_that_is_safe():
    ask = "with in_background(os.getpid) as result: print(result() == os.getpid())\n"
    thread = "threading.Thread(target=time.sleep, args=[60], daemon=True).start()\n"
    assert printed_by(ask + thread + ask) == ["False", "True"]
    assert printed_by(f"signal.signal(signal.SIGCHLD, signal.SIG_IGN)\n{ask}") == ["True"]


def test_a_pools_worker_which_may_have_no_children_does_the_work_itself():
    code = """
def ask():
    with in_background(os.getpid) as result: print(result() == os.getpid())
worker = multiprocessing.get_context("fork").Process(target=ask, daemon=True)
worker.start()
worker.join()"""
    assert printed_by(code) == ["True"]


def test_an_error_is_raised_where_it_is_seen_and_no_fork_is_left():
    code = """
try:
    with in_background(lambda: 1 / 0) as result: result()
except ZeroDivisionError: print("raised")
with in_background(lambda: time.sleep(600)): pass
print(psutil.Process().children())"""
    assert printed_by(code) == ["raised", "[]"]


def test_a_report_is_the_same_by_way_of_a_fork(run, tmp_path):
    command("report", run, "--out", tmp_path)
    for name in ("index.html", "points.csv"):
        assert (tmp_path / name).read_text() == (run / "report" / name).read_text()
