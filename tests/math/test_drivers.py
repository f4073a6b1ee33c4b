"""probes.math on real drivers, some of them altered."""

import numpy as np
import pytest

from clcheck_probes.math.sizes import BLOCK, SLICES
from faults.math import NARROW

pytestmark = pytest.mark.slow

PRELUDE = """
    import numpy as np
    from clcheck import CL, memory_at
    from faults import math as faults
    from faults.tools import miscompile

    def declare(api, query, data):
        @api.wraps("clGetDeviceInfo")
        def info(inner, device, name, size, value, returned):
            if name != query:
                return inner(device, name, size, value, returned)
            if returned:
                memory_at(returned, np.uintp)[0] = len(data)
            if value:
                memory_at(value, np.uint8, len(data))[:] = list(data)
            return CL.SUCCESS

    def declare_floats(api, config):
        declare(api, CL.DEVICE_SINGLE_FP_CONFIG, np.uint64(config).tobytes())

    def clcheck_wrap_api(api):
"""


def altered(clcheck, *statements):
    return clcheck.install("altered", PRELUDE + "".join(f"        {s}\n" for s in statements))


def run(clcheck, *cases, flags=(), **more):
    """The results, by id without the family's name."""
    if "driver" not in more and "--math-width" not in flags:
        flags = (*flags, *NARROW)
    ended = clcheck.run(*(f"probes.math.{case}" for case in cases), *flags, "-j", 1, **more)
    return {id.removeprefix("probes.math."): result for id, result in ended.results.items()}


def statuses(results):
    return {id: str(result.status) for id, result in results.items()}


def measure(result, name):
    return next(each for each in result.measures if each.name == name)


def test_each_driver_holds_its_baseline(clcheck, driver):
    cases = [f"probes.math.{name}" for name in ("fract.float", "mul24.int")]
    ended = clcheck.holds_baseline(*cases, "-j", 1, driver=driver)
    assert ended.statuses["probes.math.mul24.int"] == "pass"


def test_extensions_and_options_build(clcheck):
    names = ("ctz.long", "bitfield_insert.char", "dot_acc_sat_4x8packed_su_int", "exp_relaxed")
    assert set(statuses(run(clcheck, *names, driver="intel")).values()) == {"pass"}


def test_a_pass_just_within_the_limit_reports_its_margin(clcheck):
    results = run(altered(clcheck, "faults.sqrt_off_by_up_to(api, 2.999)"), "sqrt.float")
    assert statuses(results) == {"sqrt.float": "pass"}
    worst = measure(results["sqrt.float"], "worst error")
    assert 2.99 < worst.value < worst.limit == 3
    assert worst.unit == "ulp"
    assert worst.at.startswith("sqrt(0x1.")


def test_a_failure_names_its_width(clcheck):
    results = run(altered(clcheck, "faults.wrong_at_width_3_only(api)"), "fabs.float")
    assert results["fabs.float"].message.startswith("fabs is wrong at width 3,")


def test_a_device_that_declares_flushing_may_flush(clcheck):
    faults = "faults.results_flushed(api)", "faults.arguments_flushed(api)"
    altered(clcheck, "declare_floats(api, CL.FP_ROUND_TO_NEAREST | CL.FP_INF_NAN)", *faults)
    assert set(statuses(run(clcheck, "multiply.float", "log2.float")).values()) == {"pass"}


def test_the_embedded_profile_has_limits_of_its_own(clcheck):
    altered(
        clcheck,
        'declare(api, CL.DEVICE_PROFILE, b"EMBEDDED_PROFILE\\0")',
        "declare_floats(api, CL.FP_ROUND_TO_ZERO | CL.FP_DENORM | CL.FP_INF_NAN)",
        "faults.sqrt_off_by_up_to(api, 3.9)",
    )
    results = run(clcheck, "sqrt.float", "dot.float", "clz.long", "add.float")
    assert statuses(results) == {
        "sqrt.float": "pass",
        "dot.float": "skip",
        "clz.long": "skip",
        "add.float": "fail",  # It rounds to nearest, which is not what it declares.
    }
    assert measure(results["sqrt.float"], "worst error").limit == 4


def test_an_overload_that_does_not_build_fails_alone(clcheck):
    refusal = b"r = trunc(a); typedef char no[N == 4 && sizeof(T) == 8 ? -1 : 1];"
    results = run(altered(clcheck, f'miscompile(api, b"r = trunc(a);", {refusal!r})'), "trunc")
    assert statuses(results)["trunc.float"] == "pass"
    assert "trunc does not build at width 4:" in results["trunc.double"].message


def test_the_full_level_finds_one_wrong_half(clcheck):
    altered(clcheck, 'faults.tamper(api, "fabs(a)", "if (x == 0x1.234p-7f) out = 0")')
    flags = ("--level", "full", "--math-samples", 1)
    results = run(clcheck, "fabs.half", flags=flags, driver="intel")
    assert "fabs(0x1.234p-7): expected 0x1.234p-7, got 0x0p+0" in results["fabs.half"].message


def test_a_sweep_finds_one_wrong_float(clcheck):
    altered(clcheck, 'faults.tamper(api, "fabs(a)", "if (x == 0x1.234568p+7f) out = 0")')
    flags = ("--math-sweep", "fabs", "--math-width", 4)
    result = run(clcheck, "sweep.fabs.45", flags=flags)["sweep.fabs.45"]
    assert "fabs is wrong at width 4, for about 1 of" in result.message
    assert "--math-sweep fabs --math-width 4" in result.command


def test_a_sweep_finds_one_wrong_float_where_the_function_is_level(clcheck):
    altered(clcheck, 'faults.tamper(api, "exp(a)", "if (x == 0x1.234568p-73f) out = 0")')
    index = int(np.float32(float.fromhex("0x1.234568p-73")).view(np.uint32)) // BLOCK % SLICES
    flags = ("--math-sweep", "exp", "--math-width", 1)
    (result,) = run(clcheck, f"sweep.exp.{index:02}", flags=flags).values()
    assert "exp(0x1.234568p-73): expected 0x1p+0, got 0x0p+0" in result.message


def test_sweeps_are_listed_when_asked_for(clcheck):
    assert "sweep" not in clcheck("list", "probes.math").stdout
    listed = clcheck("list", "probes.math.sweep", "--math-sweep", "exp", "--math-sweep", "exp")
    assert len(listed.stdout.split()) == SLICES


@pytest.mark.parametrize(
    "flags", [("--math-sweep", "pow"), ("--math-width", "5"), ("--math-samples", "0")]
)
def test_bad_options_are_refused(clcheck, flags):
    ended = clcheck("run", "probes.math", *flags)
    assert ended.code == 2
    assert flags[0] in ended.text
    assert "Traceback" not in ended.text
