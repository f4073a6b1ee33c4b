"""The commands that only tell: `devices`, `plugins` and `list`."""

from collections import Counter

from clcheck.cl.constants import CL
from clcheck.cl.device import Device
from clcheck.config import Config
from clcheck.engine.collect.catalogue import Catalogue
from clcheck.engine.select import Selection
from clcheck.errors import ExitCode
from clcheck.report.screen import Screen


def devices(config: Config) -> ExitCode:
    """what can be tested, with sharing and native-kernel support"""
    from clcheck.engine.schedule.devices import all_devices, emulation_marks

    screen = Screen()
    marks = emulation_marks(config)
    for device in all_devices(config):
        native = device.limits[CL.DEVICE_EXECUTION_CAPABILITIES] & CL.EXEC_NATIVE_KERNEL
        screen.say(f"{device.index}: {device.name}{marks}", "bold")
        for name, value in {
            "platform": device.platform,
            "version": device.version_text,
            "driver": device.driver,
            "images": "yes" if device.limits[CL.DEVICE_IMAGE_SUPPORT] else "no",
            "native kernels": "yes" if native else "no",
            "GL sharing": _sharing(config, device),
        }.items():
            screen.say(f"   {name:15} {value}")
    return ExitCode.OK


def plugins(config: Config) -> ExitCode:
    """what is installed, with versions and case counts"""
    catalogue = Catalogue(config)
    counts = Counter(catalogue.owners[case.id] for case in catalogue.cases())
    versions, screen = config.plugins.versions, Screen()
    width = max(map(len, versions))
    for name, version in versions.items():
        screen.say(f"{name:{width}}  {version:8} {counts[name]:6} cases")
    return ExitCode.OK


def list_cases(config: Config) -> ExitCode:
    """one case id a line; needs no driver"""
    if ids := sorted(case.id for case in Selection(config).cases):
        Screen().say("\n".join(ids))
    return ExitCode.OK


def _sharing(config: Config, device: Device) -> str:
    from clcheck.engine.schedule.devices import choose_gl

    if "cl_khr_gl_sharing" in device.extensions:
        gl = choose_gl(config, device)
        return f"yes, through {gl.binding} with {gl.renderer}" if gl.shares else f"no: {gl.problem}"
    if "cl_khr_gl_event" in device.extensions:
        return "not listed, though cl_khr_gl_event is: try --assume-extension cl_khr_gl_sharing"
    return "no"
