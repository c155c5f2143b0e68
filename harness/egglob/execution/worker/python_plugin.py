"""Load a Python entry into the worker."""

import pkgutil
import sys
import traceback
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from egglob.execution.signature import Signature
from egglob.execution.worker.importing import import_main
from egglob.execution.worker.plugins import LoadError, Plugin


def load_python(
    folder: str, main: str, signature: Signature, memory: Mapping[str, memoryview]
) -> Plugin:
    sys.argv = [main]
    if main.endswith(".py"):
        function = getattr(import_main(Path(folder), main), signature.name, None)
    else:
        sys.path.insert(0, folder)
        function = pkgutil.resolve_name(main)
    if not callable(function):
        raise LoadError(f"{main} defines no function named {signature.name}")
    plugin: Plugin = import_adapter(signature)(function, signature, memory)
    return plugin


def import_adapter(signature: Signature) -> Any:
    return pkgutil.resolve_name(signature.python_adapter)


def describe(error: BaseException, folder: str) -> str:
    """The traceback from the entry's first frame on, with paths relative to the entry."""
    if isinstance(error, LoadError):
        return str(error)
    frames = error.__traceback__
    while frames and not frames.tb_frame.f_code.co_filename.startswith(folder):
        frames = frames.tb_next
    lines = traceback.format_exception(type(error), error, frames)
    return "".join(lines).replace(f"{folder}/", "").rstrip()
