"""The gl_sync family: synchronisation between OpenCL and OpenGL."""

from clcheck import Family
from clcheck_gl_sync import (
    cl_event,
    commands,
    fence_errors,
    fences,
    hazards,
    ping_pong,
    stripes,
    wait_lists,
)


def clcheck_families() -> list[Family]:
    parts = (stripes, hazards, fences, fence_errors, commands, wait_lists, cl_event, ping_pong)
    return [part.family for part in parts]
