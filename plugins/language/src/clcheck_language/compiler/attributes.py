"""The attributes of kernels, types, variables and loops."""

from collections.abc import Sequence
from string import Template

import numpy as np

from clcheck import CL, Handle, Harm, Rig, Skip, c_version, expect, expect_equal
from clcheck.kit.kernels import Batch, GuardedBuffer, launch_or_skip
from clcheck.kit.types import newest_c_std

from .advertised.names import advertises, case_id
from .common import family, source
from .probes import Probe, expect_probes

# Each kernel's attributes, and the local size that it is launched with.
_KERNELS = {
    "required_1d": (["reqd_work_group_size(7,1,1)"], [7]),
    "required_2d": (["reqd_work_group_size(2,3,1)"], [2, 3]),
    "required_3d": (["reqd_work_group_size(1,2,3)"], [1, 2, 3]),
    "size_hint": (["work_group_size_hint(8,1,1)"], [3]),
    "type_hint": (["vec_type_hint(float4)"], [5]),
    "together": (
        ["vec_type_hint(uchar16)", "work_group_size_hint(3,2,1)", "reqd_work_group_size(3,2,1)"],
        [3, 2, 1],
    ),
}
_MACROS = ["kernel_exec", "__kernel_exec"]


def _batch(rig: Rig) -> Batch:
    heads = {
        name: "kernel " + " ".join(f"__attribute__(({each}))" for each in attributes)
        for name, (attributes, local) in _KERNELS.items()
        if _fits(rig, local)
    }
    heads |= {f"by{macro}": f"{macro}(4, float4)" for macro in _MACROS}
    template = Template(source("attributes.cl"))
    return Batch(rig.cl, {n: template.substitute(name=n, attributes=h) for n, h in heads.items()})


def _fits(rig: Rig, local: Sequence[int]) -> bool:
    """A compiler may refuse a required size that the device does not have."""
    each = rig.device.info(CL.DEVICE_MAX_WORK_ITEM_SIZES).array()[: len(local)]
    total = rig.device.limits[CL.DEVICE_MAX_WORK_GROUP_SIZE]
    return bool((each >= local).all() and np.prod(local) <= total)


def _kernel(rig: Rig, name: str) -> Handle:
    if name in _KERNELS and not _fits(rig, local := _KERNELS[name][1]):
        raise Skip(f"needs work-groups of {local}")
    return _batch(rig).kernel(name)


def _expect_groups(rig: Rig, kernel: Handle, local: Sequence[int]) -> None:
    """Launch three groups along each dimension; each work-item tells its local id and size."""
    size = [3 * each for each in local]
    z, y, x = np.indices([*size, 1, 1][2::-1], np.int32)
    width, height, depth = [*local, 1, 1][:3]
    expected = x % width | y % height << 4 | z % depth << 8
    expected |= width << 12 | height << 16 | depth << 20
    output = GuardedBuffer.output(rig.cl, expected)
    rig.cl.set_arguments(kernel, output.handle)
    launch_or_skip(rig.cl, kernel, size, local)
    output.expect(expected, "local ids and sizes, in 4 bits each")


@family.case(
    "attributes.kernel.{name}",
    name=_KERNELS,
    group="attributes",
    section="C#optional-attribute-qualifiers",
)
def runs_with_attributes(rig: Rig, name: str) -> None:
    """A required work-group size is reported and used; a hint binds nobody."""
    attributes, local = _KERNELS[name]
    kernel = _kernel(rig, name)
    query = (kernel, rig.device_id, CL.KERNEL_COMPILE_WORK_GROUP_SIZE)
    required = [*local, 1, 1][:3] if "reqd" in attributes[-1] else [0, 0, 0]
    got = rig.call.info("clGetKernelWorkGroupInfo", *query).array()
    with rig.subcase("the query"):
        expect_equal(got, required, "CL_KERNEL_COMPILE_WORK_GROUP_SIZE")
    _expect_groups(rig, kernel, local)


@family.case(
    "attributes.kernel.listed",
    group="attributes",
    harm=Harm.QUERY,
    section="API#CL_KERNEL_ATTRIBUTES",
)
def lists_attributes(rig: Rig) -> None:
    """CL_KERNEL_ATTRIBUTES has each attribute as it was declared."""
    for name in ("required_2d", "size_hint", "type_hint", "together"):
        with rig.subcase(name):
            got = rig.call.info("clGetKernelInfo", _kernel(rig, name), CL.KERNEL_ATTRIBUTES).text
            missing = [each for each in _KERNELS[name][0] if each not in got.replace(" ", "")]
            symptoms = [f"{each.partition('(')[0]} is missing" for each in missing]
            expect(not missing, f"expected {' '.join(missing)}, got {got!r}", symptoms=symptoms)


@family.case(
    "attributes.kernel.exec_macro",
    group="attributes",
    section="C#preprocessor-directives-and-macros",
)
def declares_by_macro(rig: Rig) -> None:
    """kernel_exec and __kernel_exec declare a kernel, with hints."""
    for macro in _MACROS:
        with rig.subcase(macro):
            _expect_groups(rig, _kernel(rig, f"by{macro}"), [2])


_OF_INTEL = (
    "https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_required_subgroup_size.html"
)
_REQUIRED_SIZE = "cl_intel_required_subgroup_size"


@family.case(case_id(_REQUIRED_SIZE), needs=advertises(_REQUIRED_SIZE), section=_OF_INTEL)
def requires_a_sub_group_size(rig: Rig) -> None:
    """The least and the greatest size that the device lists can be required."""
    sizes = rig.device.info(CL.DEVICE_SUB_GROUP_SIZES_INTEL).array().tolist()
    message = f"CL_DEVICE_SUB_GROUP_SIZES_INTEL: expected sizes above 0\ngot {sizes[:16]}"
    expect(sizes and all(sizes), message)
    for label, size in {"least": min(sizes), "greatest": max(sizes)}.items():
        with rig.subcase(label, f"the size is {size}"):
            text, options = source("sub_group_size.cl"), newest_c_std(rig.device)
            program = rig.cl.build(text, options, defines={"SIZE": size}, cache=False)
            expected = np.full(size, size, np.int32)
            output = GuardedBuffer.output(rig.cl, expected)
            launch_or_skip(rig.cl, rig.cl.kernel(program, "test", output.handle), size, [size])
            output.expect(expected, "get_max_sub_group_size()")


def _aligned() -> list[Probe]:
    """Up to 64 bytes, which every device must manage for an int16."""
    probes = []
    for size in (8, 64):
        attribute = f"__attribute__((aligned({size})))"
        outside = f"""
            struct {attribute} whole{size} {{ short list[3]; }};
            struct member{size} {{ char first; short second {attribute}; }};
            typedef int alias{size} {attribute};
            struct aliased{size} {{ char first; alias{size} second; }};
            constant char before{size} = 1, table{size}[3] {attribute} = {{1, 2, 3}};"""
        offset = "(private char *)&both.second - (private char *)&both"
        # Through a volatile, or the compiler would answer from the attribute alone.
        stored = "volatile size_t address = (size_t)"
        own = f"volatile char before = 1, own[3] {attribute} = {{1}};"
        probes += [
            Probe("struct", f"sizeof(struct whole{size})", size, "", outside),
            Probe("member", offset, size, f"struct member{size} both;", outside),
            Probe("typedef", offset, size, f"struct aliased{size} both;", outside),
            Probe("private", f"address % {size}", 0, f"{own} {stored}own;"),
            Probe("constant", f"address % {size}", 0, f"{stored}table{size};", outside),
        ]
    most = "struct { short list[3]; } __attribute__((aligned)) most;"
    return [*probes, Probe("no argument", "sizeof most % 8", 0, most)]


def _packed() -> list[Probe]:
    outside = """
        struct loose { char c; int i; };
        struct __attribute__((packed)) tight { char c; int i; struct loose inner; };
        struct partly { char c; int list[2] __attribute__((packed)); };
        struct __attribute__((packed, aligned(2))) both { char c; int i; };
        enum __attribute__((packed)) small { SMALL = 100 };
        enum __attribute__((packed)) medium { MEDIUM = 1000 };"""
    sizes = {"struct tight": 13, "struct partly": 9, "struct both": 6}
    sizes |= {"enum small": 1, "enum medium": 2}
    access = "volatile struct tight t = {1, 0x1020304 * one, {2, 5}}; t.inner.i += t.i;"
    return [
        *(Probe(type, f"sizeof({type})", size, "", outside) for type, size in sizes.items()),
        Probe("access", "t.inner.i + t.c", 0x102030A, access, outside),
    ]


def _endian() -> list[Probe]:
    """A pointer may only be assigned one of its own byte order, so the host's is only declared."""
    declared = "global int *p __attribute__((endian({})))".format
    return [
        Probe("host", "p == 0", 1, f"{declared('host')} = 0;"),
        Probe("device", "*p", 7, f"{declared('device')} = (global int *)OWN_global; *p = 7;"),
    ]


_DATA = {"aligned": _aligned, "packed": _packed, "endian": _endian}


@family.case("attributes.{name}", name=_DATA, section="C#attribute-qualifiers")
def lays_out_data(rig: Rig, name: str) -> None:
    """The attributes of types and variables are accepted, and change the layout as specified."""
    expect_probes(rig, _DATA[name]())


_LOOPS = {
    "for": "for (int i = 0; i < count; i++) sum += i * i;",
    "while": "while (count--) sum += count * count;",
    "do": "do sum += (count - 1) * (count - 1); while (--count > 0);",
    "break": "for (int i = 0; i < 20; i++) { if (i == count) break; sum += i * i; }",
}


@family.case(
    "attributes.unroll_hint",
    needs=[c_version("2.0")],
    section="C#specifying-attribute-for-unrolling-loops",
)
def unrolls(rig: Rig) -> None:
    """A loop does the same, however it is unrolled and whatever is left over."""
    probes = [
        Probe(
            name,
            "sum",
            sum(i * i for i in range(trips)),
            f"int sum = 0, count = {count}; __attribute__((opencl_unroll_hint{factor})) {loop}",
        )
        for name, loop in _LOOPS.items()
        for factor in ("", "(1)", "(3)", "(8)")
        for count, trips in (("2 * one", 2), ("11 * one", 11), ("7", 7))
    ]
    expect_probes(rig, probes, newest_c_std(rig.device))
