"""Contexts and builds over two devices."""

import numpy as np

from clcheck import CL, Context, Handle, Harm, Rig, compiler, expect, expect_code, expect_equal
from clcheck_probes.api import kit

family = kit.area("two_devices", compiler(), section="API#clBuildProgram")


class _Pair:
    """A context of two devices, a queue on each, and a program that is not yet built."""

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        self.devices = [rig.device_id, kit.second_device(rig)]
        self.cl: Context = rig.new_context(devices=self.devices)
        second = rig.call.clCreateCommandQueue(self.cl.handle, self.devices[1], 0)
        self.queues = [self.cl.queue, second]
        self.program = kit.unbuilt(self.cl, kit.source("fixtures.cl"))

    def build(self, *devices: int) -> None:
        self.rig.call.clBuildProgram(self.program, len(devices), devices or None, "", None, None)

    def statuses(self) -> list[int]:
        query = ("clGetProgramBuildInfo", self.program)
        return [self.rig.call.info(*query, d, CL.PROGRAM_BUILD_STATUS).signed for d in self.devices]

    def expect_steps(self, *turns: int, migrate: bool = False) -> None:
        """Let the devices take turns with one buffer, ordered by events alone."""
        values = self.rig.random("uint", 64)
        buffer, last = self.cl.buffer(values), list[Handle]()
        for addend, queue in enumerate(self.queues[turn] for turn in turns):
            if migrate:
                move = ("clEnqueueMigrateMemObjects", queue, 1, [buffer], 0)
                last = [self.rig.call.enqueue(*move, wait=last)]
            kernel = self.cl.kernel(self.program, "step_on", buffer, np.uint32(addend))
            last = [self.cl.launch(kernel, len(values), wait=last, queue=queue)]
            self.rig.call.clFlush(queue)
            values = 3 * values + addend
        self.cl.wait(*last)
        kit.expect_holds(self.cl, buffer, values)


@family.case("info", harm=Harm.QUERY, section="API#clGetContextInfo")
def knows_both(rig: Rig) -> None:
    """The context and its programs have both devices, and each queue has its own."""
    pair = _Pair(rig)
    for kind, handle in (("Context", pair.cl.handle), ("Program", pair.program)):
        query, prefix = (f"clGet{kind}Info", handle), kind.upper()
        devices = rig.call.info(*query, getattr(CL, f"{prefix}_DEVICES")).array().tolist()
        kit.expect_same(sorted(devices), sorted(pair.devices), f"CL_{prefix}_DEVICES")
        count = rig.call.info(*query, getattr(CL, f"{prefix}_NUM_DEVICES")).number
        expect_equal(count, 2, f"CL_{prefix}_NUM_DEVICES")
    got = [rig.call.info("clGetCommandQueueInfo", q, CL.QUEUE_DEVICE).number for q in pair.queues]
    kit.expect_same(got, pair.devices, "CL_QUEUE_DEVICE")


@family.case("build.{which}", which=["all", "listed"])
def builds_for_both(rig: Rig, which: str) -> None:
    """A program built for both devices runs on each, and each sees what the other wrote."""
    pair = _Pair(rig)
    pair.build(*(pair.devices[::-1] if which == "listed" else ()))
    kit.expect_same(pair.statuses(), [CL.BUILD_SUCCESS] * 2, "CL_PROGRAM_BUILD_STATUS")
    pair.expect_steps(0, 1, 0, 1)


@family.case("build.second_only")
def builds_for_one(rig: Rig) -> None:
    """A program built for one device runs there."""
    pair = _Pair(rig)
    pair.build(pair.devices[1])
    pair.expect_steps(1)


@family.case("build.status_of_other", harm=Harm.QUERY, section="API#clGetProgramBuildInfo")
def leaves_the_other_unbuilt(rig: Rig) -> None:
    """A build for one device leaves the other's status at CL_BUILD_NONE."""
    pair = _Pair(rig)
    pair.build(pair.devices[1])
    kit.expect_same(pair.statuses(), [CL.BUILD_NONE, CL.BUILD_SUCCESS], "CL_PROGRAM_BUILD_STATUS")


@family.case("build.launch_on_other", section="API#clEnqueueNDRangeKernel")
def refuses_the_other_device(rig: Rig) -> None:
    """A launch on a device that the program is not built for gives the error for that."""
    pair = _Pair(rig)
    pair.build(pair.devices[1])
    buffer = pair.cl.buffer(np.zeros(1, np.uint32))
    kernel = pair.cl.kernel(pair.program, "step_on", buffer, np.uint32(0))
    code = rig.raw.clEnqueueTask(pair.queues[0], kernel, *kit.NO_EVENTS)
    expect_code(code, CL.INVALID_PROGRAM_EXECUTABLE)


@family.case("binaries", section="API#clCreateProgramWithBinary")
def reloads_both_binaries(rig: Rig) -> None:
    """Each device has a binary, and a program made of both runs on both."""
    pair = _Pair(rig)
    pair.build()
    binaries = [
        Context(pair.cl.handle, d, rig.call, rig.call).binary(pair.program) for d in pair.devices
    ]
    expect(all(binaries), "expected a binary for each device")
    status = np.ones(2, np.int32)
    pair.program = rig.call.clCreateProgramWithBinary(
        pair.cl.handle, 2, pair.devices, list(map(len, binaries)), binaries, status
    )
    expect_equal(status, CL.SUCCESS, "binary_status")
    pair.build()
    pair.expect_steps(0, 1)


@family.case("migrate", section="API#clEnqueueMigrateMemObjects")
def migrates(rig: Rig) -> None:
    """A buffer keeps its contents as it migrates between the devices."""
    pair = _Pair(rig)
    pair.build()
    pair.expect_steps(1, 0, 1, migrate=True)


@family.case(
    "work_group_info_needs_a_device", harm=Harm.INVALID, section="API#clGetKernelWorkGroupInfo"
)
def wants_a_device(rig: Rig) -> None:
    """With two devices, clGetKernelWorkGroupInfo refuses a NULL device."""
    pair = _Pair(rig)
    pair.build()
    query = (pair.cl.kernel(pair.program, "step_on"), None, CL.KERNEL_WORK_GROUP_SIZE)
    code = rig.raw.clGetKernelWorkGroupInfo(*query, 8, np.zeros(1, np.uint64), None)
    expect_code(code, CL.INVALID_DEVICE)
