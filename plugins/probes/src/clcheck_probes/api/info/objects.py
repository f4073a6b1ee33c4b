"""Objects made in several ways, each with the answers that its making implies."""

from collections.abc import Callable, Iterator

import numpy as np

from clcheck import CL
from clcheck.kit.images import KINDS, Format, image_needs
from clcheck_probes.api import kit
from clcheck_probes.api.fixtures import FORMAT, OPTIONS, SIZE, Fixtures
from clcheck_probes.api.images.kinds import Picture, sides
from clcheck_probes.api.info import device
from clcheck_probes.api.info.facts import Fact, Rule, Subject, at_least, between, matches, one_of

_NOTHING: list[int] = []
_HELD = at_least(1)  # a driver may hold references of its own


def _facts(prefix: str, **facts: Fact) -> dict[str, Fact]:
    return {f"{prefix}_{name.upper()}": fact for name, fact in facts.items()}


def _maps(count: int) -> Rule:
    return one_of(count).as_warning(kit.STALE)


def _contexts(fixtures: Fixtures) -> Iterator[Subject]:
    facts = _facts("CONTEXT", reference_count=_HELD, num_devices=1, devices=[fixtures.device])
    given = [CL.CONTEXT_PLATFORM, fixtures.platform, 0]
    yield Subject("with properties", (fixtures.context,), facts | {"CONTEXT_PROPERTIES": given})
    bare = fixtures.rig.call.clCreateContext(None, 1, [fixtures.device], None, None)
    empty = [[]] if fixtures.rig.device.platform_version >= (3, 0) else [[], [0]]
    none = Rule(" or ".join(map(str, empty)), lambda answer: answer.array().tolist() in empty)
    yield Subject("without properties", (bare,), facts | {"CONTEXT_PROPERTIES": none})


def _queues(fixtures: Fixtures) -> Iterator[Subject]:
    def subject(label: str, queue: int, bits: int, given: Fact) -> Subject:
        facts = _facts("QUEUE", context=fixtures.context, device=fixtures.device, device_default=0)
        facts |= _facts("QUEUE", reference_count=_HELD, properties=bits, properties_array=given)
        return Subject(label, (queue,), facts)

    profiling = CL.QUEUE_PROFILING_ENABLE
    if fixtures.rig.device.version >= (2, 0):
        create = fixtures.rig.call.clCreateCommandQueueWithProperties
        given = kit.properties(CL.QUEUE_PROPERTIES, profiling)
        yield subject(
            "from a list", create(fixtures.context, fixtures.device, given), profiling, given
        )
        yield subject("from NULL", create(fixtures.context, fixtures.device, None), 0, _NOTHING)
    every = fixtures.limit(CL.DEVICE_QUEUE_PROPERTIES) & 3
    for label, bits in {"no bits": 0, "the profiling bit": profiling, "every bit": every}.items():
        yield subject(f"from {label}", fixtures.cl.new_queue(bits), bits, _NOTHING)


def _memory(fixtures: Fixtures) -> Iterator[Subject]:
    rig, host = fixtures.rig, np.zeros(2 * kit.alignment(fixtures.rig), np.uint8)
    plain = _facts("MEM", type=CL.MEM_OBJECT_BUFFER, size=host.size, context=fixtures.context)
    plain |= _facts("MEM", host_ptr=0, map_count=_maps(0), reference_count=_HELD, offset=0)
    plain |= _facts("MEM", associated_memobject=0, uses_svm_pointer=0, properties=_NOTHING)

    def subject(label: str, memory: int, **facts: Fact) -> Subject:
        return Subject(label, (memory,), plain | _facts("MEM", **facts))

    copying = CL.MEM_WRITE_ONLY | CL.MEM_COPY_HOST_PTR | CL.MEM_ALLOC_HOST_PTR
    copied = rig.call.clCreateBuffer(fixtures.context, copying, host.size, host)
    yield subject("a copied buffer", copied, flags=copying)
    using = CL.MEM_READ_ONLY | CL.MEM_USE_HOST_PTR | CL.MEM_HOST_READ_ONLY
    used = rig.call.clCreateBuffer(fixtures.context, using, host.size, host)
    yield subject("a buffer in host memory", used, flags=using, host_ptr=host.ctypes.data)
    origin = host.size // 2
    part = _facts("MEM", size=40, offset=origin, associated_memobject=used, flags=using)
    part["MEM_HOST_PTR"] = host.ctypes.data + origin
    yield Subject("a sub-buffer", (kit.sub_buffer(rig, used, origin, 40),), plain | part)
    for pointer in (fixtures.mapping(CL.MAP_READ), fixtures.mapping(CL.MAP_READ)):
        rig.call.defer(fixtures.cl.finish)
        unmap = (fixtures.queue, fixtures.buffer, pointer, *kit.NO_EVENTS)
        rig.call.defer(rig.raw.clEnqueueUnmapMemObject, *unmap)
    yield Subject("a buffer mapped twice", (fixtures.buffer,), {"MEM_MAP_COUNT": _maps(2)})
    if rig.device.version >= (3, 0):
        given, flags = kit.properties(), CL.MEM_READ_WRITE
        listed = rig.call.clCreateBufferWithProperties(
            fixtures.context, given, flags, host.size, None
        )
        yield subject("a buffer with an empty list", listed, flags=flags, properties=given)
    if rig.device.limits[CL.DEVICE_IMAGE_SUPPORT]:
        image = fixtures.image_with(CL.MEM_READ_ONLY)
        kind, flags = CL.MEM_OBJECT_IMAGE2D, CL.MEM_READ_ONLY
        yield subject("an image", image, type=kind, flags=flags, size=at_least(256))


def _images(fixtures: Fixtures) -> Iterator[Subject]:
    def pitch(tight: int) -> Fact:
        # Before 3.0 the text does not say how the pitch follows from the size.
        return tight if fixtures.rig.device.version >= (3, 0) or not tight else at_least(tight)

    for kind in sorted(KINDS.values(), key=lambda kind: kind.name != "2d"):
        if any(need.missing(fixtures.rig.device) for need in image_needs(kind)):
            continue
        if kind.name != "2d" and FORMAT not in fixtures.cl.image_formats(kind.mem_type):
            continue  # formats.required reports it
        picture = Picture(fixtures.rig, kind, Format(*FORMAT), CL.MEM_READ_ONLY)
        sizes = {"height": 0, "depth": 0, "array_size": 0} | sides(kind)
        row = 4 * sizes["width"]
        layer = row * (sizes["height"] or 1) * kind.has_slices
        facts = _facts("IMAGE", format=np.array(FORMAT, np.uint32), element_size=4, **sizes)
        facts |= _facts("IMAGE", row_pitch=pitch(row), slice_pitch=pitch(layer))
        facts |= _facts("IMAGE", buffer=picture.buffer or 0, num_mip_levels=0, num_samples=0)
        yield Subject(kind.name, (picture.image,), facts)


def _samplers(fixtures: Fixtures) -> Iterator[Subject]:
    def subject(sampler: int, state: tuple[int, int, int], given: Fact) -> Subject:
        facts = _facts("SAMPLER", reference_count=_HELD, context=fixtures.context, properties=given)
        names = ("normalized_coords", "addressing_mode", "filter_mode")
        facts |= _facts("SAMPLER", **dict(zip(names, state, strict=True)))
        return Subject(f"a sampler of {state}", (sampler,), facts)

    if fixtures.rig.device.version >= (2, 0):
        create = fixtures.rig.call.clCreateSamplerWithProperties
        given = kit.properties(
            *(CL.SAMPLER_FILTER_MODE, CL.FILTER_LINEAR), *(CL.SAMPLER_NORMALIZED_COORDS, CL.FALSE)
        )
        yield subject(
            create(fixtures.context, given), (0, CL.ADDRESS_CLAMP, CL.FILTER_LINEAR), given
        )
    for state in (
        (False, CL.ADDRESS_NONE, CL.FILTER_NEAREST),
        (True, CL.ADDRESS_MIRRORED_REPEAT, CL.FILTER_LINEAR),
    ):
        yield subject(fixtures.cl.sampler(*state), state, _NOTHING)


def _programs(fixtures: Fixtures) -> Iterator[Subject]:
    common = _facts("PROGRAM", reference_count=_HELD, context=fixtures.context, il=_NOTHING)
    common |= _facts("PROGRAM", num_devices=1, devices=[fixtures.device])
    names = ["pictured"] * fixtures.limit(CL.DEVICE_IMAGE_SUPPORT) + ["shaped", "step_on"]
    built = _facts(
        "PROGRAM",
        source=kit.source("fixtures.cl"),
        num_kernels=len(names),
        kernel_names=Rule(";".join(names), lambda a: sorted(a.text.split(";")) == names),
        binary_sizes=Rule("one size above 0", lambda a: len(a.array()) == 1 and a.number),
        scope_global_ctors_present=CL.FALSE,
        scope_global_dtors_present=CL.FALSE,
    )
    yield Subject("a built program", (fixtures.program,), common | built)
    fresh = _facts("PROGRAM", source=kit.source("answer.cl"), binary_sizes=[0])
    yield Subject("a program not yet built", (fixtures.unbuilt_program,), common | fresh)


def _builds(fixtures: Fixtures) -> Iterator[Subject]:
    built = _facts("PROGRAM", build_status=CL.BUILD_SUCCESS, build_options=OPTIONS)
    built["PROGRAM_BINARY_TYPE"] = CL.PROGRAM_BINARY_TYPE_EXECUTABLE
    yield Subject("a built program", (fixtures.program, fixtures.device), built)
    fresh = _facts("PROGRAM", build_status=CL.BUILD_NONE, build_options="", build_log="")
    fresh["PROGRAM_BINARY_TYPE"] = CL.PROGRAM_BINARY_TYPE_NONE
    yield Subject("a program not yet built", (fixtures.unbuilt_program, fixtures.device), fresh)


def _kernels(fixtures: Fixtures) -> Iterator[Subject]:
    shape = "reqd_work_group_size(4,2,1)"
    attributes = Rule(f"a list with {shape}", lambda a: shape in a.text.replace(" ", ""))
    for name, count, listed in (("shaped", 5, attributes), ("step_on", 2, matches(" *", "''"))):
        facts = _facts("KERNEL", function_name=name, num_args=count, attributes=listed)
        facts |= _facts(
            "KERNEL", reference_count=_HELD, context=fixtures.context, program=fixtures.program
        )
        yield Subject(name, (fixtures.bare_kernel(name),), facts)


def _work_groups(fixtures: Fixtures) -> Iterator[Subject]:
    def subject(label: str, kernel: int, shape: list[int], local: int) -> Subject:
        facts = _facts("KERNEL", compile_work_group_size=shape, local_mem_size=at_least(local))
        facts["KERNEL_WORK_GROUP_SIZE"] = between(1, fixtures.limit(CL.DEVICE_MAX_WORK_GROUP_SIZE))
        facts["KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE"] = at_least(1)
        return Subject(label, (kernel, fixtures.device), facts)

    yield subject("a plain kernel", fixtures.kernel, [0, 0, 0], 0)
    yield subject("a local variable", fixtures.bare_kernel("shaped"), [4, 2, 1], 128)
    yield subject("a local argument too", fixtures.shaped_kernel, [4, 2, 1], 128 + 256)


# Kernel -> for each argument: name, type, address space, access, type qualifiers.
_CONST, _VOLATILE = CL.KERNEL_ARG_TYPE_CONST, CL.KERNEL_ARG_TYPE_VOLATILE
_ARGUMENTS: dict[str, list[tuple[str, str, str, str, int]]] = {
    "shaped": [
        ("out", "uint*", "GLOBAL", "NONE", CL.KERNEL_ARG_TYPE_RESTRICT),
        ("in", "int*", "GLOBAL", "NONE", _CONST | _VOLATILE),
        ("table", "short*", "CONSTANT", "NONE", _CONST),
        ("lent", "uint*", "LOCAL", "NONE", 0),
        ("value", "float4", "PRIVATE", "NONE", 0),
    ],
    "pictured": [
        ("from", "image2d_t", "GLOBAL", "READ_ONLY", 0),
        ("to", "image2d_t", "GLOBAL", "WRITE_ONLY", 0),
        ("sampler", "sampler_t", "PRIVATE", "NONE", 0),
    ],
}


def _arguments(fixtures: Fixtures) -> Iterator[Subject]:
    for function in list(_ARGUMENTS)[: 1 + fixtures.limit(CL.DEVICE_IMAGE_SUPPORT)]:
        kernel = fixtures.bare_kernel(function)
        for index, (name, type, space, access, qualifiers) in enumerate(_ARGUMENTS[function]):
            facts = _facts("KERNEL_ARG", name=name, type_name=type, type_qualifier=qualifiers)
            facts["KERNEL_ARG_ACCESS_QUALIFIER"] = getattr(CL, f"KERNEL_ARG_ACCESS_{access}")
            if type != "image2d_t":  # the text can be read as private or as global
                facts["KERNEL_ARG_ADDRESS_QUALIFIER"] = getattr(CL, f"KERNEL_ARG_ADDRESS_{space}")
            if name == "value" and fixtures.rig.device.version < (2, 0):
                facts["KERNEL_ARG_TYPE_QUALIFIER"] = one_of(0, _CONST)  # 1.2 leaves it open
            yield Subject(f"{function}({name})", (kernel, index), facts)


def _events(fixtures: Fixtures) -> Iterator[Subject]:
    def subject(label: str, event: int, queue: int, command: int, status: int) -> Subject:
        facts = _facts("EVENT", command_queue=queue, context=fixtures.context, command_type=command)
        facts |= _facts("EVENT", command_execution_status=status, reference_count=_HELD)
        return Subject(label, (event,), facts)

    yield subject("a write", fixtures.event, fixtures.queue, CL.COMMAND_WRITE_BUFFER, CL.COMPLETE)
    yield subject("a new user event", fixtures.user_event, 0, CL.COMMAND_USER, CL.SUBMITTED)
    yield subject("a set user event", fixtures.user_event_at(0), 0, CL.COMMAND_USER, CL.COMPLETE)


def _profiles(fixtures: Fixtures) -> Iterator[Subject]:
    yield Subject(f"a write of {SIZE} bytes", (fixtures.profiled_event,), {})


SUBJECTS: dict[str, Callable[[Fixtures], Iterator[Subject]]] = {
    "clGetPlatformInfo": device.platforms,
    "clGetDeviceInfo": device.devices,
    "clGetContextInfo": _contexts,
    "clGetCommandQueueInfo": _queues,
    "clGetMemObjectInfo": _memory,
    "clGetImageInfo": _images,
    "clGetSamplerInfo": _samplers,
    "clGetProgramInfo": _programs,
    "clGetProgramBuildInfo": _builds,
    "clGetKernelInfo": _kernels,
    "clGetKernelWorkGroupInfo": _work_groups,
    "clGetKernelArgInfo": _arguments,
    "clGetEventInfo": _events,
    "clGetEventProfilingInfo": _profiles,
}
