"""Questions about the machine. Each loads a driver, so each is asked in a throwaway worker."""

from dataclasses import dataclass, replace

from clcheck.cl.calls import Calls
from clcheck.cl.constants import CL
from clcheck.cl.device import Device, GLChoice, describe, parse_version
from clcheck.cl.loader import Loader, layers
from clcheck.config import Config
from clcheck.engine.worker.resources import list_platforms
from clcheck.engine.worker.runner import Runner
from clcheck.gl.context import GL, GLUnavailable
from clcheck.kit.bench import Bench, open_api
from clcheck.outcomes import Failure
from clcheck.results.result import HEALTH, Status


@dataclass(frozen=True)
class Inventory:
    """What the ICD loader finds."""

    platforms: list[str]
    devices: list[Device]


def take_inventory(config: Config) -> Inventory:
    """Every platform and device."""
    call = Calls(open_api(config, Loader(config.option.icd, lambda: 0)))
    assume = frozenset(config.option.assume_extension)
    ids = config.hook.clcheck_list_devices(call=call, config=config)
    return Inventory(
        [call.info("clGetPlatformInfo", id, CL.PLATFORM_NAME).text for id in list_platforms(call)],
        [replace(describe(call, n, id, assume), layers=layers()) for n, id in enumerate(ids)],
    )


def is_healthy(config: Config, device: Device) -> bool:
    """Whether it passes `device.health_check`."""
    return Runner(config, device).run(HEALTH).status is Status.PASS


def try_gl(config: Config, device: Device) -> tuple[GLChoice, int]:
    """What `device.gl`, a binding and a GL device, can do; and how many devices the binding has."""
    bench, count = Bench(config, device), 1
    try:
        import OpenGL  # noqa: F401

        count = bench.gl_binding.count_devices()
        bench.resource("gl")
    except ModuleNotFoundError as error:
        return GLChoice(problem=f"{error.name} is missing: install clcheck's extra [gl]"), count
    except GLUnavailable as error:
        return GLChoice(problem=str(error)), count
    except (ImportError, AttributeError, OSError) as error:  # how PyOpenGL misses a library
        remedy = "install the GL loaders (Debian: libgl1, libopengl0, libegl1)"
        return GLChoice(problem=f"OpenGL does not load ({error}): {remedy}"), count
    names = range(GL.glGetIntegerv(GL.GL_NUM_EXTENSIONS))
    choice = replace(
        device.gl,
        renderer=GL.glGetString(GL.GL_RENDERER).decode(errors="backslashreplace"),
        version=parse_version(GL.glGetString(GL.GL_VERSION).decode(errors="replace")),
        extensions=frozenset(GL.glGetStringi(GL.GL_EXTENSIONS, i).decode() for i in names),
        problem="",
    )
    if "cl_khr_gl_sharing" not in device.extensions:
        return choice, count
    try:
        bench.resource("shared")
    except Failure as refusal:
        return replace(choice, problem=f"with {choice.renderer}, {refusal}"), count
    return replace(choice, shares=True), count
