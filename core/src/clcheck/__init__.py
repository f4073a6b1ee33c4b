"""clcheck's public names. Whatever is not named here may change in any release."""

from importlib import metadata as _metadata

from clcheck.cl.api import Api, Entry, Made, memory_at
from clcheck.cl.calls import Answer, Calls, CLError
from clcheck.cl.constants import CL, name_of
from clcheck.cl.declarations import read_declarations
from clcheck.cl.device import Device, InteropDevice
from clcheck.cl.handles import Handle, Pointer
from clcheck.cl.registry import Registry
from clcheck.cl.signatures import Signature
from clcheck.cl.structs import ImageDesc, ImageFormat
from clcheck.config import Config, Options
from clcheck.engine.collect.family import Case, Family
from clcheck.engine.schedule.batches import Batch
from clcheck.engine.schedule.child import ChildWorker
from clcheck.engine.schedule.local import local_devices, run_locally
from clcheck.errors import ExitCode, SetupError, UsageError
from clcheck.files import read_text, write_atomically
from clcheck.gl.context import GL, GLBinding, GLContext, GLUnavailable
from clcheck.gl.egl_display import EGLDisplay
from clcheck.gl.requirements import gl_sharing, opengl, opengl_es
from clcheck.gl.rig import Bench, Rig
from clcheck.hookspecs import hookimpl, hookspec
from clcheck.kit.checks import expect, expect_code
from clcheck.kit.child_program import ChildProgram
from clcheck.kit.compare import (
    ANYTHING,
    Mismatch,
    expect_between,
    expect_close,
    expect_equal,
    expect_ulp,
    ulp_error,
    unlike,
)
from clcheck.kit.context import Context, Local
from clcheck.kit.findings import ChildDied
from clcheck.kit.interop import Interop, shares_with
from clcheck.kit.requirements import (
    Requirement,
    c_feature,
    c_version,
    compiler,
    device_version,
    extension,
    images,
    no_extension,
    no_platform_extension,
    platform_extension,
    platform_version,
    predicate,
)
from clcheck.kit.types import SCALARS, Array, to_half
from clcheck.kit.witness import is_recorded, witness
from clcheck.outcomes import Failure, Skip, detailed
from clcheck.report.text import printable
from clcheck.results.result import Harm, Measure, Result, Status, Verdict
from clcheck.results.run import Run

__version__ = _metadata.version("clcheck")
__all__ = [
    "ANYTHING",
    "CL",
    "GL",
    "SCALARS",
    "Answer",
    "Api",
    "Array",
    "Batch",
    "Bench",
    "CLError",
    "Calls",
    "Case",
    "ChildDied",
    "ChildProgram",
    "ChildWorker",
    "Config",
    "Context",
    "Device",
    "EGLDisplay",
    "Entry",
    "ExitCode",
    "Failure",
    "Family",
    "GLBinding",
    "GLContext",
    "GLUnavailable",
    "Handle",
    "Harm",
    "ImageDesc",
    "ImageFormat",
    "Interop",
    "InteropDevice",
    "Local",
    "Made",
    "Measure",
    "Mismatch",
    "Options",
    "Pointer",
    "Registry",
    "Requirement",
    "Result",
    "Rig",
    "Run",
    "SetupError",
    "Signature",
    "Skip",
    "Status",
    "UsageError",
    "Verdict",
    "c_feature",
    "c_version",
    "compiler",
    "detailed",
    "device_version",
    "expect",
    "expect_between",
    "expect_close",
    "expect_code",
    "expect_equal",
    "expect_ulp",
    "extension",
    "gl_sharing",
    "hookimpl",
    "hookspec",
    "images",
    "is_recorded",
    "local_devices",
    "memory_at",
    "name_of",
    "no_extension",
    "no_platform_extension",
    "opengl",
    "opengl_es",
    "platform_extension",
    "platform_version",
    "predicate",
    "printable",
    "read_declarations",
    "read_text",
    "run_locally",
    "shares_with",
    "to_half",
    "ulp_error",
    "unlike",
    "witness",
    "write_atomically",
]
