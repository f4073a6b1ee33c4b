"""Finds entry points in the ICD loader that pyopencl loaded."""

import ctypes
import os
import re
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from clcheck.cl.api import Api
from clcheck.cl.calls import Answer, Calls, CLError
from clcheck.cl.constants import CL
from clcheck.cl.device import Version, parse_version
from clcheck.cl.khronos import KHRONOS
from clcheck.cl.registry import Revision, dotted
from clcheck.cl.revisions import CHANGES, OlderFunction
from clcheck.outcomes import Failure, Skip

_TAGGED = re.compile(r"[A-Z]{2}$")
_SINCE = {
    name: version.revision[:2]
    for version in KHRONOS.versions.values()
    for name in version.members
    if name in KHRONOS.functions
}


class Loader:
    """Loads nothing until the first look-up, so that a case can start GL before CL.

    :param icd: the one driver to load, if any.
    :param platform: gives the cl_platform_id.
    :param extensions: those whose functions it must have, besides what its devices list.
    """

    def __init__(
        self, icd: str | None, platform: Callable[[], int], extensions: Collection[str] = ()
    ) -> None:
        self._platform, self._extensions = platform, extensions
        if icd:
            _hide_other_drivers(icd)

    @cached_property
    def _library(self) -> ctypes.CDLL:
        from pyopencl import _cl

        # A look-up in the extension module also searches the libraries that it is linked to.
        return ctypes.CDLL(_cl.__file__)

    def address(self, name: str) -> int:
        """Where a function is. One that the loader or the platform need not have ends in `Skip`.

        :param name: its C name. One that ends in a vendor's tag is asked of the platform.
        """
        if name in _SINCE:
            return self._of_core(name, _SINCE[name])
        if not _TAGGED.search(name) and (address := self._exported(name)):
            return address
        return self._of_extension(name)

    def _exported(self, name: str) -> int:
        function = getattr(self._library, name, None)
        return (ctypes.cast(function, ctypes.c_void_p).value or 0) if function else 0

    def _of_core(self, name: str, since: Version) -> int:
        address = self._exported(name)
        if not address:
            raise Skip(f"needs an ICD loader of OpenCL {dotted(since)} or later, for {name}")
        # The loader would jump through a slot past the end of an older driver's table.
        if since > (1, 0) and self._is_older_than(since):
            raise Skip(f"needs a platform of OpenCL {dotted(since)} or later, for {name}")
        return address

    def _of_extension(self, name: str) -> int:
        predated = [
            change
            for change in CHANGES
            if name in change.functions and self._predates(change.extension, change.revision)
        ]
        if predated and not predated[0].parameters:
            wanted = f"{predated[0].extension} {dotted(predated[0].revision)}"
            raise Skip(f"needs {wanted} or later, for {name}")
        address = self._bare.clGetExtensionFunctionAddressForPlatform(self._platform(), name)
        if address:
            return OlderFunction(address, predated[0]) if predated else address
        homes = [key for key, each in KHRONOS.extensions.items() if name in each.members]
        listed = {word for each in self._ask(CL.DEVICE_EXTENSIONS) for word in each.text.split()}
        if homes and listed.union(self._extensions).isdisjoint(homes):
            raise Skip(f"needs {homes[0]}, for {name}")
        raise Failure(f"expected the platform to have the entry point {name}, got NULL")

    # What can be called depends on the driver itself, so these ask beneath every plugin.

    @cached_property
    def _bare(self) -> Api:
        return Api(self._exported)

    @cached_property
    def _platform_versions(self) -> dict[int, Version]:
        call, versions = Calls(self._bare), {}
        for platform in listed_handles(self._bare.clGetPlatformIDs):
            with suppress(CLError):
                text = call.info("clGetPlatformInfo", platform, CL.PLATFORM_VERSION).text
                versions[platform] = parse_version(text)
        return versions

    def _is_older_than(self, version: Version) -> bool:
        """Finding out which platform is ours takes calls, so it is left out where that can be."""
        older = [key for key, each in self._platform_versions.items() if (0, 0) < each < version]
        if not older or len(older) == len(self._platform_versions):
            return bool(older)
        return self._platform() in older

    def _predates(self, extension: str, revision: Revision) -> bool:
        answers = self._ask(CL.DEVICE_EXTENSIONS_WITH_VERSION)
        listed = dict(pair for answer in answers for pair in answer.name_versions)
        return listed.get(extension, revision) < revision

    def _ask(self, query: int) -> Iterator[Answer]:
        """Each of the platform's devices."""
        bare = self._bare
        for device in listed_handles(bare.clGetDeviceIDs, self._platform(), CL.DEVICE_TYPE_ALL):
            with suppress(CLError):
                yield Calls(bare).info("clGetDeviceInfo", device, query)


def listed_handles(function: Callable[..., int], *arguments: int) -> list[int]:
    """What a function such as clGetDeviceIDs lists, each once; none if it gives an error.

    :param function: the raw entry point.
    :param arguments: all but its last three.
    """
    count = ctypes.c_uint32()
    if function(*arguments, 0, None, count) != CL.SUCCESS or not count.value:
        return []
    handles = (ctypes.c_size_t * count.value)()
    code = function(*arguments, count.value, handles, None)
    return list(dict.fromkeys(handles)) if code == CL.SUCCESS else []


def _hide_other_drivers(icd: str) -> None:
    """For every loader in this process and its children: NVIDIA's GL, for one, has its own."""
    import pyopencl  # noqa: F401 (first, since it sets PYOPENCL_HOME; it loads no driver)

    os.environ["OCL_ICD_VENDORS"] = icd  # ocl-icd takes a library; Khronos's loader finds no folder
    os.environ["OCL_ICD_FILENAMES"] = icd  # and takes this
    # pyopencl's loader adds the drivers of wheels from there, and before 2026.1.5 needs it set.
    os.environ["PYOPENCL_HOME"] = "/nonexistent"


def layers() -> tuple[str, ...]:
    """The libraries that the ICD loader is told to put in front of every driver."""
    folder = Path(os.environ.get("OPENCL_LAYER_PATH") or "/etc/OpenCL/layers")
    files = sorted(path for path in folder.glob("*.lay") if os.access(path, os.R_OK))
    installed = [path.read_text(errors="replace").strip() for path in files if path.is_file()]
    return tuple(filter(None, [*installed, *os.environ.get("OPENCL_LAYERS", "").split(":")]))
