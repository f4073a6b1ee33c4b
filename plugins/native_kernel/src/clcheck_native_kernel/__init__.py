"""The native_kernel family: clEnqueueNativeKernel."""

from clcheck import Family
from clcheck_native_kernel import arguments, errors, events, memory


def clcheck_families() -> list[Family]:
    return [arguments.family, memory.family, events.family, errors.family]
