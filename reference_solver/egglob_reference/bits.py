"""Compiling with Numba, and the bit operations that it lacks. Bit n of a mask is cell n."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.extending import intrinsic, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile to machine code, which Numba keeps on disk for the next load."""
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))


def inner(function: Function) -> Function:
    """Compile only into its callers. Without a wrapper for Python, that takes half as long.

    Numba is also slow to compile slices, allocation and most of NumPy, so those stay in Python.
    """
    return cast(Function, register_jitable(error_model="numpy")(function))


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[int], int]:
    def typed(_context: Any, _mask: Any) -> Any:
        return numba.int64(numba.int64), lambda _c, builder, _s, args: emit(builder, args[0])

    return cast(Callable[[int], int], intrinsic(typed))


count_bits = _instruction(lambda builder, mask: builder.ctpop(mask))
lowest_bit = _instruction(lambda builder, mask: builder.cttz(mask, numba.core.cgutils.true_bit))

# An unsigned index spares the test for a negative one, which is dear in the inner loops.
at = np.uint64
