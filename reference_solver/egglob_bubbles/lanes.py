"""The processor's vectors, as a type for Numba, which has none of its own.

A vector is a row of an array: 16 numbers if they have 16 bits, and 32 otherwise. Operators work
lane by lane, and a plain number on the right stands for itself in every lane.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

Function = TypeVar("Function", bound=Callable[..., Any])
Vector = Any  # it exists only in compiled code

_INDEX = ir.IntType(32)
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


def compiled(function: Function) -> Function:
    """Compile to machine code, which Numba keeps on disk for the next load."""
    return cast(Function, numba.njit(cache=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """For a part of a compiled function, so that its vectors stay in registers."""
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(Function, numba.njit(error_model="numpy", **options)(function))


class VectorType(types.Type):  # type: ignore[misc]
    def __init__(self, lane: Any) -> None:
        self.lane, self.length = lane, 16 if lane.bitwidth == 16 else 32
        super().__init__(f"vector of {lane}")


@register_model(VectorType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: VectorType) -> None:
        lane = manager.lookup(kind.lane).get_value_type()
        super().__init__(manager, kind, ir.VectorType(lane, kind.length))


def _instruction(result: Callable[[Any], Any]) -> Callable[[Callable[..., Any]], Any]:
    """Makes a function of one vector from its LLVM. `result` maps that vector's type to its own."""

    def make(emit: Callable[..., Any]) -> Any:
        def typed(_typing: Any, vector: Any) -> Any:
            return result(vector)(vector), lambda _c, builder, _s, given: emit(builder, *given)

        return intrinsic(typed)

    return make


def _row(context: Any, builder: Any, array_type: Any, array: Any, row: Any) -> Any:
    start = context.make_array(array_type)(context, builder, array).data
    vector = context.get_value_type(VectorType(array_type.dtype))
    return builder.gep(builder.bitcast(start, vector.as_pointer()), [row])


@intrinsic
def load(_typing: Any, array: Any, _index: Any) -> Any:
    """A vector of a contiguous array, counting through all of its axes but the last."""

    def emit(context: Any, builder: Any, _signature: Any, given: Any) -> Any:
        return builder.load(_row(context, builder, array, *given), align=1)

    return VectorType(array.dtype)(array, types.intp), emit


@intrinsic
def store(_typing: Any, array: Any, _index: Any, vector: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, given: Any) -> None:
        builder.store(given[2], _row(context, builder, array, *given[:2]), align=1)

    return types.none(array, types.intp, vector), emit


def _shuffled(builder: Any, vector: Any, lanes: Any) -> Any:
    """A lane past the end reads as zero."""
    order = ir.Constant(ir.VectorType(_INDEX, vector.type.count), list(lanes))
    return builder.shuffle_vector(vector, vector.type(None), order)


def _in_every_lane(builder: Any, number: Any, like: Any) -> Any:
    alone = builder.insert_element(like.type(None), number, _INDEX(0))
    return _shuffled(builder, alone, [0] * like.type.count)


def _define(operation: Any, instruction: str) -> None:
    def emit(context: Any, builder: Any, signature: Any, given: Any) -> Any:
        (left, right), (first, second) = signature.args, given
        if not isinstance(right, VectorType):
            second = _in_every_lane(builder, context.cast(builder, second, right, left.lane), first)
        return getattr(builder, instruction)(first, second)

    type_callable(operation)(lambda _typing: lambda left, right: _if_vector(left))
    lower_builtin(operation, VectorType, types.Any)(emit)


def _if_vector(kind: Any) -> Any:
    return kind if isinstance(kind, VectorType) else None


_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")
_define(operator.sub, "sub")
_define(operator.add, "add")
_define(operator.mul, "mul")
type_callable(operator.invert)(lambda _typing: _if_vector)
lower_builtin(operator.invert, VectorType)(lambda _c, builder, _s, given: builder.not_(*given))


@_instruction(lambda same: same)
def leftward(builder: Any, vector: Any) -> Any:
    """Each lane takes the value of the next."""
    return _shuffled(builder, vector, range(1, vector.type.count + 1))


@_instruction(lambda same: same)
def rightward(builder: Any, vector: Any) -> Any:
    return _shuffled(builder, vector, [vector.type.count, *range(vector.type.count - 1)])


@_instruction(lambda _: types.int64)
def count(builder: Any, bits: Any) -> Any:
    """How many bits are set, in a vector or in an int64."""
    if not isinstance(bits.type, ir.VectorType):
        return builder.ctpop(bits)
    whole = builder.bitcast(bits, ir.IntType(bits.type.count * bits.type.element.width))
    return builder.trunc(builder.ctpop(whole), ir.IntType(64))


@_instruction(lambda _: types.int64)
def lanes_in(builder: Any, vector: Any) -> Any:
    """A bit for each lane that is not zero."""
    flags = builder.icmp_unsigned("!=", vector, vector.type(None))
    return builder.zext(builder.bitcast(flags, ir.IntType(vector.type.count)), ir.IntType(64))


@intrinsic
def only_lanes(_typing: Any, vector: Any, _mask: Any) -> Any:
    """The vector, with zero in each lane whose bit in the mask is not set."""

    def emit(_context: Any, builder: Any, _signature: Any, given: Any) -> Any:
        mask = builder.trunc(given[1], ir.IntType(vector.length))
        flags = builder.bitcast(mask, ir.VectorType(ir.IntType(1), vector.length))
        return builder.select(flags, given[0], given[0].type(None))

    return vector(vector, types.int64), emit


@_instruction(lambda kind: types.UniTuple(types.uint64, kind.length * kind.lane.bitwidth // 64))
def words_of(builder: Any, vector: Any) -> Any:
    length = vector.type.count * vector.type.element.width // 64
    words = builder.bitcast(vector, ir.VectorType(ir.IntType(64), length))
    parts = [builder.extract_element(words, _INDEX(place)) for place in range(length)]
    return cgutils.pack_array(builder, parts)


@intrinsic
def network_output(_typing: Any, table: Any, inputs: Any) -> Any:
    """Of one layer of rectified units. The rows are each input's, the biases, and the output's.

    Written here since Numba would not unroll the loop over a tuple.
    """

    def emit(context: Any, builder: Any, _signature: Any, given: Any) -> Any:
        *rows, sums, output = (
            builder.load(_row(context, builder, table, given[0], _INDEX(row)), align=4)
            for row in range(len(inputs) + 2)
        )
        for row, number in zip(rows, cgutils.unpack_tuple(builder, given[1]), strict=True):
            number = builder.sitofp(builder.trunc(number, _INDEX), ir.FloatType())
            part = builder.fmul(row, _in_every_lane(builder, number, row), flags=["fast"])
            sums = builder.fadd(sums, part, flags=["fast"])
        zeros, length = sums.type(None), sums.type.count
        active = builder.select(builder.fcmp_ordered(">", sums, zeros), sums, zeros)
        sums, half = builder.fmul(active, output), length
        while half := half // 2:
            sums = builder.fadd(sums, _shuffled(builder, sums, range(half, half + length)))
        return builder.extract_element(sums, _INDEX(0))

    return types.float32(table, inputs), emit
