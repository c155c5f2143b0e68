"""The program that a worker runs: confine itself, load an entry, then serve calls.

The entry shares this process and could tamper with any of it. The judge therefore trusts nothing
from here that would profit an entry; see clock.py.

A worker starts for each sequence and after each crash, so for a native entry it imports little. By
benchmarks/start_up.py it would take 1.5x as long to start with typing, 1.4x with pathlib, 1.2x with
collections.abc, and 1.1x with contextlib.
"""

from __future__ import annotations

import ctypes
import errno
import gc
import marshal
import os
import resource
import sys
import time

from egglob.execution.sandbox.inherited import reset_signals, signal
from egglob.execution.sandbox.jail import Jail
from egglob.execution.worker import plugins
from egglob.execution.worker.memory import map_guarded
from egglob.execution.worker.protocol import (
    MESSAGE_BYTES,
    REAL_CLOCK,
    SEPARATOR,
    Control,
    Region,
    Step,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    Flush = Callable[[], None]

_PR_SET_PDEATHSIG = 1
_BRIEF_NS = 10_000  # such a call is charged its CPU time anyway, with the cost of waking
_SIGSTOP = signal.SIGSTOP
_libc = ctypes.CDLL(None, use_errno=True)
_IS_PRELOADED = hasattr(_libc, "egglob_attach")
_CLOCK = REAL_CLOCK if _IS_PRELOADED else time.CLOCK_MONOTONIC
_read_clock = time.clock_gettime_ns


def main() -> NoReturn:
    started = _read_clock(_CLOCK)
    orders, shortfalls = read_orders(), {}
    # A counted worker has none: its launcher has set it up, and its counter will confine it.
    if jail := "jail" in orders and Jail(**orders["jail"]):
        shortfalls = set_up_process(orders, jail)
    os.environ.update(orders["environment"])  # params may be more than exec() would pass
    memory, address = map_guarded(orders["descriptor"], [Region(**r) for r in orders["regions"]])
    os.close(orders["descriptor"])
    control = Control.from_buffer(memory["control"])
    loader: plugins.NativeLoader | PythonLoader
    if native := bool(orders["library"]):
        loader = plugins.NativeLoader(
            orders["library"], orders["signature"]["name"], orders["linkage_advice"]
        )
    else:  # our own source may lie outside the jail, so all of it is imported now
        from egglob.execution.signature import Signature
        from egglob.execution.worker.python_plugin import PythonLoader

        signature = Signature(**orders["signature"])
        loader = PythonLoader(
            orders["folder"],
            orders["main"],
            signature,
            memory,
            orders["withheld"],
            orders["tool"],
        )
    if jail:
        take_place(orders["core"])
        shortfalls |= jail.enter(orders["needed"])
        os.closerange(3, 1024)
        for path in orders["held"]:
            os.open(path, os.O_PATH)
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "LD_PRELOAD"):
        os.environ.pop(name, None)
    plugins.buffer_output(by_line="PYTHONUNBUFFERED" not in os.environ)

    if _IS_PRELOADED:
        _libc.egglob_attach(ctypes.byref(control))
    control.result = address
    control.message = os.fsencode(SEPARATOR.join(map(SEPARATOR.join, shortfalls.items())))
    control.started_ns, control.ended_ns = started, _read_clock(_CLOCK)
    request, started = _reply(control, control.request, loader.flush), _read_clock(_CLOCK)
    try:
        # Kept, since libc holds only a pointer to it.
        _last_words = _note_last_words(control, native, loader.flush)
        plugin = loader.load()
        gc.freeze()  # no call should pay for a collection's walk through the imported modules
        control.started_ns, control.ended_ns = started, _read_clock(_CLOCK)
        _serve(plugin, control, request, loader.flush, native)
    except BaseException as error:
        control.out_of_memory = isinstance(error, MemoryError) or (
            isinstance(error, OSError) and error.errno == errno.ENOMEM
        )
        if not isinstance(error, plugins.LoadError):
            kinds = (kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
            control.exception = ascii(next(kinds).__name__)[1:-1][:63].encode()
        message = loader.describe(error).encode(errors="backslashreplace")
        control.message = message.replace(b"\0", b" ")[1 - MESSAGE_BYTES :]
        loader.flush()
    finally:
        os._exit(1)


def read_orders() -> dict[str, Any]:
    with open(sys.argv[1], "rb") as file:
        orders: dict[str, Any] = marshal.loads(file.read())
    os.unlink(file.name)
    return orders


def set_up_process(orders: dict[str, Any], jail: Jail) -> dict[str, str]:
    """Undo what it has inherited. Returns the shortfalls of its limits."""
    _die_with(orders["judge"])
    for descriptor in orders.get("spent", ()):
        os.close(descriptor)
    shortfalls = jail.set_limits()
    reset_signals()
    return shortfalls


def take_place(core: int | None) -> None:
    """Move to the heat's core, and to the head of the queue for the kernel's OOM killer."""
    if core is not None:
        os.sched_setaffinity(0, {core})
    try:
        with open("/proc/self/oom_score_adj", "w") as score:
            score.write("1000")
    except OSError:
        pass


def _serve(
    plugin: plugins.Plugin, control: Control, request: int, flush: Flush, native: bool
) -> NoReturn:
    """Make calls until the worker dies. The entry pays for this loop, so it does little."""
    call, arguments, read, clock = plugin.call, control.arguments, _read_clock, _CLOCK
    set_timer, real_time, prepare = signal.setitimer, signal.ITIMER_REAL, Step.PREPARE
    # ctypes passes its own integers faster than Python's, and these follow what the judge writes.
    offsets = range(0, ctypes.sizeof(arguments), ctypes.sizeof(ctypes.c_int64))
    views = tuple(ctypes.c_long.from_buffer(arguments, offset) for offset in offsets)
    while True:
        # An alarm() counts real time, so it must stand still for as long as the entry does.
        alarm = set_timer(real_time, 0.0)
        request = _reply(control, request, flush)
        while control.step == prepare:
            _prepare(plugin, control)
            request = _reply(control, request, flush)
        if alarm != (0.0, 0.0):
            set_timer(real_time, *alarm)
        if control.has_threads:
            _libc.egglob_count_waits()  # those before this call are not its own
        given, started = views if native else arguments[:], read(clock)
        result = call(*given)
        control.ended_ns = ended = read(clock)
        if ended - started > _BRIEF_NS:
            control.blocks = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
        control.started_ns, control.result = started, result


def _prepare(plugin: plugins.Plugin, control: Control) -> None:
    started, collecting = _read_clock(_CLOCK), gc.isenabled()
    gc.disable()  # the entry's garbage is for the entry's clock
    plugin.prepare(*control.arguments)
    if collecting:
        gc.enable()
    control.started_ns, control.ended_ns = started, _read_clock(_CLOCK)


def _reply(control: Control, request: int, flush: Flush) -> int:
    """Report a step as done, and freeze until the judge asks for another. Returns that request."""
    flush()
    if control.has_threads:
        _libc.egglob_count_waits()
    control.reply = request
    while (asked := int(control.request)) == request:
        signal.raise_signal(_SIGSTOP)
    return asked


def _note_last_words(control: Control, native: bool, flush: Flush) -> object:
    """Set handlers that record errno as native code dies, and flush its output.

    The handler needs the stack of the thread that failed, so it can't run if that has overflowed.
    """

    def last_words(number: int) -> None:
        control.awaits_signal = False
        if native:
            control.out_of_memory = ctypes.get_errno() == errno.ENOMEM
            control.was_refused = ctypes.get_errno() == errno.EPERM
        if number in fatal_signals:
            _libc.signal(number, None)
            if native:
                flush()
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
    _libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != judge:  # it died before that took effect
        os._exit(1)
