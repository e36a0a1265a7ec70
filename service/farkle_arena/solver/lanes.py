"""Compilation, and arithmetic that works alike on one number and on LANES of them side by side.

A kernel written with these functions solves one turn when given one-dimensional arrays, and LANES turns
with vector instructions when given arrays of shape (cells, LANES). Left to itself, LLVM does not
vectorise such short loops. Arrays must be contiguous float64, and indices are not checked.
"""

import hashlib
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir  # type: ignore[import-untyped]
from numba import njit, types
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

LANES = 16

Floats = NDArray[np.float64]
Function = TypeVar("Function", bound=Callable[..., Any])


def _digest_of_sources() -> str:
    sources = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12]


_SOURCES = _digest_of_sources()


def compiled(function: Function) -> Function:
    """Compiles a kernel, and caches it for as long as no file of this package changes.

    Numba notices edits only to the kernel's own file, although it compiles in functions and constants from
    other files. It names a cache file after the kernel's qualified name, so the digest goes into that name.
    """
    function.__qualname__ += f"_{_SOURCES}"
    try:
        return cast(Function, njit(cache=True, nogil=True, error_model="numpy")(function))
    except RuntimeError:  # No folder is writable, so each start compiles again.
        return cast(Function, njit(nogil=True, error_model="numpy")(function))


@contextmanager
def without_blas() -> Iterator[None]:
    """Hides SciPy's linear algebra. Numba would import it with the first kernel, and no kernel uses it."""
    sys.modules.setdefault("scipy.linalg", None)  # type: ignore[arg-type]
    try:
        yield
    finally:
        if sys.modules.get("scipy.linalg") is None:  # Another thread may have removed the entry already.
            sys.modules.pop("scipy.linalg", None)


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="lanes")


_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
register_model(LanesType)(lambda manager, lanes: models.PrimitiveModel(manager, lanes, _VECTOR))


def _instruction(define: Callable[..., Any]) -> Callable[..., Any]:
    return cast(Callable[..., Any], intrinsic(define))


def _cell_type(array: Any) -> Any:
    return types.float64 if array.ndim == 1 else LanesType()


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    cells = builder.bitcast(data, context.get_value_type(_cell_type(array_type)).as_pointer())
    return builder.gep(cells, [index])


def _spread(builder: Any, number: Any, like: Any) -> Any:
    """`number` in every lane, if `like` has lanes."""
    if like.type != _VECTOR:
        return number
    first = builder.insert_element(_VECTOR(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@_instruction
def load(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=8)

    return _cell_type(array)(array, types.intp), emit


@_instruction
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=8)
        return context.get_dummy_value()

    return types.void(array, types.intp, _cell_type(array)), emit


@_instruction
def times(_: Any, value: Any, factor: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.fmul(values[0], _spread(builder, values[1], values[0]))

    return value(value, types.float64), emit


@_instruction
def plus(_: Any, value: Any, other: Any) -> Any:
    """`other` may be one number for all lanes."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.fadd(values[0], values[1] if other == value else _spread(builder, *values[::-1]))

    return value(value, other), emit


@_instruction
def if_above(_: Any, value: Any, bar: Any, then: Any, otherwise: Any) -> Any:
    """Lane by lane, `then if value > bar else otherwise`."""

    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", *values[:2]), *values[2:])

    return value(value, value, value, value), emit


@_instruction
def all_at_least(_: Any, value: Any, bar: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        below = builder.fcmp_ordered("<", *values)
        bits = ir.IntType(LANES if values[0].type == _VECTOR else 1)
        return builder.icmp_unsigned("==", builder.bitcast(below, bits), bits(0))

    return types.boolean(value, value), emit
