"""Start a live contest's two processes: the judge, and the web server on its own core."""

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
from typing import Any

from egglob.errors import InputError, JudgeError
from egglob.execution.cores import claim_core, pinned, usable_cores
from egglob.judging.executors import RunOptions, executor_for
from egglob.lifecycle.running import read_live_plan, store_roster
from egglob.lifecycle.turn import describe_longest_times
from egglob.results.store.opening import SERVING, connect, leave_wal_mode, lock_folder, writable
from egglob.results.store.reader import StoredRun
from egglob.serve.judge import LiveJudge
from egglob.serve.snapshot import Snapshot
from egglob_reports.anonymity import publishing

log = logging.getLogger(__name__)

_PACKAGES = ("cachetools", "fastapi", "uvicorn", "python_multipart")
_LOCK_WAIT_S = 2  # for the previous server to end


def serve(
    contest: Path,
    folder: Path,
    address: tuple[str, int],
    options: RunOptions,
    anonymous: bool,
    ready: Callable[[str], None],
) -> None:
    """Serve until interrupted. `ready` is called with the page's URL."""
    if not all(map(importlib.util.find_spec, _PACKAGES)):
        raise InputError("a server needs more packages: in a clone, pip install '.[serve]'")
    plan = read_live_plan(folder, contest)
    has_spare_core = len(usable_cores()) > (0 if options.scheduler else options.jobs)
    try:
        with (
            lock_folder(folder / SERVING, "another server has this run", _LOCK_WAIT_S),
            _listen(*address) as listener,
            _web_process(folder, listener, has_spare_core) as send,
        ):
            with executor_for(None, plan.rules, options, ()):
                pass  # fail early if entries can't be confined
            with writable(folder) as database:
                store_roster(database, plan, folder)
            with contextlib.closing(connect(folder)) as database:
                with publishing(folder, anonymous=anonymous):
                    judge = LiveJudge(contest, folder, options, database, send)
                judge.start()
                if not has_spare_core:
                    log.warning("the web has no core of its own, so it may slow the entries")
                log.info("%s", describe_longest_times(plan))
                ready(_url_of(listener))
                if not StoredRun(folder).events.has_tokens():
                    log.warning("nobody has a token for %s yet; `egglob invite` gives them", folder)
                while True:
                    judge.step()
    finally:
        with contextlib.suppress(sqlite3.Error), contextlib.closing(connect(folder)) as database:
            leave_wal_mode(database, folder)


def _listen(host: str, port: int) -> socket.socket:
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


def _url_of(listener: socket.socket) -> str:
    host, port, *_ = listener.getsockname()
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


@contextlib.contextmanager
def _web_process(
    folder: Path, listener: socket.socket, claims_core: bool
) -> Iterator[Callable[[Snapshot], None]]:
    """Start the web server, and yield a function that sends it a snapshot.

    If that process ends, the judge is interrupted. It is forked before the judge has any thread or
    connection, and inherits the server's lock, so a new server waits until the port is free.
    """
    context = multiprocessing.get_context("fork")
    reader, writer = context.Pipe(duplex=False)
    arguments = (folder, listener, claims_core, reader, writer)
    web = context.Process(target=run_web_server, args=arguments)
    web.start()
    reader.close()
    is_ending, has_died, sent = threading.Event(), threading.Event(), dict[str, object]()

    def watch() -> None:
        wait([web.sentinel])
        if not is_ending.is_set():
            has_died.set()
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)

    def send(snapshot: Snapshot) -> None:
        """Send only the fields that have changed, since an edition's downloads may be large."""
        fields = snapshot._asdict()
        writer.send({name: value for name, value in fields.items() if value is not sent.get(name)})
        sent.update(fields)

    try:
        threading.Thread(target=watch, daemon=True).start()
        yield send
    except KeyboardInterrupt:
        if has_died.is_set():
            cure = "What was stored is safe: start it again"
            raise JudgeError(f"the web's process has ended. {cure}") from None
        raise
    finally:
        is_ending.set()
        writer.close()
        web.join()


def run_web_server(
    folder: Path,
    listener: socket.socket,
    claims_core: bool,
    pipe: Connection,
    other_end: Connection,
) -> None:
    other_end.close()
    os.setpgid(0, 0)  # Ctrl-C is for the judge alone
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    latest = LatestSnapshot()
    with contextlib.ExitStack() as cleanup:
        if claims_core:
            core = cleanup.enter_context(claim_core())
            cleanup.enter_context(pinned({core}))
        threading.Thread(target=latest.receive, args=[pipe], daemon=True).start()
        from egglob.serve.web.app import run

        run(folder, listener, latest.get)


class LatestSnapshot:
    """The newest snapshot that the judge has sent."""

    def __init__(self) -> None:
        self._received = threading.Event()

    def get(self) -> Snapshot:
        self._received.wait()
        return self._snapshot

    def receive(self, pipe: Connection) -> None:
        """Receive snapshots until the judge ends, and then exit the process.

        An abrupt exit is safe, since every upload is stored before it is acknowledged.
        """
        fields: dict[str, Any] = {}
        with contextlib.suppress(EOFError, OSError):
            while True:
                fields |= pipe.recv()
                self._snapshot = Snapshot(**fields)
                self._received.set()
        os._exit(0)
