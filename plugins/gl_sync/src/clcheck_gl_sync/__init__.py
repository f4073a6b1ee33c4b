"""The gl_sync family: synchronisation between OpenCL and OpenGL."""

from clcheck import Family


def clcheck_families() -> list[Family]:
    # Imported late: the workers that only survey the devices need none of it.
    from clcheck_gl_sync import (
        cl_event,
        commands,
        egl,
        egl_fences,
        fence_errors,
        fences,
        hazards,
        ping_pong,
        stripes,
        wait_lists,
    )

    parts = (stripes, hazards, fences, fence_errors, commands, wait_lists, cl_event, ping_pong)
    return [part.family for part in (*parts, egl, egl_fences)]
