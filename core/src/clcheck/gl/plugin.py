"""Built-in plugin: OpenGL as a second API."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from dataclasses import replace
from importlib import import_module
from typing import Any

from clcheck.cl.calls import Calls
from clcheck.cl.device import Device, InteropDevice, parse_version
from clcheck.config import Config, Options
from clcheck.errors import UsageError
from clcheck.gl.context import GL, GLUnavailable
from clcheck.gl.rig import Bench, Rig, gl_bindings
from clcheck.hookspecs import hookimpl
from clcheck.kit.context import Context
from clcheck.kit.interop import Interop
from clcheck.outcomes import Failure


def clcheck_options(options: Options) -> None:
    options.add(
        "--gl",
        default="auto",
        metavar="auto|egl|glfw",
        help="the GL binding (default: the first that the device shares with)",
    )


def clcheck_interops(config: Config) -> Iterator[Interop]:
    known, wanted = list(gl_bindings(config)), config.option.gl
    if wanted not in ("auto", *known):
        raise UsageError(f"--gl takes one of auto, {', '.join(known)}")
    yield Interop("gl", "GL", _probe, _cannot_share, known if wanted == "auto" else [wanted])


@hookimpl(tryfirst=True)
def clcheck_worker_started(bench: Bench) -> None:
    if bench.device.gl.binding:
        # Now, because PyOpenGL reads it once, whoever imports it first.
        os.environ["PYOPENGL_PLATFORM"] = bench.gl_binding.pyopengl_platform
        # PyOpenGL 4 would put the driver under test into synchronous debug output, and
        # with several contexts it then reports an old error from some later call.
        os.environ["PYOPENGL_ERROR_DEBUG_OUTPUT"] = "0"


@hookimpl(tryfirst=True)
def clcheck_run_case(case: Any, rig: Rig) -> None:
    if not case.fresh_process and any(need.interop == "gl" for need in case.needs):
        # CL loads first, whichever case a worker begins with. The other way round, a driver
        # may bind to the LLVM of Mesa's GL: that is for cases about start-up to find.
        _ = rig.device_id
        if rig.device.gl.binding:  # without a context, GL would ignore the case's calls
            rig.resource("gl").make_current()


@hookimpl(trylast=True)
def clcheck_provide(name: str, bench: Bench) -> AbstractContextManager[Any] | None:
    if name == "gl":
        return closing(bench.open_gl())
    return _shared_context(bench) if name == "shared" else None


@contextmanager
def _shared_context(bench: Bench) -> Iterator[Context]:
    gl = bench.resource("gl")
    gl.make_current()
    with closing(Calls(bench.raw)) as owner:
        yield bench.new_context(owner, gl)


def _cannot_share(device: Device) -> str:
    if "cl_khr_gl_sharing" in device.extensions:
        return ""
    if "cl_khr_gl_event" in device.extensions:
        return "only cl_khr_gl_event is listed: try --assume-extension cl_khr_gl_sharing"
    return "cl_khr_gl_sharing is not listed"


def _probe(bench: Bench) -> InteropDevice:
    count, problem = 1, ""
    try:
        import_module("OpenGL")
        count = bench.gl_binding.count_devices()
        bench.resource("gl")
    except ModuleNotFoundError as error:
        problem = f"{error.name} is missing: install clcheck's extra [gl]"
    except GLUnavailable as error:
        problem = str(error) or "it is unavailable"
    except (ImportError, AttributeError, OSError) as error:  # how PyOpenGL misses a library
        remedy = "install the GL loaders (Debian: libgl1, libopengl0, libegl1)"
        problem = f"OpenGL does not load ({error}): {remedy}"
    if problem:
        return InteropDevice(problem=problem, device_count=count)
    names = range(GL.glGetIntegerv(GL.GL_NUM_EXTENSIONS))
    opened = replace(
        bench.device.gl,
        renderer=GL.glGetString(GL.GL_RENDERER).decode(errors="backslashreplace"),
        version=parse_version(GL.glGetString(GL.GL_VERSION).decode(errors="replace")),
        extensions=frozenset(GL.glGetStringi(GL.GL_EXTENSIONS, i).decode() for i in names),
        problem="",
        device_count=count,
    )
    if _cannot_share(bench.device):
        return opened
    try:
        bench.resource("shared")
    except Failure as refusal:
        return replace(opened, problem=f"with {opened.renderer}, {refusal}")
    return replace(opened, shares=True)
