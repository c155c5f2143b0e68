"""Start a live contest's two processes: the judge, and the web's, on a core of its own."""

import contextlib
import importlib.util
import logging
import multiprocessing
import os
import signal
import socket
import sqlite3
import threading
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection, wait
from pathlib import Path

from egglob.errors import InputError, JudgeError
from egglob.execution.cores import claim_core, pinned, usable_cores
from egglob.judging.contest import RunOptions, place_for
from egglob.lifecycle.turn import longest_times
from egglob.results.store.opening import SERVING, connect, leave_one_file, lock_folder, writable
from egglob.results.store.reader import StoredRun
from egglob.serve.invitations import live_plan_for, store_roster
from egglob.serve.judge import Judge
from egglob.serve.snapshot import Snapshot
from egglob_reports.anonymity import publishing

log = logging.getLogger(__name__)

_PACKAGES = ("cachetools", "fastapi", "uvicorn", "python_multipart")
_LAST_SERVERS_END_S = 2


def serve(
    contest: Path,
    folder: Path,
    address: tuple[str, int],
    options: RunOptions,
    anonymous: bool,
    ready: Callable[[str], None],
) -> None:
    """Serve until interrupted. `ready` is given the page's address."""
    if not all(map(importlib.util.find_spec, _PACKAGES)):
        raise InputError("a server needs more packages: in a clone, pip install '.[serve]'")
    plan = live_plan_for(folder, contest)
    has_spare_core = len(usable_cores()) > (0 if options.scheduler else options.jobs)
    try:
        with (
            lock_folder(folder / SERVING, "another server has this run", _LAST_SERVERS_END_S),
            _listening(*address) as listener,
            _web_process(folder, listener, has_spare_core) as send,
        ):
            with place_for(None, plan.rules, options, ()):
                pass  # it refuses if entries can't be confined
            with writable(folder) as database:
                store_roster(database, plan, folder)
            with contextlib.closing(connect(folder)) as database:
                with publishing(folder, anonymous=anonymous):
                    judge = Judge(contest, folder, options, database, send)
                judge.start()
                if not has_spare_core:
                    log.warning("the web has no core of its own, so it may slow the entries")
                log.info("%s", longest_times(plan))
                ready(_page_of(listener))
                if not StoredRun(folder).events.has_tokens():
                    log.warning("nobody has a token for %s yet; `egglob invite` gives them", folder)
                while True:
                    judge.step()
    finally:
        with contextlib.suppress(sqlite3.Error), contextlib.closing(connect(folder)) as database:
            leave_one_file(database, folder)


def _listening(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(
            f"can't listen on {host} at port {port}: {cause}; see --host and --port"
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or a body waits 40 ms
    return listener


def _page_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


@contextlib.contextmanager
def _web_process(
    folder: Path, listener: socket.socket, claims_core: bool
) -> Iterator[Callable[[Snapshot], None]]:
    """Give the means to publish a snapshot. If the process ends, so does the judge, at once.

    It is forked before the judge has any thread or connection. It keeps the server's lock too, so
    a new server waits until the port is free.
    """
    context = multiprocessing.get_context("fork")
    theirs, ours = context.Pipe(duplex=False)
    web = context.Process(target=_be_the_web, args=(folder, listener, claims_core, theirs, ours))
    web.start()
    theirs.close()
    is_ending, has_died = threading.Event(), threading.Event()

    def watch() -> None:
        wait([web.sentinel])
        if not is_ending.is_set():
            has_died.set()
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)

    try:
        threading.Thread(target=watch, daemon=True).start()
        yield ours.send
    except KeyboardInterrupt:
        if has_died.is_set():
            cure = "What was stored is safe: start it again"
            raise JudgeError(f"the web's process has ended. {cure}") from None
        raise
    finally:
        is_ending.set()
        ours.close()
        web.join()


def _be_the_web(
    folder: Path,
    listener: socket.socket,
    claims_core: bool,
    pipe: Connection,
    other_end: Connection,
) -> None:
    other_end.close()
    os.setpgid(0, 0)  # Ctrl-C is for the judge alone
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    latest = Latest()
    with contextlib.ExitStack() as held:
        if claims_core and (core := held.enter_context(claim_core())) is not None:
            held.enter_context(pinned({core}))
        threading.Thread(target=latest.follow, args=[pipe], daemon=True).start()
        from egglob.serve.web.app import run

        run(folder, listener, latest.get)


class Latest:
    """The newest snapshot that the judge has sent."""

    def __init__(self) -> None:
        self._has_one = threading.Event()

    def get(self) -> Snapshot:
        self._has_one.wait()
        return self._snapshot

    def follow(self, pipe: Connection) -> None:
        """End the process when the judge ends. No answer is given before its facts are stored."""
        with contextlib.suppress(EOFError, OSError):
            while True:
                self._snapshot: Snapshot = pipe.recv()
                self._has_one.set()
        os._exit(0)
