"""Compiles OpenCL C to SPIR-V as the device's own compiler would see it."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cache
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

from clcheck import CL, Device, Skip
from clcheck.kit.types import is_embedded

from . import modules
from .tools import find_tools, run

Version = tuple[int, int]

_NEWEST_C = (3, 0)  # that every clang knows. OpenCL C 3.1 only makes some extensions part of it.
# The options that change what a front end makes. The driver is given these and all others too.
_FOR_THE_FRONT_END = {
    "-cl-fast-relaxed-math",
    "-cl-finite-math-only",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-single-precision-constant",
    "-cl-unsafe-math-optimizations",
}
_PLAIN = [
    *("-x", "cl", "-emit-llvm-bc", "-finclude-default-header", "-w"),
    # Optimizing is the driver's part, and gives types that SPIR-V lacks. With -O0, clang would
    # also forbid the driver to do it.
    *("-O1", "-disable-llvm-passes", "-disable-lifetime-markers", "-fno-builtin"),
    "-fgnu89-inline",  # or an inline function that is not inlined here would have no body
    "-ffp-contract=off",  # llvm-spirv turns a contraction into `mad`, which may be less exact
]
# Clang's header defines these for SPIR-V, whatever it is told of the device.
_HEADER_MACRO = re.compile(rb"^#\s*define (cl_\w+|__opencl_c_\w+) 1$", re.MULTILINE)
_WORD = re.compile(r'(?:[^\s"]|"[^"]*")+')


def language_of(options: str, device: Device) -> Version:
    """The version of OpenCL C that the options select."""
    chosen = re.findall(r"(?:^|\s)-cl-std=(\S*)", options)
    if not chosen:
        return min(device.c_version, (1, 2))
    listed = {v[:2] for _, v in device.info(CL.DEVICE_OPENCL_C_ALL_VERSIONS).name_versions}
    listed = listed or {each for each in [(1, 1), (1, 2), (2, 0)] if each <= device.c_version}
    for version in listed:
        if chosen[-1] == "CL{}.{}".format(*version):
            return version
    raise Skip(f"--via-spirv: the device does not list the language of -cl-std={chosen[-1]}")


def translate(
    source: bytes, options: str, device: Device, headers: Mapping[str, bytes], is_whole: bool
) -> bytes:
    """A valid module that the device must take; or else this raises `Skip`.

    :param headers: embedded headers, by their names.
    :param is_whole: nothing will be linked with it.
    """
    versions = modules.versions_of(device)
    if not versions:
        raise Skip("--via-spirv: needs a device that takes SPIR-V")
    tools = find_tools()
    bitcode = _compile(source, options, device, headers)
    allowed = ",".join(["-all", *(f"+{name}" for name in modules.extensions_of(device))])
    newest = "{}.{}".format(*min(max(versions), (1, 4)))
    command = [tools.translator, f"--spirv-max-version={newest}", f"--spirv-ext={allowed}"]
    module = run("translate the program", [*command, "-", "-o", "-"], bitcode)
    run("find the module valid", [tools.validator, "-"], module)
    modules.check(module, device, is_whole)
    return module


def _compile(source: bytes, options: str, device: Device, headers: Mapping[str, bytes]) -> bytes:
    tools, language = find_tools(), language_of(options, device)
    if not device.limits[CL.DEVICE_ENDIAN_LITTLE]:
        raise Skip("--via-spirv: clang has no big-endian target for SPIR-V")
    names = _names(device, language)
    with TemporaryDirectory(prefix="clcheck-spirv-") as temporary:
        folder, macros = Path(temporary, "headers"), Path(temporary, "device.h")
        macros.write_text("".join(_macros(device, language, names)))
        for name, text in headers.items():
            if not (path := (folder / name).resolve()).is_relative_to(folder.resolve()):
                raise Skip(f"--via-spirv: the header's name {name!r} leads out of its folder")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text)
        command = [
            *(tools.clang, "-cc1", *_PLAIN, "-internal-isystem", str(_include_folder())),
            f"-triple=spir{'64' * (device.limits[CL.DEVICE_ADDRESS_BITS] == 64)}-unknown-unknown",
            "-cl-std=CL{}.{}".format(*min(language, _NEWEST_C)),
            f"-cl-ext={','.join(['-all', *(f'+{name}' for name in names)])}",
            *(["-no-opaque-pointers"] if tools.llvm in (15, 16) else []),
            # The table of built-ins is ten times as fast as the full header, but lacks Intel's.
            *([] if b"intel_sub_group" in source else ["-fdeclare-opencl-builtins"]),
            *("-include", str(macros), "-I", str(folder), *_options(options), "-", "-o", "-"),
        ]
        return run("compile the source", command, source)


def _names(device: Device, language: Version) -> list[str]:
    """The device's extensions, and its features if the language has any."""
    names = device.extensions | (device.c_features if language >= (3, 0) else set())
    if "cl_ext_float_atomics" in names and language >= (2, 0):
        names |= set(_float_atomics(device))
    return sorted(name for name in names if name.isidentifier())


def _float_atomics(device: Device) -> Iterator[str]:
    """The macros that follow from the extension's queries; a device need not list them."""
    for bits, precision in {16: "HALF", 32: "SINGLE", 64: "DOUBLE"}.items():
        has = device.limits[getattr(CL, f"DEVICE_{precision}_FP_ATOMIC_CAPABILITIES_EXT")]
        for space, kind in product(["GLOBAL", "LOCAL"], ["LOAD_STORE", "ADD", "MIN_MAX"]):
            if has & getattr(CL, f"DEVICE_{space}_FP_ATOMIC_{kind}_EXT"):
                yield f"__opencl_c_ext_fp{bits}_{space}_atomic_{kind}".lower()


@cache
def _include_folder() -> Path:
    said = run("tell its folder", [find_tools().clang, "-print-resource-dir"], b"")
    return Path(os.fsdecode(said.strip()), "include")


def _macros(device: Device, language: Version, names: list[str]) -> Iterator[str]:
    """Lines that follow clang's header, and make the macros the device's."""
    major, minor = device.version
    values: dict[str, int | None] = {}
    for name in _HEADER_MACRO.findall((_include_folder() / "opencl-c-base.h").read_bytes()):
        # In OpenCL C 2.0, the features' macros only guard the declarations of what is core.
        is_internal = b"named_address_space" in name or (language == (2, 0) and name[:2] == b"__")
        if not is_internal:
            values[name.decode()] = None
    values |= dict.fromkeys(names, 1)
    values |= {
        "__OPENCL_VERSION__": 100 * major + 10 * minor,
        "__IMAGE_SUPPORT__": 1 if device.limits[CL.DEVICE_IMAGE_SUPPORT] else None,
        "__EMBEDDED_PROFILE__": 1 if is_embedded(device) else None,
    }
    if language > _NEWEST_C:
        number = 100 * language[0] + 10 * language[1]
        values |= {"__OPENCL_C_VERSION__": number, "CL_VERSION_{}_{}".format(*language): number}
    for name, value in values.items():
        yield f"#undef {name}\n" + f"#define {name} {value}\n" * (value is not None)


def _options(options: str) -> Iterator[str]:
    """Those of a build's options that are the front end's business."""
    words = iter(_WORD.findall(options))
    for word in words:
        if word[:2] in ("-D", "-I"):
            value = word[2:] or next(words, "")
            yield from (word[:2], value.strip('"') if word[:2] == "-I" else value)
        elif word in _FOR_THE_FRONT_END:
            yield word
