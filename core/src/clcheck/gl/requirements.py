"""What a case needs of OpenGL."""

from clcheck.cl.device import Device
from clcheck.gl.context import ES
from clcheck.kit.requirements import Requirement, version_range


def opengl(least: str = "3.3", *extensions: str, es: Requirement | None = None) -> Requirement:
    """There is a GL context, `rig.gl`: `opengl("4.3", "GL_ARB_cl_event")`.

    :param least: the oldest version of desktop OpenGL that will do.
    :param extensions: GL extensions that it must have.
    :param es: what is needed instead if the context is OpenGL ES, such as `opengl_es("3.2")`. By
        default, ES will not do.
    """
    desktop = _context("desktop OpenGL", "", least, extensions)

    def missing(device: Device) -> str | None:
        return (es if es and device.gl.dialect == ES else desktop).missing(device)

    return Requirement(missing, uses_gl=True)


def opengl_es(least: str = "3.0", *extensions: str) -> Requirement:
    """`rig.gl` is an OpenGL ES context. `opengl(es=opengl_es())` takes either API.

    :param least: the oldest version of OpenGL ES that will do.
    :param extensions: GL extensions that it must have.
    """
    return _context(ES, ES, least, extensions)


def _context(title: str, dialect: str, least: str, extensions: tuple[str, ...]) -> Requirement:
    recent = version_range(dialect or "OpenGL", lambda device: device.gl.version, least, "")

    def missing(device: Device) -> str | None:
        if not device.gl.binding:
            return f"needs OpenGL: {device.gl.problem}"
        if device.gl.dialect != dialect:
            return f"needs {title}"
        lacking = [f"needs {name}" for name in extensions if name not in device.gl.extensions]
        return recent.missing(device) or next(iter(lacking), None)

    return Requirement(missing, uses_gl=True)


def gl_sharing(*, es: bool = False) -> Requirement:
    """There is a CL context, `rig.shared`, that shares with `rig.gl`.

    :param es: whether OpenGL ES will do, as well as desktop GL.
    """

    def missing(device: Device) -> str | None:
        if "cl_khr_gl_sharing" not in device.extensions:
            return "needs cl_khr_gl_sharing"
        if not device.gl.shares:
            return f"needs a GL context to share: {device.gl.problem}"
        return "needs desktop OpenGL" if device.gl.dialect == ES and not es else None

    return Requirement(missing, uses_gl=True)
