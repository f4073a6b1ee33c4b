"""A vendor's plugin: a family, a flag and a reporter."""

import json
from collections import Counter

from clcheck import Config, Family, Options, Rig, Run, expect_equal, extension, write_atomically

SOURCE = """
kernel void test(global T *out, global const T *in)
{
    out[get_global_id(0)] = FUNCTION(in[get_global_id(0)]);
}
"""

family = Family("acme")


@family.case("popcount.{kind}", kind=["uchar", "ushort", "uint"])
def counts_bits(rig: Rig, kind: str) -> None:
    """popcount gives the number of bits that are set."""
    values = rig.random(kind, rig.config.option.acme_samples)
    got = rig.cl.run_kernel(SOURCE, values, defines={"T": kind, "FUNCTION": "popcount"})
    expect_equal(got, [value.bit_count() for value in values.tolist()])


@family.case("bit_reverse", needs=[extension("cl_khr_extended_bit_ops")])
def reverses_bits(rig: Rig) -> None:
    """bit_reverse mirrors its argument's bits."""
    values = rig.random("uint", rig.config.option.acme_samples)
    got = rig.cl.run_kernel(SOURCE, values, defines={"T": "uint", "FUNCTION": "bit_reverse"})
    expect_equal(got, [int(f"{value:032b}"[::-1], 2) for value in values.tolist()])


def clcheck_families() -> list[Family]:
    return [family]


def clcheck_options(options: Options) -> None:
    options.add("--acme-samples", type=int, default=4096, metavar="N", help="inputs for each case")


def clcheck_run_finished(config: Config, run: Run) -> None:
    """Leave a count of our own results for a dashboard."""
    ours = Counter(result.status for result in run.results() if result.id.startswith("acme."))
    with write_atomically(run.folder / "acme.json") as file:
        json.dump({"samples": config.option.acme_samples, **ours}, file)
