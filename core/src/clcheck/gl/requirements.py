"""What a case needs of OpenGL."""

from clcheck.cl.device import Device
from clcheck.kit.requirements import Requirement, version_range


def opengl(least: str = "3.3", *extensions: str) -> Requirement:
    """There is a GL context, `rig.gl`: `opengl("4.3", "GL_ARB_cl_event")`.

    :param least: the oldest version of OpenGL that will do.
    :param extensions: GL extensions that it must have.
    """
    recent = version_range("OpenGL", lambda device: device.gl.version, least, "")

    def missing(device: Device) -> str | None:
        if not device.gl.binding:
            return f"needs OpenGL: {device.gl.problem}"
        lacking = [f"needs {name}" for name in extensions if name not in device.gl.extensions]
        return recent.missing(device) or next(iter(lacking), None)

    return Requirement(missing, uses_gl=True)


def gl_sharing() -> Requirement:
    """There is a CL context, `rig.shared`, that shares with `rig.gl`."""

    def missing(device: Device) -> str | None:
        if "cl_khr_gl_sharing" not in device.extensions:
            return "needs cl_khr_gl_sharing"
        return None if device.gl.shares else f"needs a GL context to share: {device.gl.problem}"

    return Requirement(missing, uses_gl=True)
