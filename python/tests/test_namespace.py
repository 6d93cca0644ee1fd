"""What the package offers, and the dtypes of its results. Empty arrays build no kernels."""

import ast
import inspect
import itertools
import pathlib
import pickle

import array_api_strict as strict
import numpy as np
import pytest
from support import STANDARD

import weftcl as xp

ELEMENTWISE = {
    name: len(inspect.signature(function).parameters)
    for name, function in vars(strict).items()
    if getattr(function, "__module__", "").endswith("_elementwise_functions") and name != "clip"
}


def standard_functions(module):
    names = [name for name in module.__all__ if "strict" not in name.lower()]
    return {name: getattr(module, name) for name in names}


@pytest.mark.parametrize(
    "own, theirs", [(xp, strict), (xp.linalg, strict.linalg), (xp.fft, strict.fft)]
)
def test_every_name_of_the_standard_takes_its_keywords(own, theirs):
    for name, function in standard_functions(theirs).items():
        assert hasattr(own, name), name
        if not inspect.isfunction(function):
            continue
        ours = inspect.signature(getattr(own, name)).parameters
        if any(each.kind == each.VAR_KEYWORD for each in ours.values()):
            with pytest.raises(NotImplementedError, match=name):
                getattr(own, name)(xp.empty((0, 0)))
            continue
        for each in inspect.signature(function).parameters.values():
            if each.kind in (each.KEYWORD_ONLY, each.POSITIONAL_OR_KEYWORD):
                assert each.name in ours, (name, each.name)


@pytest.mark.parametrize("name", ELEMENTWISE)
def test_results_have_the_dtypes_of_the_standard(name):
    checked = 0
    for dtypes in itertools.product(STANDARD, repeat=ELEMENTWISE[name]):
        try:
            theirs = [strict.empty(0, dtype=getattr(strict, dtype)) for dtype in dtypes]
            expected = np.from_dlpack(getattr(strict, name)(*theirs)).dtype
        except TypeError:
            continue
        assert getattr(xp, name)(*[xp.empty(0, dtype=each) for each in dtypes]).dtype == expected
        checked += 1
    assert checked > 0


def test_promotion_beyond_the_standard_is_numpys():
    names = [*STANDARD, "float16"]
    for a, b in itertools.product(names, [*names, True, 1, 1.0, 1j]):
        assert xp.result_type(a, b) == np.result_type(a, b), (a, b)
    for name in names:
        for function in ("sqrt", "sum", "cumulative_sum"):
            expected = getattr(np, function)(np.empty(0, name)[: 0 if function != "sum" else None])
            own = getattr(xp, function)
            result = (
                own(xp.empty((0, 0), dtype=name), axis=0)
                if function != "sqrt"
                else own(xp.empty(0, dtype=name))
            )
            assert result.dtype == expected.dtype, (function, name)
        assert (xp.empty(0, dtype=name) / 2).dtype == (np.empty(0, name) / 2).dtype
    assert xp.result_type(xp.float16, xp.bfloat16) is xp.float32


def test_the_functions_of_dtypes_agree_with_the_standard():
    for a, b in itertools.product(STANDARD, repeat=2):
        assert xp.can_cast(a, b) == strict.can_cast(getattr(strict, a), getattr(strict, b)), (a, b)
    info, their_info = xp.__array_namespace_info__(), strict.__array_namespace_info__()
    for kind in ("bool", "integral", "unsigned integer", "numeric", ("bool", "complex floating")):
        assert info.dtypes(kind=kind).keys() == their_info.dtypes(kind=kind).keys()
    for name in ("float16", "float32", "float64", "complex64"):
        own, theirs = xp.finfo(name), np.finfo(name)
        assert own[:5] == (theirs.bits, theirs.eps, theirs.max, theirs.min, theirs.smallest_normal)
    for name in ("int8", "uint16", "int64", "uint64"):
        assert xp.iinfo(name)[1:3] == (np.iinfo(name).max, np.iinfo(name).min)
    assert info.default_device() in info.devices()


def test_a_dtype_stands_for_numpys():
    assert np.zeros(1, xp.int16).dtype == np.int16 == xp.zeros(0, dtype=np.int16).dtype
    assert {np.dtype("int16"): 1}[xp.int16] == 1
    assert xp.float32 != xp.bfloat16 and xp.bfloat16 != np.float32 and xp.float64 != None  # noqa: E711
    assert pickle.loads(pickle.dumps(xp.bfloat16)) is xp.bfloat16
    with pytest.raises(TypeError, match="no dtype"):
        xp.asarray(["text"])


def test_nothing_goes_to_or_from_the_host_unasked():
    x = xp.empty(0)
    for call in (np.sin, np.sum, lambda x: np.concatenate([x, x]), lambda x: np.empty(0) + x):
        with pytest.raises(TypeError):
            call(x)
    with pytest.raises(TypeError, match="weftcl.asarray"):
        x + np.empty(0)


def test_the_stub_names_all_of_the_extension():
    stub = ast.parse(pathlib.Path(xp.__file__).with_name("_core.pyi").read_text())

    def check(body, owner):
        declared = {
            getattr(getattr(node, "target", None), "id", None) or getattr(node, "name", "")
            for node in body
        }
        own = {name for name in vars(owner) if not name.startswith("__")}
        assert own == {
            name for name in declared if name[:2] != "__" and not name[1:2].isupper() and name
        }

    check(stub.body, xp._core)
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            check(node.body, getattr(xp._core, node.name))
