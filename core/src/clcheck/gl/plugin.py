"""Built-in plugin: OpenGL as a second API."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from typing import Any

from clcheck.cl.calls import Calls
from clcheck.config import Config, Options
from clcheck.errors import UsageError
from clcheck.gl.rig import Bench, Rig, gl_bindings
from clcheck.gl.trial import DIALECTS, cannot_share, probe
from clcheck.hookspecs import hookimpl
from clcheck.kit.context import Context
from clcheck.kit.interop import Interop


def clcheck_options(options: Options) -> None:
    options.add(
        "--gl",
        default="auto",
        metavar="auto|egl|glfw",
        help="the GL binding (default: the first that the device shares with)",
    )
    options.add_giving_way(
        "--gl-api",
        default="auto",
        choices=list(DIALECTS),
        help="desktop OpenGL or OpenGL ES (default: ES if the device shares with nothing else)",
    )
    options.add_giving_way(
        "--gl-device",
        type=int,
        metavar="N",
        help="the binding's GL device, from 0 (default: the CL device itself, by its UUID, or else "
        "the first that shares)",
    )


def clcheck_interops(config: Config) -> Iterator[Interop]:
    known, wanted = list(gl_bindings(config)), config.option.gl
    if wanted not in ("auto", *known):
        raise UsageError(f"--gl takes one of auto, {', '.join(known)}")
    if (config.option.clcheck_gl_device or 0) < 0:
        raise UsageError("--gl-device takes a number from 0")
    yield Interop("gl", "GL", probe, cannot_share, known if wanted == "auto" else [wanted])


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
