"""Built-in kernels. What they compute is the vendor's to say, so none is run."""

from clcheck import CL, Device, Handle, Rig, expect, predicate
from clcheck.kit.errors import CallTable, Fixtures, fixture
from clcheck_runtime.common import area
from clcheck_runtime.tables import add_table

family = area("built_in_kernels", section="API#clCreateProgramWithBuiltInKernels")
FAMILIES = [family]


def _names(text: str) -> list[str]:
    return [name.strip() for name in text.split(";") if name.strip()]


def _listed(device: Device) -> list[str]:
    return _names(device.info(CL.DEVICE_BUILT_IN_KERNELS).text)


_HAS_SOME = predicate("built-in kernels", _listed)


def _expect_program(rig: Rig, names: list[str]) -> None:
    given = (rig.cl.handle, 1, [rig.device_id], ";".join(names))
    program: Handle = rig.call.clCreateProgramWithBuiltInKernels(*given)
    for name in names:
        kernel = rig.call.clCreateKernel(program, name)
        got = rig.call.info("clGetKernelInfo", kernel, CL.KERNEL_FUNCTION_NAME).text
        expect(got == name, f"expected the kernel's own name\nexpected {name}, got {got}")
    told = _names(rig.call.info("clGetProgramInfo", program, CL.PROGRAM_KERNEL_NAMES).text)
    expect(sorted(told) == sorted(names), f"expected the names that it was made of\ngot {told}")


@family.case("each", needs=[_HAS_SOME])
def makes_each(rig: Rig) -> None:
    """Each listed kernel can be had, from a program that needs no build."""
    for name in _listed(rig.device):
        with rig.subcase(name):
            _expect_program(rig, [name])


@family.case("several", needs=[_HAS_SOME])
def makes_several(rig: Rig) -> None:
    """One program has several."""
    _expect_program(rig, _listed(rig.device)[:3])


_table = CallTable()
_call = _table.call(
    "clCreateProgramWithBuiltInKernels",
    context=Fixtures.context,
    count=1,
    devices=[Fixtures.device],
    names="no_such_kernel",
)
_call.drop("valid", "null_context")
_call.refuses("unknown_name", CL.INVALID_VALUE)
_call.refuses("null_names", CL.INVALID_VALUE, names=None)
_first = fixture(lambda fixtures: _listed(fixtures.rig.device)[0], needs=[_HAS_SOME])
_call.refuses("no_devices", CL.INVALID_VALUE, names=_first, count=0)
_call.refuses("null_devices", CL.INVALID_VALUE, names=_first, devices=None)
add_table(family, _table)
