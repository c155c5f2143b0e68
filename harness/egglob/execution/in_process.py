"""Load an entry into this very process, for gdb. Nothing is confined, limited or timed."""

import contextlib
import os
import sys
from collections.abc import Iterator, Sequence
from typing import NoReturn

from egglob.errors import InputError
from egglob.execution.build.builder import Build, build
from egglob.execution.build.toolchain import BuildError
from egglob.execution.context import Context
from egglob.execution.failure import EntryFailedError
from egglob.execution.resources import memory_file
from egglob.execution.sandbox.inherited import deepen_stack
from egglob.execution.sandbox.policy import Sandbox
from egglob.execution.sandbox.scratch import scratch_folder
from egglob.execution.signature import Signature
from egglob.execution.worker.handle import copy_data_files, entry_environment
from egglob.execution.worker.memory import map_guarded, map_unguarded
from egglob.execution.worker.plugins import NativeLoader, flush_output
from egglob.execution.worker.protocol import MAX_ARGUMENTS, Region, lay_out
from egglob.execution.worker.python_plugin import PythonLoader
from egglob.model import Cause, Entry, Finding, Rules, Verdict


class InProcessSolver:
    """A solver without a worker. It has the same layout of memory and the same guard pages."""

    def __init__(self, built: Build, regions: Sequence[Region]) -> None:
        places, size = lay_out(regions)
        with memory_file(size) as descriptor:
            self.memory = map_unguarded(descriptor, regions)
            self._guarded, start = map_guarded(descriptor, regions)
        self.address = {region.name: start + place.start for region, place in places.items()}
        self.native, signature = built.library is not None, built.signature
        self._built = built
        if signature.is_program:
            return
        self._loader = (
            NativeLoader(str(built.library), signature.name, signature.linkage_advice)
            if self.native
            else PythonLoader(str(built.sources), built.compiled.main, signature, self._guarded)
        )
        with self._exceptions_as_crashes():
            self._plugin = self._loader.load()

    def run_program(self, given: bytes) -> NoReturn:
        """Become the program, with this on its standard input."""
        built = self._built
        script = [sys.executable, str(built.sources / built.compiled.main)]
        command = [str(built.library)] if built.library else script
        with memory_file(content=given) as file:
            os.dup2(os.open(f"/proc/self/fd/{file}", os.O_RDONLY), 0)
        flush_output()
        deepen_stack()
        os.execv(command[0], command)

    def is_touched(self, region: str, start: int) -> bool:
        return True

    def prepare(self, *arguments: int, allowance_ns: int) -> None:
        self._plugin.prepare(*arguments)

    def call(self, *arguments: int) -> int:
        with self._exceptions_as_crashes():
            result = self._plugin.call(*arguments, *[0] * (MAX_ARGUMENTS - len(arguments)))
        flush_output()
        return result

    @contextlib.contextmanager
    def _exceptions_as_crashes(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            quote = self._loader.describe(error)
            failure = Finding(Verdict.CRASH, cause=Cause.EXCEPTION, quote=quote)
            raise EntryFailedError(failure) from None


@contextlib.contextmanager
def loaded_here(
    entry: Entry, signature: Signature, regions: Sequence[Region], rules: Rules
) -> Iterator[InProcessSolver]:
    """Build an entry and load it into this process, in a scratch folder."""
    sys.dont_write_bytecode = True  # the sources lie in the build cache
    try:
        built = build(entry.source, signature, Context(Sandbox.choose()), rules.load_limit_s)
        os.environ.update(entry_environment(str(built.sources), entry.params, rules, seed=1))
        with scratch_folder() as scratch, contextlib.chdir(scratch):
            copy_data_files(built, scratch)
            yield InProcessSolver(built, regions)
    except (BuildError, EntryFailedError) as error:
        raise InputError(error.finding.detail) from None
