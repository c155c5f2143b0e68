"""Inside the scorer's worker: call a function of problem.py, and reply in JSON."""

import json
import marshal
import numbers
import random
import sys
from collections.abc import Mapping
from typing import Any

from egglob.execution.signature import Signature
from egglob.execution.worker.importing import MODULE_NAME

_REASON_LENGTH = 1000


class ProblemCall:
    def __init__(self, _score: object, _: Signature, memory: Mapping[str, memoryview]) -> None:
        # With a relative import, it is loaded as part of a package.
        module = sys.modules.get(f"{MODULE_NAME}.problem", sys.modules[MODULE_NAME])
        self._names, self._message = vars(module), memory["message"]
        self._instance = ""

    def prepare(self, *arguments: int) -> None:
        """There is nothing to prepare."""

    def call(self, length: int, *unused: int) -> int:
        """Answer the request that is in the message. Returns the length of the reply."""
        name, instance, arguments = marshal.loads(self._message[:length])
        if instance is not None:
            self._instance = instance.decode()
        try:
            reply = {"result": self._result(name, *arguments)}
        except ValueError as error:
            reply = {"refusal": str(error)[:_REASON_LENGTH]}
        written = json.dumps(reply).encode()
        if len(written) <= len(self._message):
            self._message[: len(written)] = written
        return len(written)

    def _result(self, name: str, *arguments: Any) -> object:
        if name == "globals":
            return {key: _plain(self._names[key]) for key in arguments if key in self._names}
        is_generate = name == "generate"
        random.seed(arguments[1] if is_generate else 0)  # so that no call depends on another
        return _plain(self._names[name](*([] if is_generate else [self._instance]), *arguments))


def _plain(value: Any) -> Any:
    """The value in a type that JSON has, though it be NumPy's; or else what kind of thing it is."""
    if isinstance(value, str):
        return value
    if isinstance(value, numbers.Integral) and not isinstance(value, bool):
        return int(value) if abs(int(value)) <= 2**53 else float(value)
    if isinstance(value, numbers.Number) and not isinstance(value, bool):
        return float(value)  # type: ignore[arg-type]
    return [type(value).__name__]
