"""The program that a worker runs: confine itself, load an entry, then serve calls.

The entry shares this process and could tamper with any of it. The judge therefore trusts nothing
from here that would profit an entry; see clock.py.
"""

import contextlib
import ctypes
import errno
import gc
import json
import os
import signal
import sys
import threading
import time
from pathlib import Path
from typing import NoReturn

from egglob.execution.sandbox.jail import Jail
from egglob.execution.signature import Signature
from egglob.execution.worker import plugins
from egglob.execution.worker.memory import map_guarded
from egglob.execution.worker.protocol import MESSAGE_BYTES, Control, Region, Step

_PR_SET_PDEATHSIG = 1
_libc = ctypes.CDLL(None, use_errno=True)


def main(orders_file: Path) -> NoReturn:
    started = time.monotonic_ns()
    orders = json.loads(orders_file.read_text())
    orders_file.unlink()
    _die_with(orders["judge"])
    memory, address = map_guarded(orders["descriptor"], [Region(**r) for r in orders["regions"]])
    os.close(orders["descriptor"])
    control = Control.from_buffer(memory["control"])
    signature = Signature(**orders["signature"])
    plugins.import_adapter(signature)
    if orders["profile"]:
        from egglob.execution.worker.profiled import Profiled
    _volunteer_for_oom_killer()
    if orders["core"] is not None:
        os.sched_setaffinity(0, {orders["core"]})
    shortfalls = Jail(**orders["jail"]).enter(orders["needed"])
    os.closerange(3, 1024)
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH"):
        os.environ.pop(name, None)
    plugins.buffer_output(by_line="PYTHONUNBUFFERED" not in os.environ)

    control.result, control.message = address, json.dumps(shortfalls).encode()
    control.started_ns, control.ended_ns = started, time.monotonic_ns()
    _reply(control, control.request)
    request, started = control.request, time.monotonic_ns()
    try:
        # Kept, since libc holds only a pointer to it.
        _last_words = _note_last_words(control, native=bool(orders["library"]))
        if orders["library"]:
            plugin = plugins.load_native(orders["library"], signature)
        else:
            plugin = plugins.load_python(orders["folder"], orders["main"], signature, memory)
        if orders["profile"]:
            plugin = Profiled(plugin, orders["folder"], orders["profile"])
        gc.freeze()  # no call should pay for a collection's walk through the imported modules
        control.started_ns, control.ended_ns = started, time.monotonic_ns()
        while True:
            # An alarm() counts real time, so it must stand still for as long as the entry does.
            alarm = signal.setitimer(signal.ITIMER_REAL, 0)
            _reply(control, request)
            request = control.request
            while control.step == Step.PREPARE:
                _prepare(plugin, control)
                _reply(control, request)
                request = control.request
            if any(alarm):
                signal.setitimer(signal.ITIMER_REAL, *alarm)
            _call(plugin, control)
    except BaseException as error:
        control.out_of_memory = isinstance(error, MemoryError) or (
            isinstance(error, OSError) and error.errno == errno.ENOMEM
        )
        message = plugins.describe(error, orders["folder"]).encode(errors="backslashreplace")
        control.message = message.replace(b"\0", b" ")[1 - MESSAGE_BYTES :]
        plugins.flush_output()
    finally:
        os._exit(1)


def _prepare(plugin: plugins.Plugin, control: Control) -> None:
    started, collecting = time.monotonic_ns(), gc.isenabled()
    gc.disable()  # the entry's garbage is for the entry's clock
    plugin.prepare(*control.arguments)
    if collecting:
        gc.enable()
    control.started_ns, control.ended_ns = started, time.monotonic_ns()


def _call(plugin: plugins.Plugin, control: Control) -> None:
    call, arguments, clock = plugin.call, control.arguments[:], time.monotonic_ns
    started = clock()
    result = call(*arguments)
    control.ended_ns = clock()
    control.started_ns, control.result = started, result


def _reply(control: Control, request: int) -> None:
    """Report a step as done, and freeze until the judge asks for another."""
    plugins.flush_output()
    control.reply = request
    while control.request == request:
        signal.raise_signal(signal.SIGSTOP)


def _note_last_words(control: Control, native: bool) -> object:
    """Native code that dies with ENOMEM in errno died of a refused allocation.

    The handler needs the stack of the thread that failed, so it can't run if that has overflowed.
    """

    def last_words(number: int) -> None:
        control.awaits_signal = False
        if native:
            control.out_of_memory = ctypes.get_errno() == errno.ENOMEM
            control.was_refused = ctypes.get_errno() == errno.EPERM
        if number in fatal_signals:
            _libc.signal(number, None)
            signal.raise_signal(number)

    fatal_signals = (signal.SIGSEGV, signal.SIGABRT)
    handler = ctypes.CFUNCTYPE(None, ctypes.c_int, use_errno=True)(last_words)
    for number in fatal_signals:
        _libc.signal(number, handler)
    if native:
        _libc["__cxa_atexit"](handler, None, None)  # calls it with 0
    control.awaits_signal = True
    return handler


def _die_with(judge: int) -> None:
    def watch() -> None:
        while os.getppid() == judge:
            time.sleep(0.2)
        os.killpg(0, signal.SIGKILL)

    if sys.platform == "linux":
        _libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    else:  # a frozen worker gets SIGHUP, as an orphaned group; a running one must look
        threading.Thread(target=watch, daemon=True).start()
    if os.getppid() != judge:
        os._exit(1)


def _volunteer_for_oom_killer() -> None:
    with contextlib.suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
