"""Fused functions. The package's own operators and reductions are such functions too."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypeVar, cast

from . import _core, _symbols
from ._array import Array, Operand
from ._core import signature
from ._device import default_device
from ._symbols import Arguments, Parameter, Symbol, Tracer

P = ParamSpec("P")
R = TypeVar("R", covariant=True)

Run = Callable[[Arguments, Array | None], Any]


class Fused(Protocol[R]):
    def __call__(self, *args: Operand, out: Array | None = None, **settings: Any) -> R: ...


def fuse(function: Callable[..., R]) -> Fused[R]:
    """Makes one kernel of an elementwise function of arrays and Python numbers.

    The function runs once for each combination of dtypes, on symbols, so shapes and numbers may
    change without a new build. Keyword arguments are fixed settings: each value is traced anew.
    Slices of the arguments are free. Each reduction, and each further result, takes a kernel more.
    `out=` gives an array to write the one result to.
    """
    runs: dict[Any, Run] = {}

    @functools.wraps(function)
    def fused(*args: Operand, out: Array | None = None, **settings: Any) -> Any:
        key: Any = signature(args, out)
        if key is None:
            if _core.is_tracing():
                if out is not None:
                    raise TypeError("a fused function cannot make or change arrays in memory")
                return function(*args, **settings)
            args = tuple(map(_plain_operand, args))
            key = signature(args, out)
        if settings:
            key = (key, *settings, *map(_setting_key, settings.values()))
        try:
            run = runs.get(key)
        except TypeError:
            raise TypeError(
                f"the keyword arguments of {fused.__name__} must be hashable, so pass arrays by "
                "position, and axes as a tuple"
            ) from None
        if run is None:
            run = runs[key] = _trace(function, args, out, settings)
        return run(args, out)

    return fused


def traced(function: Callable[P, R]) -> Callable[P, R]:
    """As `fuse`, for a function whose signature type checkers are to keep."""
    return cast("Callable[P, R]", fuse(function))


def _setting_key(setting: object) -> object:
    """Tells 1 from 1.0 and 0.0 from -0.0, but not one NaN from another."""
    if isinstance(setting, tuple):
        return tuple(map(_setting_key, setting))
    return type(setting), repr(setting) if isinstance(setting, float | complex) else setting


def _plain_operand(x: Any) -> Operand:
    if isinstance(x, Symbol | Parameter):
        raise TypeError("a value of a fused function was used outside that function")
    return _symbols.as_operand(x)


def _trace(
    function: Callable[..., Any], args: Arguments, out: Array | None, settings: dict[str, Any]
) -> Run:
    first = next((x for x in (*args, out) if isinstance(x, Array)), None)
    tracer = Tracer(len(args), (default_device() if first is None else first.device).info.has_fp64)
    symbols = [
        Symbol(x.dtype, array=tracer.tape.argument(i), is_aliased=True)
        if isinstance(x, Array)
        else Parameter(operator.itemgetter(i), x, i)
        for i, x in enumerate(args)
    ]
    _symbols.state.tracer = tracer
    _core.set_tracing(True)
    try:
        _finish(tracer.tape, function(*symbols, **settings), out)
    finally:
        _core.set_tracing(False)
        del _symbols.state.tracer

    run, derived = tracer.tape.run, tracer.derived
    if not derived:
        return run
    return lambda args, out: run((*args, *[compute(args) for compute in derived]), out)


def _finish(tape: _core.Tape, result: Any, out: Array | None) -> None:
    is_tuple = isinstance(result, tuple | list)
    if result is None or (is_tuple and out is not None):
        raise TypeError("a fused function must return an array, or without `out` several")
    if out is not None:
        written = _symbols.convert_for(result, out.dtype)
        return tape.store_in_out(written.values, sorted(written._sources))

    places: list[int] = []
    for x in map(_symbols.lift, result if is_tuple else [result]):
        # Each result has memory of its own.
        is_shared = x._is_aliased or x._array in places
        places.append((_symbols.shaped_like(x) if is_shared else x).stored())
    tape.set_results(places, is_tuple)
