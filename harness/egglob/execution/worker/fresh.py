"""The program that a worker for programs runs. Each of its children confines itself, stops until
the judge has written the puzzle, and then becomes the entry.
"""

from __future__ import annotations

import atexit
import ctypes
import gc
import os

from egglob.execution.sandbox.inherited import (
    IGNORED_BY_PYTHON,
    PROGRAM_STACK_BYTES,
    deepen_stack,
    signal,
)
from egglob.execution.sandbox.jail import Jail
from egglob.execution.worker import forks, program
from egglob.execution.worker.memory import map_guarded
from egglob.execution.worker.protocol import Control

TYPE_CHECKING = False  # with typing, a worker takes 1.5x as long to start
if TYPE_CHECKING:
    from typing import Any


def main() -> None:
    config = program.read_config()
    os.environ.update(config["environment"])
    control = Control.from_buffer(map_guarded(config["descriptor"], [])[0]["control"])
    _keep_for_ever(control)
    if config["library"]:
        _run_executable(config, control)
    else:
        _run_script(config, control)


def start_settings(control: int, library: int, is_counted: bool) -> dict[str, str]:
    """The environment for preload/program.c, which closes these two descriptors."""
    return {"EGGLOB_START": f"{control} {library} {PROGRAM_STACK_BYTES} {is_counted:d}"}


def _run_executable(config: dict[str, Any], control: Control) -> None:
    jail, environment = Jail(**config["jail"]), dict(os.environ)
    if config["preload"]:
        environment |= start_settings(config["descriptor"], config["preload"], is_counted=False)
    else:
        os.close(config["descriptor"])
    for name in [name for name in environment if name.startswith(("PYTHON", "NUMBA"))]:
        del environment[name]
    launch = jail.launcher([*config["launcher"], config["library"]], environment)
    _fork_confined(config, jail, control)
    for number in IGNORED_BY_PYTHON:
        signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(signal.SIGSTOP)
    launch()


def _run_script(config: dict[str, Any], control: Control) -> None:
    """Run a Python entry. This returns, so that Python ends it as it would any script."""
    from egglob.execution.worker.python_plugin import Script  # now, as it may lie outside the jail

    os.close(config["descriptor"])
    script = Script(config["folder"], config["main"], config["withheld"], config["tool"])
    if "jail" in config:  # or else launch.py has forked it, and the counter confines it
        _fork_confined(config, Jail(**config["jail"]), control)
    program.finish_start(config)
    deepen_stack()
    _keep_for_ever(program.install_death_handler(control, native=False, flush=lambda: None))
    atexit.register(program.count_waits)
    try:
        plugin = script.load()
        gc.freeze()  # the entry should not pay, as it ends, to collect what the worker made
        signal.raise_signal(signal.SIGSTOP)
        program.attach_clocks(control)
        plugin.call()
    except SystemExit:
        raise
    except BaseException as error:
        program.record_exception(control, error, script.describe(error))
        os._exit(1)


def _keep_for_ever(value: object) -> None:
    """For what C code may use while Python ends."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(value))


def _fork_confined(config: dict[str, Any], jail: Jail, control: Control) -> None:
    shortfalls = program.reset_process(config, jail)
    forks.serve(config)
    program.record_shortfalls(control, shortfalls | jail.enter(config["needed"]))
