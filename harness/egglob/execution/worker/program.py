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

from egglob.execution.sandbox.inherited import OPEN_FILES, reset_signals, signal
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
_BRIEF_NS = 10_000  # a shorter call is charged its CPU time, whether or not it blocked
_SIGSTOP = signal.SIGSTOP
_libc = ctypes.CDLL(None, use_errno=True)
_IS_PRELOADED = hasattr(_libc, "egglob_attach")
_CLOCK = REAL_CLOCK if _IS_PRELOADED else time.CLOCK_MONOTONIC
_read_clock = time.clock_gettime_ns


def main() -> NoReturn:
    started = _read_clock(_CLOCK)
    config, shortfalls = read_config(), {}
    # A counted worker has no jail here: launch.py has set it up, and the counter confines it.
    if jail := "jail" in config and Jail(**config["jail"]):
        shortfalls = reset_process(config, jail)
    os.environ.update(config["environment"])  # params may be more than exec() would pass
    memory, address = map_guarded(config["descriptor"], [Region(**r) for r in config["regions"]])
    os.close(config["descriptor"])
    control = Control.from_buffer(memory["control"])
    loader: plugins.NativeLoader | PythonLoader
    if native := bool(config["library"]):
        loader = plugins.NativeLoader(
            config["library"], config["signature"]["name"], config["linkage_advice"]
        )
    else:  # import these now, since egglob's source may lie outside the jail
        from egglob.execution.signature import Signature
        from egglob.execution.worker.python_plugin import PythonLoader

        signature, withheld = Signature(**config["signature"]), config["withheld"]
        loader = PythonLoader(
            config["folder"], config["main"], signature, memory, withheld, config["tool"]
        )
    if jail:
        pin_to_core(config["core"])
        shortfalls |= jail.enter(config["needed"])
    finish_start(config)
    plugins.buffer_output(by_line="PYTHONUNBUFFERED" not in os.environ)

    attach_clocks(control)
    control.result = address
    record_shortfalls(control, shortfalls)
    control.started_ns, control.ended_ns = started, _read_clock(_CLOCK)
    request, started = (
        _reply_and_freeze(control, control.request, loader.flush),
        _read_clock(_CLOCK),
    )
    try:
        # Keep a reference, since libc holds only a pointer to it.
        _handler = install_death_handler(control, native, loader.flush)
        plugin = loader.load()
        gc.freeze()  # no call should pay for a collection's walk through the imported modules
        control.started_ns, control.ended_ns = started, _read_clock(_CLOCK)
        _serve(plugin, control, request, loader.flush, native)
    except BaseException as error:
        record_exception(control, error, loader.describe(error))
        loader.flush()
    finally:
        os._exit(1)


def read_config() -> dict[str, Any]:
    """Read and delete the file of settings that the command line names."""
    with open(sys.argv[1], "rb") as file:
        config: dict[str, Any] = marshal.loads(file.read())
    os.unlink(file.name)
    return config


def reset_process(config: dict[str, Any], jail: Jail) -> dict[str, str]:
    """Reset the inherited limits and signals. Returns the limits that fall short."""
    die_with(config["judge"])
    shortfalls = jail.set_limits()
    reset_signals()
    return shortfalls


def finish_start(config: dict[str, Any]) -> None:
    """Take away the descriptors and variables that were only for starting."""
    if "jail" in config:
        if config["preload"]:
            os.close(config["preload"])
        os.closerange(3, OPEN_FILES)
        for path in config["keep_open"]:
            os.open(path, os.O_PATH)
    for name in ("PYTHONPATH", "LD_LIBRARY_PATH", "LD_PRELOAD"):
        os.environ.pop(name, None)


def attach_clocks(control: Control) -> None:
    if _IS_PRELOADED:
        _libc.egglob_attach(ctypes.byref(control))


def count_waits() -> None:
    """Tell the judge of all the time so far that the entry's clocks have left out."""
    if _IS_PRELOADED:
        _libc.egglob_count_waits()


def record_shortfalls(control: Control, shortfalls: dict[str, str]) -> None:
    control.message = os.fsencode(SEPARATOR.join(map(SEPARATOR.join, shortfalls.items())))


def record_exception(control: Control, error: BaseException, description: str) -> None:
    """Tell the judge what is about to end this process."""
    control.out_of_memory = isinstance(error, MemoryError) or (
        isinstance(error, OSError) and error.errno == errno.ENOMEM
    )
    if not isinstance(error, plugins.LoadError):
        kinds = (kind for kind in type(error).__mro__ if kind.__module__ == "builtins")
        control.exception = ascii(next(kinds).__name__)[1:-1][:63].encode()
    message = description.encode(errors="backslashreplace")
    control.message = message.replace(b"\0", b" ")[1 - MESSAGE_BYTES :]


def pin_to_core(core: int | None) -> None:
    """Move to the heat's core, and become the first choice of the kernel's OOM killer."""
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
    """Call the entry for each request, for ever. The entry pays for this loop, so keep it lean."""
    call, arguments, read, clock = plugin.call, control.arguments, _read_clock, _CLOCK
    set_timer, real_time, prepare = signal.setitimer, signal.ITIMER_REAL, Step.PREPARE
    # ctypes passes its own integers faster than Python's. These are views of the judge's arguments.
    offsets = range(0, ctypes.sizeof(arguments), ctypes.sizeof(ctypes.c_int64))
    views = tuple(ctypes.c_long.from_buffer(arguments, offset) for offset in offsets)
    while True:
        # An alarm() counts real time, so it must stand still for as long as the entry does.
        alarm = set_timer(real_time, 0.0)
        request = _reply_and_freeze(control, request, flush)
        while control.step == prepare:
            _prepare(plugin, control)
            request = _reply_and_freeze(control, request, flush)
        if alarm != (0.0, 0.0):
            set_timer(real_time, *alarm)
        if control.has_threads:
            _libc.egglob_count_waits()  # so that earlier waits don't count toward this call
        passed, started = views if native else arguments[:], read(clock)
        result = call(*passed)
        control.ended_ns = ended = read(clock)
        if ended - started > _BRIEF_NS:
            control.blocks = resource.getrusage(resource.RUSAGE_SELF).ru_nvcsw
        control.started_ns, control.result = started, result


def _prepare(plugin: plugins.Plugin, control: Control) -> None:
    """Run the plugin's preparation, and stamp its start and end."""
    started, collecting = _read_clock(_CLOCK), gc.isenabled()
    gc.disable()  # the entry must pay for collecting its own garbage
    plugin.prepare(*control.arguments)
    if collecting:
        gc.enable()
    control.started_ns, control.ended_ns = started, _read_clock(_CLOCK)


def _reply_and_freeze(control: Control, request: int, flush: Flush) -> int:
    """Report a step as done, and freeze until the judge asks for another. Returns that request."""
    flush()
    if control.has_threads:
        _libc.egglob_count_waits()
    control.reply = request
    while (next_request := int(control.request)) == request:
        signal.raise_signal(_SIGSTOP)
    return next_request


def install_death_handler(control: Control, native: bool, flush: Flush) -> object:
    """Record errno and flush the output when native code crashes or exits. Returns the handler.

    The handler needs the stack of the thread that failed, so it can't run if that has overflowed.
    """

    def on_death(number: int) -> None:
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
    handler = ctypes.CFUNCTYPE(None, ctypes.c_int, use_errno=True)(on_death)
    for number in fatal_signals:
        _libc.signal(number, handler)
    if native:
        _libc["__cxa_atexit"](handler, None, None)  # calls it with 0
    control.awaits_signal = True
    return handler


def die_with(parent: int) -> None:
    _libc.prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:  # it died before that took effect
        os._exit(1)
