"""The C signature of each raw entry point."""

import ctypes
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from clcheck.cl.constants import CL

_C_TYPES: dict[str, Any] = {
    "p": ctypes.c_void_p,  # a pointer or a handle
    "u": ctypes.c_uint32,  # cl_uint, cl_bool, an enumerant
    "i": ctypes.c_int32,
    "b": ctypes.c_uint64,  # a bit field
    "n": ctypes.c_size_t,
}


@dataclass(frozen=True)
class Signature:
    """An entry point's parameters, one letter each: p(ointer), u(int), i(nt), b(it field), n(size).

    A function that returns a pointer names what it `makes`, as in its `clRelease...` function, or
    "address". Its last parameter, `errcode_ret`, is left out.
    """

    parameters: str
    makes: str = ""
    # Whether, with these arguments, the driver goes on using our memory after it has returned.
    borrows: Callable[[Sequence[int]], bool] | None = None

    def prototype(self) -> Any:
        """The ctypes function type."""
        types = [_C_TYPES[letter] for letter in self.parameters.replace(" ", "")]
        if self.makes:
            return ctypes.CFUNCTYPE(ctypes.c_void_p, *types, ctypes.POINTER(ctypes.c_int32))
        return ctypes.CFUNCTYPE(ctypes.c_int32, *types)


def _unless_blocking(arguments: Sequence[int]) -> bool:
    return not arguments[2]


def _if_host_pointer(arguments: Sequence[int]) -> bool:
    return bool(arguments[1] & CL.MEM_USE_HOST_PTR)


_INFO = "unpp"  # name, size, value, size returned
_EVENTS = "upp"  # length of the wait list, wait list, event returned
_COUNTED = (
    "Device",
    "Context",
    "CommandQueue",
    "MemObject",
    "Sampler",
    "Program",
    "Kernel",
    "Event",
)

SIGNATURES: dict[str, Signature] = {
    **{f"clRetain{kind}": Signature("p") for kind in _COUNTED},
    **{f"clRelease{kind}": Signature("p") for kind in _COUNTED},
    **{f"clGet{kind}Info": Signature(f"p {_INFO}") for kind in _COUNTED},
    "clGetPlatformInfo": Signature(f"p {_INFO}"),
    "clGetImageInfo": Signature(f"p {_INFO}"),
    "clGetEventProfilingInfo": Signature(f"p {_INFO}"),
    "clGetProgramBuildInfo": Signature(f"pp {_INFO}"),
    "clGetKernelWorkGroupInfo": Signature(f"pp {_INFO}"),
    "clGetKernelArgInfo": Signature(f"pu {_INFO}"),
    # Platforms, contexts and queues
    "clGetPlatformIDs": Signature("upp"),
    "clGetDeviceIDs": Signature("pbupp"),
    "clCreateSubDevices": Signature("ppupp"),
    "clCreateContext": Signature("puppp", "Context"),
    "clCreateContextFromType": Signature("pbpp", "Context"),
    "clSetContextDestructorCallback": Signature("ppp"),
    "clCreateCommandQueue": Signature("ppb", "CommandQueue"),
    "clCreateCommandQueueWithProperties": Signature("ppp", "CommandQueue"),
    "clFlush": Signature("p"),
    "clFinish": Signature("p"),
    # Memory
    "clCreateBuffer": Signature("pbnp", "MemObject", _if_host_pointer),
    "clCreateBufferWithProperties": Signature(
        "ppbnp", "MemObject", lambda a: _if_host_pointer(a[1:])
    ),
    "clCreateSubBuffer": Signature("pbup", "MemObject"),
    "clCreateImage": Signature("pbppp", "MemObject", _if_host_pointer),
    "clCreateImageWithProperties": Signature(
        "ppbppp", "MemObject", lambda a: _if_host_pointer(a[1:])
    ),
    "clGetSupportedImageFormats": Signature("pbuupp"),
    "clSetMemObjectDestructorCallback": Signature("ppp"),
    "clCreateSampler": Signature("puuu", "Sampler"),
    "clCreateSamplerWithProperties": Signature("pp", "Sampler"),
    "clEnqueueReadBuffer": Signature(f"ppunnp {_EVENTS}", borrows=_unless_blocking),
    "clEnqueueWriteBuffer": Signature(f"ppunnp {_EVENTS}", borrows=_unless_blocking),
    "clEnqueueReadBufferRect": Signature(f"ppupppnnnnp {_EVENTS}", borrows=_unless_blocking),
    "clEnqueueWriteBufferRect": Signature(f"ppupppnnnnp {_EVENTS}", borrows=_unless_blocking),
    "clEnqueueCopyBuffer": Signature(f"pppnnn {_EVENTS}"),
    "clEnqueueCopyBufferRect": Signature(f"ppppppnnnn {_EVENTS}"),
    "clEnqueueFillBuffer": Signature(f"pppnnn {_EVENTS}"),
    "clEnqueueReadImage": Signature(f"ppuppnnp {_EVENTS}", borrows=_unless_blocking),
    "clEnqueueWriteImage": Signature(f"ppuppnnp {_EVENTS}", borrows=_unless_blocking),
    "clEnqueueCopyImage": Signature(f"pppppp {_EVENTS}"),
    "clEnqueueCopyImageToBuffer": Signature(f"pppppn {_EVENTS}"),
    "clEnqueueCopyBufferToImage": Signature(f"pppnpp {_EVENTS}"),
    "clEnqueueFillImage": Signature(f"ppppp {_EVENTS}"),
    "clEnqueueMapBuffer": Signature(f"ppubnn {_EVENTS}", "address"),
    "clEnqueueMapImage": Signature(f"ppubpppp {_EVENTS}", "address"),
    "clEnqueueUnmapMemObject": Signature(f"ppp {_EVENTS}"),
    "clEnqueueMigrateMemObjects": Signature(f"pupb {_EVENTS}"),
    # Programs and kernels
    "clCreateProgramWithSource": Signature("pupp", "Program"),
    "clCreateProgramWithBinary": Signature("pupppp", "Program"),
    "clBuildProgram": Signature("pupppp"),
    "clCompileProgram": Signature("puppupppp"),
    "clLinkProgram": Signature("puppuppp", "Program"),
    "clUnloadPlatformCompiler": Signature("p"),
    "clCreateKernel": Signature("pp", "Kernel"),
    "clCreateKernelsInProgram": Signature("pupp"),
    "clCloneKernel": Signature("p", "Kernel"),
    "clSetKernelArg": Signature("punp"),
    "clEnqueueNDRangeKernel": Signature(f"ppuppp {_EVENTS}"),
    "clEnqueueTask": Signature(f"pp {_EVENTS}"),
    "clEnqueueNativeKernel": Signature(f"pppnupp {_EVENTS}", borrows=lambda _: True),
    # Events
    "clCreateUserEvent": Signature("p", "Event"),
    "clSetUserEventStatus": Signature("pi"),
    "clSetEventCallback": Signature("pipp"),
    "clWaitForEvents": Signature("up"),
    "clEnqueueMarkerWithWaitList": Signature(f"p {_EVENTS}"),
    "clEnqueueBarrierWithWaitList": Signature(f"p {_EVENTS}"),
    # cl_khr_gl_sharing and cl_khr_gl_event
    "clGetGLContextInfoKHR": Signature(f"p {_INFO}"),
    "clCreateFromGLBuffer": Signature("pbu", "MemObject"),
    "clCreateFromGLTexture": Signature("pbuiu", "MemObject"),
    "clCreateFromGLRenderbuffer": Signature("pbu", "MemObject"),
    "clGetGLObjectInfo": Signature("ppp"),
    "clGetGLTextureInfo": Signature(f"p {_INFO}"),
    "clEnqueueAcquireGLObjects": Signature(f"pup {_EVENTS}"),
    "clEnqueueReleaseGLObjects": Signature(f"pup {_EVENTS}"),
    "clCreateEventFromGLsyncKHR": Signature("pp", "Event"),
}
