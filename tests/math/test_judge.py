"""Verdicts on results that are made up on the host."""

from types import SimpleNamespace

import attrs
import numpy as np
import pytest

from clcheck import CL
from clcheck.kit.types import DOUBLE, FLOAT, HALF
from clcheck_probes.math import fast, inputs
from clcheck_probes.math.catalogue import REAL_FUNCTIONS
from clcheck_probes.math.device import rules as rules_of
from clcheck_probes.math.judge import RealJudge
from clcheck_probes.math.tally import THOROUGH_SAMPLES, Tally
from clcheck_probes.math.ulps import Rules

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

TINY, LEAST = 2.0**-126, 2.0**-149


def tally_of(function, scalar, widths=(1,), **rules):
    rules = Rules(function.limit(scalar, 1, embedded=False), any_zero=function.any_zero, **rules)
    return Tally(function, {width: RealJudge(function, scalar, rules, {}) for width in widths})


def failure(name, args, got, scalar=FLOAT, **rules):
    """The verdict on one result, which must be the same in a first block and in a later one."""
    tally = tally_of(REAL_FUNCTIONS[name], scalar, **rules)
    later = tally_of(REAL_FUNCTIONS[name], scalar, **rules)
    later.scores[1].samples = THOROUGH_SAMPLES
    kinds = [parameter.type.dtype for parameter in REAL_FUNCTIONS[name].parameters(scalar)]
    for each in (tally, later):
        arrays = tuple(np.array([arg], kind) for arg, kind in zip(args, kinds, strict=True))
        each.add(arrays, {1: (np.array([got], scalar.dtype),)})
    assert bool(tally.failure()) == bool(later.failure())
    return tally.failure()


def run_on_host(function, scalar, implementation):
    tally = tally_of(function, scalar)
    for args in inputs.blocks(function, scalar, np.random.default_rng(1), 768):
        tally.add(args, {1: (implementation(*args),)})
    return tally


def test_an_error_a_fraction_past_the_limit_fails():
    x = float.fromhex("-0x1.17d95cp+5")
    exact = fast.tgamma(np.array([x]))[0]
    ulp = float(np.spacing(np.float32(abs(exact))))
    errors = {
        abs(got - exact) / ulp: got for got in float(np.float32(exact)) + ulp * np.arange(-17, 18)
    }
    past = min(size for size in errors if size > 16)
    assert past == pytest.approx(16.08, abs=0.01)
    assert "16.08" in failure("tgamma", [x], errors[past])
    assert not failure("tgamma", [x], errors[max(size for size in errors if size <= 16)])


def test_a_weak_host_library_does_not_blame_the_driver():
    weak = attrs.evolve(REAL_FUNCTIONS["sqrt"], reference=lambda x: np.sqrt(x) * (1 + 1e-5))
    tally = run_on_host(weak, FLOAT, np.sqrt)
    assert not tally.failure()
    assert tally.scores[1].estimated_wrong > 100
    assert 0.4 < tally.scores[1].worst <= 0.5


def test_one_true_failure_is_found_among_false_estimated_wrong():
    weak = attrs.evolve(
        REAL_FUNCTIONS["sqrt"], reference=lambda x: np.sqrt(x) * np.where(x == 4, 1, 1 + 1e-3)
    )
    tally = run_on_host(weak, FLOAT, lambda x: np.where(x == 4, 2.000001, np.sqrt(x)))
    assert "sqrt(0x1p+2): expected 0x1p+1" in tally.failure()


def test_doubles_are_judged_where_long_double_is_only_a_double(monkeypatch):
    monkeypatch.setattr(np, "longdouble", np.float64)
    assert fast.wider_type(DOUBLE) is None
    tally = run_on_host(REAL_FUNCTIONS["sqrt"], DOUBLE, np.sqrt)
    assert not tally.failure()
    assert tally.scores[1].worst > 0.4
    assert failure("sqrt", [2], np.nextafter(np.sqrt(2), 0), DOUBLE)


def test_a_result_that_was_rounded_twice_fails():
    a, b, c = 2.0**23 + 1, 3, -(2.0**-60)
    assert failure("fma", [a, b, c], np.float32(a * b + c))
    assert not failure("fma", [a, b, c], a * b - 1)
    x, y = 1.0, 2.0**-53 + 2.0**-105
    assert failure("add", [x, y], 1.0, DOUBLE)
    assert not failure("add", [x, y], x + y, DOUBLE)


@pytest.mark.parametrize(
    ("name", "args", "got"),
    [
        ("log", [LEAST], -np.inf),
        ("sqrt", [-LEAST], 0.0),
        ("divide", [1e-30, LEAST], -np.inf),
        ("divide", [LEAST, LEAST], np.nan),
        ("ceil", [LEAST], 0.0),
        ("multiply", [TINY, 0.5], -0.0),
        ("nextafter", [0, 1], TINY),
        ("mad", [TINY, 0.5, TINY], TINY),
    ],
)
def test_flushing_is_allowed_only_where_declared(name, args, got):
    assert failure(name, args, got)
    assert not failure(name, args, got, flushes=True)


def test_flushing_excuses_nothing_else():
    assert failure("log", [LEAST], -100, flushes=True)
    assert failure("log", [TINY], -np.inf, flushes=True)


@pytest.mark.parametrize(
    ("name", "x", "got", "wrong"),
    [
        ("exp", [2.0**-40, 2.0**-39, 2.0**-38], [1, 1, 1], False),
        ("exp", [2.0**-40, 2.0**-39, 2.0**-38], [1, 2, 1], True),
        ("exp", [2.0**-40, 2.0**-39, 2.0**-38], [2, 2, 2], True),
        ("exp", [100, 88, 101], [np.inf] * 3, True),
        ("exp", [100, np.nan, 101], [np.inf] * 3, True),
        ("cosh", [-100, 1, 100], [np.inf] * 3, True),
        ("floor", [0.0, -0.0, 0.5], [0.0] * 3, True),
        ("acos", [0.5, 2, 3], [np.nan] * 3, True),
    ],
)
def test_a_stretch_with_one_result_hides_no_error(name, x, got, wrong):
    tally = tally_of(REAL_FUNCTIONS[name], FLOAT)
    tally.scores[1].samples = THOROUGH_SAMPLES
    tally.add((np.float32(x),), {1: (np.float32(got),)})
    assert bool(tally.failure()) == wrong


def test_mad_may_be_fused_or_not():
    a = 1 + 2.0**-12
    assert not failure("mad", [a, a, -1], 2.0**-11 + 2.0**-24)
    assert not failure("mad", [a, a, -1], 2.0**-11)
    assert failure("mad", [a, a, -1], 2.0**-11 + 2.0**-25)


def test_what_is_left_open_is_not_judged():
    assert not failure("fmax", [0.0, -0.0], -0.0)
    assert not failure("max", [np.nan, 1], 7)
    assert not failure("half_sin", [2.0**17], 7)
    assert not failure("lgamma", [3.5], 7)
    assert failure("lgamma", [2], LEAST)


def test_absolute_limits():
    assert not failure("mix", [0, 1, 0.5], 0.5009)
    assert "1.1" in failure("mix", [0, 1, 0.5], 0.50111)


def test_relaxed_exp_has_an_allowance_that_grows_with_x():
    exact = np.float32(np.exp(10))
    assert not failure("exp_relaxed", [10], exact + 22 * np.spacing(exact))
    assert "ulp beyond floor(|2x|)" in failure("exp_relaxed", [10], exact + 24 * np.spacing(exact))


def test_only_the_widths_that_are_wrong_are_named():
    x = np.arange(1, 49, dtype=np.float32)
    right, wrong = np.sqrt(x), np.where(x == 9, 4, np.sqrt(x))
    tally = tally_of(REAL_FUNCTIONS["sqrt"], FLOAT, widths=(1, 2, 3, 4, 8))
    tally.add((x,), {1: (right,), 2: (wrong,), 3: (wrong,), 4: (right,), 8: (wrong,)})
    headline, example, call = tally.failure().splitlines()
    assert headline == "sqrt is wrong at widths 2, 3, 8, for about 1 of 48 inputs"
    assert example.startswith("sqrt(0x1.2p+3): expected 0x1.8p+1, got 0x1p+2: 4.1943e+06 ulp")
    assert call.endswith("sqrt((0x1.2p+3, 0x1.4p+3))")


def geometric_failure(name, vectors, got):
    width = len(vectors[0])
    tally = tally_of(REAL_FUNCTIONS[name], FLOAT, widths=(width,))
    tally.add(tuple(map(np.float32, vectors)), {width: (np.full(width, got, np.float32),)})
    return tally.failure()


@pytest.mark.parametrize(
    ("name", "vectors", "right"),
    [
        ("length", [[1, -np.inf]], ["inf"]),
        ("length", [[np.nan, 1]], ["nan"]),
        ("length", [[np.nan, np.inf]], ["inf", "nan", "1"]),
        ("distance", [[1, 2], [np.inf, 2]], ["inf"]),
        ("distance", [[np.inf, 2], [np.inf, 1]], ["nan"]),
        ("distance", [[3e38, np.nan], [-3e38, 1]], ["inf", "nan", "1"]),
    ],
)
def test_lengths_at_infinity_and_nan(name, vectors, right):
    results = ["inf", "nan", "1"]
    assert [got for got in results if not geometric_failure(name, vectors, float(got))] == right


def test_only_the_sign_of_a_nan_may_be_either_zero():
    assert not failure("sign", [-np.nan], -0.0)
    assert not failure("sign", [-np.nan], 0.0)
    assert failure("sign", [-np.nan], -1)
    assert failure("sign", [0.0], -0.0)


@pytest.mark.parametrize(
    ("name", "scalar", "right"),
    [("subtract", HALF, [0]), ("fdim", HALF, [0, 1]), ("fdim", FLOAT, [0])],
    ids=["subtract.half", "fdim.half", "fdim.float"],
)
def test_which_functions_follow_a_default_of_rounding_to_zero(name, scalar, right):
    configs = (CL.DEVICE_SINGLE_FP_CONFIG, CL.DEVICE_HALF_FP_CONFIG)
    limits = dict.fromkeys(configs, CL.FP_ROUND_TO_ZERO)
    device = SimpleNamespace(profile="EMBEDDED_PROFILE", limits=limits)
    function, eps = REAL_FUNCTIONS[name], float(scalar.finfo.eps)
    args = tuple(np.array([[1.5], [eps / 4]], scalar.dtype))

    def holds(steps):
        judge = RealJudge(function, scalar, rules_of(function, scalar, 1, device), {})
        tally = Tally(function, {1: judge})
        tally.add(args, {1: (np.array([1.5 + (steps - 1) * eps], scalar.dtype),)})
        return not tally.failure()

    assert [steps for steps in (-1, 0, 1, 2) if holds(steps)] == right


@pytest.mark.parametrize(
    ("name", "implementation", "is_ordinary"),
    [
        ("fabs", lambda x: np.where(x == 0, x, np.abs(x)), False),
        ("fabs", lambda x: np.where(np.isnan(x), 1, np.abs(x)), False),
        ("sqrt", lambda x: np.sqrt(np.where(x < 0, -x, x)), False),
        # The errors at the special values are the greatest, and must not hide the others.
        ("fabs", lambda x: np.where(np.isnan(x), 1, np.nextafter(np.abs(x), np.inf)), True),
        ("step", lambda edge, x: np.ones_like(x), True),
    ],
)
def test_a_failure_at_special_values_alone_is_told_apart(name, implementation, is_ordinary):
    tally = run_on_host(REAL_FUNCTIONS[name], FLOAT, implementation)
    assert tally.failure()
    assert tally.fails_at_ordinary_values == is_ordinary
