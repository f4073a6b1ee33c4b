"""The table of entry points, in front of C functions of the test's own."""

import ctypes
import gc
import gzip
import json
import weakref

import numpy as np
import pytest

from clcheck import CL, Api, CLError, Made, Signature, Skip, memory_at, name_of, read_declarations
from clcheck.cl.answers import as_in_symptoms
from clcheck.cl.khronos import KHRONOS
from clcheck.cl.loader import Loader
from drivers import ROOT


def table(**wrappers):
    """One in which nothing lies beneath these wrappers."""
    api = Api(None)
    for name, wrapper in wrappers.items():
        api.wraps(name)(wrapper)
    return api


def test_every_function_of_the_registry_can_be_called():
    api = Api(None)
    api.wraps_all(lambda name, inner, *arguments: (name, arguments))
    assert len(api.signatures) > 250
    for name, signature in api.signatures.items():
        count = len(signature.names)
        assert getattr(api, name)(*[None] * count) == (name, (0,) * count)
        assert signature.prototype()


@pytest.mark.parametrize(
    ("function", "parameter", "dtype"),
    [
        ("clCommandBarrierWithWaitListKHR", "sync_point_wait_list", np.uint32),
        ("clCreateCommandQueueWithProperties", "properties", np.uint64),
        ("clCreateProgramWithBinary", "binary_status", np.int32),
        ("clEnqueueSVMFree", "svm_pointers", np.uintp),
        ("clSetKernelArg", "arg_value", np.uintp),
    ],
)
def test_a_list_has_the_parameters_element_type(function, parameter, dtype):
    names = Api(None).signatures[function].names
    index = names.index(parameter)
    api = table(**{function: lambda _, *given: memory_at(given[index], dtype, 3).tolist()})
    arguments = [[7, np.int64(8), 9] if name == parameter else 0 for name in names]
    assert getattr(api, function)(*arguments) == [7, 8, 9]


@pytest.mark.parametrize(
    ("function", "arguments", "is_kept"),
    [
        ("clEnqueueReadBuffer", (1, 1, CL.FALSE, 0, 1, ..., 0, 0, 0), True),
        ("clEnqueueReadBuffer", (1, 1, CL.TRUE, 0, 1, ..., 0, 0, 0), False),
        ("clEnqueueSVMMemcpy", (1, CL.FALSE, 1, ..., 1, 0, 0, 0), True),
        ("clCommandSVMMemcpyKHR", (1, 0, 0, 1, ..., 1, 0, 0, 0, 0), True),
        ("clSetKernelArgSVMPointer", (1, 0, ...), True),
        ("clSetKernelArg", (1, 0, 1, ...), False),
        ("clCreateImage2D", (1, CL.MEM_USE_HOST_PTR, 0, 1, 1, 0, ...), True),
        ("clCreateImage2D", (1, CL.MEM_COPY_HOST_PTR, 0, 1, 1, 0, ...), False),
        ("clEnqueueNDRangeKernel", (1, 1, 1, 0, ..., 0, 0, 0, 0), False),
        ("clEnqueueCountACME", (1, ..., 0), True),
    ],
)
def test_lent_memory_is_kept_until_the_case_ends(function, arguments, is_kept):
    api = Api(None)
    own = "cl_int clEnqueueCountACME(cl_command_queue queue, cl_ulong *count, cl_event *event);"
    api.include(read_declarations(own))
    api.wraps(function)(lambda *_: 0)
    memory = np.zeros(1)
    getattr(api, function)(*(memory if each is ... else each for each in arguments))
    memory = weakref.ref(memory)
    gc.collect()
    assert (memory() is not None) == is_kept
    api.forget_borrowed()
    assert memory() is None


def test_mistakes_in_a_call_are_explained():
    api = Api(None)
    with pytest.raises(TypeError, match="takes 2 arguments, not 1: num_events, event_list"):
        api.clWaitForEvents(1)
    with pytest.raises(TypeError, match="a list is no value for a cl_uint"):
        api.clWaitForEvents([1], 1)
    with pytest.raises(TypeError, match="has no member length, only origin, size"):
        api.struct("cl_buffer_region", length=1)


def test_declaring_again_keeps_the_wrappers_in_order():
    api, seen = table(clFlush=lambda inner, *arguments: Made(*arguments)), []
    api.wraps_all(lambda name, inner, *arguments: seen.append(name) or inner(*arguments))
    before = api.copy()
    api.declare("clFlush", Signature("pu"))
    api.declare("clNewACME", Signature("p"))
    assert api.clFlush(1, 2) == (1, 2)
    with pytest.raises(TypeError):  # nothing lies beneath
        api.clNewACME(1)
    assert seen == ["clFlush", "clNewACME"]
    assert before.signatures["clFlush"].parameters == "p"


def test_letters_that_agree_with_the_registry_keep_its_types():
    api = Api(None)
    api.declare("clCommandBarrierWithWaitListKHR", Signature("ppp uppp"))
    signature = api.signatures["clCommandBarrierWithWaitListKHR"]
    assert (signature.parameters, signature.types[4]) == ("ppp uppp", "const cl_sync_point_khr *")


def test_a_vendors_function_takes_and_gives_any_number():
    prototype = ctypes.CFUNCTYPE(ctypes.c_uint64, ctypes.c_float, ctypes.c_int16)
    function = prototype(lambda scale, count: int(scale * count) << 40)
    api = Api(lambda name: ctypes.cast(function, ctypes.c_void_p).value)
    api.include(read_declarations("cl_ulong clScaleACME(float scale, cl_short count);"))
    assert api.clScaleACME(-1.5, -2) == 3 << 40


def test_a_function_that_the_loader_lacks_is_a_skip():
    loader = Loader(None, lambda: 0)
    loader._library = ctypes.CDLL(None)
    with pytest.raises(Skip, match=r"needs an ICD loader of OpenCL 3\.1 or later"):
        loader.address("clGetKernelSuggestedLocalWorkSize")


@pytest.mark.parametrize(
    ("value", "group", "name"),
    [
        (0, "cl_command_queue", "NULL"),
        (0, "error_code", "CL_SUCCESS"),
        (0, "execution_status", "CL_COMPLETE"),
        (-5, "execution_status", "CL_OUT_OF_RESOURCES"),
        (-1138, "error_code", "CL_INVALID_COMMAND_BUFFER_KHR"),
        (-9999, "error_code", "-9999"),
        (0, "cl_mem_flags", "0"),
        (9 | 1 << 60, "cl_mem_flags", f"CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR | {1 << 60:#x}"),
        (CL.DEVICE_TYPE_ALL, "cl_device_type", "CL_DEVICE_TYPE_ALL"),
        (CL.QUEUE_PROPERTIES, "cl_queue_properties", "CL_QUEUE_PROPERTIES"),
        (CL.MEM_SIZE, "cl_device_info", "0x1102"),
        (4096, "size_t", "4096"),
    ],
)
def test_a_name_is_that_of_the_group(value, group, name):
    assert name_of(value, group) == name


def test_a_misspelt_group_is_refused():
    with pytest.raises(ValueError, match="there is no C type 'cl_mem_flag'"):
        name_of(1, "cl_mem_flag")


def test_without_a_group_names_are_those_of_the_first_release():
    surface = json.loads(gzip.decompress((ROOT / "tests/released/surface.json.gz").read_bytes()))
    released = {}
    for name, value in surface["names"].items():
        if name.startswith("CL."):
            released.setdefault(value, name.replace(".", "_"))
    for value in {*released, *(v for v in KHRONOS.constants.values() if isinstance(v, int))}:
        assert name_of(value) == released.get(value, str(value) if value < 0 else hex(value))


def test_which_codes_concern_the_device():
    codes = (CL.OUT_OF_RESOURCES, -9999, CL.CONTEXT_TERMINATED_KHR, CL.INVALID_VALUE, -1138)
    assert [CLError("f", code).concerns_the_device for code in codes] == [1, 1, 1, 0, 0]


def test_a_quoted_error_keeps_its_symptom():
    assert as_in_symptoms(f"{CLError('f', -1138)}, twice").endswith("got -1138, twice")
    assert as_in_symptoms(str(CLError("f", -30))).endswith("got CL_INVALID_VALUE")


def test_a_list_of_sizes_can_spell_a_whole_struct():
    api = table(clCreateImage=lambda _, *given: memory_at(given[3], np.uintp, 9).tolist())
    words = [CL.MEM_OBJECT_IMAGE2D, 4, 3, 0, 0, 0, 0, 0, 0]
    assert api.clCreateImage(0, 0, None, words, None) == words
    with pytest.raises(TypeError):  # two sizes are no cl_image_format
        api.clCreateImage(0, 0, [CL.RGBA, CL.FLOAT], words, None)


def test_a_vendors_release_function_does_not_take_a_core_object_over():
    api = Api(None)
    header = """
        cl_int clReleaseLockACME(cl_command_queue queue);
        cl_command_queue clCreateQueueACME(cl_context context, cl_int *errcode_ret);
    """
    api.include(read_declarations(header))
    assert api.signatures["clCreateQueueACME"].makes == "CommandQueue"
