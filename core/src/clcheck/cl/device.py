"""What is known of a device. It is plain data, so requirements are checked without a driver."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from clcheck.cl.calls import Answer, Calls
from clcheck.cl.constants import CL
from clcheck.cl.queries import ask, ask_everything
from clcheck.cl.registry import Registry, Revision
from clcheck.cl.revisions import CHANGES

Version = tuple[int, int]

_LONGEST_NUMBER = 8  # bytes


@dataclass(frozen=True)
class InteropDevice:
    """The device of a second API, such as OpenGL, that goes with a CL device; or why none does."""

    binding: str = ""  # how it is opened; empty if it cannot be
    index: int = 0  # among the binding's devices
    renderer: str = ""  # its name
    version: Version = (0, 0)
    extensions: frozenset[str] = frozenset()
    shares: bool = False  # with the CL device
    problem: str = "no selected case needs it"  # why it does not open, or does not share
    death: tuple[str, str, str] | None = None  # status, message and output of a trial that died
    device_count: int = 1  # of the binding
    dialect: str = ""  # of the API, if it is not the usual one: "OpenGL ES"
    rank: int = 0  # of the trials that share, the lowest is kept; 0 ends the search

    @property
    def title(self) -> str:
        """Its name, with the dialect and its version if it has one."""
        major, minor = self.version
        return f"{self.renderer}, {self.dialect} {major}.{minor}" if self.dialect else self.renderer


@dataclass(frozen=True)
class Device:
    """A device, as its driver describes it."""

    index: int
    name: str
    vendor: str
    driver: str
    profile: str
    version_text: str
    version: Version
    c_version: Version  # the newest OpenCL C that it compiles
    c_features: frozenset[str]
    extensions: frozenset[str]  # with those that are assumed
    platform: str
    platform_version_text: str
    platform_version: Version
    platform_extensions: frozenset[str]
    # Any query as a number, such as `limits[CL.DEVICE_LOCAL_MEM_SIZE]`; 0 where there is no answer.
    limits: Mapping[int, int] = field(hash=False, repr=False)
    assumed: frozenset[str] = frozenset()  # assumed, and not listed by the driver
    suite: str = ""  # its name in reports: no versions, and a mark if anything is emulated
    gl: InteropDevice = InteropDevice()
    icd: tuple[str, str] | None = None  # the path and SHA-256 of the library that --icd named
    layers: tuple[str, ...] = ()  # that the ICD loader is told to put between us and the driver
    address: str = ""  # names it for --device, however the devices are numbered
    health_check: str = "a small kernel"  # what it could do when the run began, if anything
    facts: Mapping[str, str] = field(default_factory=dict, hash=False)  # that plugins added
    other_interops: Mapping[str, InteropDevice] = field(default_factory=dict, hash=False)
    answers: Mapping[int, Answer] = field(default_factory=dict, compare=False, repr=False)
    # Status, message and output, if the driver died on some query and so answered only a few.
    death: tuple[str, str, str] | None = None
    # Those that it owes, by the version or extension that brings them.
    entry_points: Mapping[str, list[str]] = field(default_factory=dict, compare=False, repr=False)

    def info(self, query: int) -> Answer:
        """Its answer to any query, for strings and arrays; empty if it has none.

        :param query: such as `CL.DEVICE_MAX_WORK_ITEM_SIZES`.
        """
        return self.answers.get(query, Answer())

    @property
    def extension_versions(self) -> dict[str, Revision]:
        """The version of each extension, if the device tells them."""
        return dict(self.info(CL.DEVICE_EXTENSIONS_WITH_VERSION).name_versions)

    @property
    def interops(self) -> dict[str, InteropDevice]:
        """The devices of second APIs that go with it, by the API's name."""
        return {"gl": self.gl, **self.other_interops}

    def interop(self, name: str) -> InteropDevice:
        """The device of a second API that goes with it.

        :param name: the `Interop`'s name.
        """
        return self.interops.get(name, InteropDevice())

    def with_interop(self, name: str, other: InteropDevice) -> "Device":
        """A copy that goes with another device of a second API.

        :param name: the `Interop`'s name.
        :param other: the device of that API.
        """
        interops = self.interops | {name: other}
        return replace(self, gl=interops.pop("gl"), other_interops=interops)

    @property
    def properties(self) -> dict[str, str]:
        """What identifies the device and its driver, as reports record it."""
        path, digest = self.icd or ("", "")
        known = {
            "device": self.name,
            "device.vendor": self.vendor,
            "device.version": self.version_text,
            "driver.version": self.driver,
            "platform": self.platform,
            "platform.version": self.platform_version_text,
            "icd.path": path,
            "icd.sha256": digest,
            "layers": " ".join(self.layers),
            "assumed_extensions": " ".join(sorted(self.assumed)),
            **{f"fact.{name}": value for name, value in self.facts.items()},
        }
        for name, other in self.interops.items():
            if other.binding:
                described = f"{other.binding}, device {other.index}: {other.title}"
                known[interop_property(name)] = described
        return {name: value for name, value in known.items() if value}

    @property
    def is_gpu(self) -> bool:
        """Whether its type is GPU."""
        return bool(self.limits[CL.DEVICE_TYPE] & CL.DEVICE_TYPE_GPU)


def interop_property(name: str) -> str:
    """The name of the property that describes the device of a second API."""
    return name if name == "gl" else f"interop.{name}"  # as journal format 1 has it


def is_interop_property(key: str) -> bool:
    """Whether it is one that `interop_property` gives."""
    return key == interop_property(key.removeprefix("interop."))


def describe(
    call: Calls, index: int, device: int, assume: frozenset[str], only_basic: bool
) -> Device:
    """Ask the driver about one device.

    :param call: the entry points.
    :param index: its place among all devices.
    :param device: the cl_device_id.
    :param assume: extensions to take as listed.
    :param only_basic: ask only what clcheck itself needs.
    """
    version = parse_version(ask(call.raw, device, CL.DEVICE_VERSION).text)
    listed = frozenset(ask(call.raw, device, CL.DEVICE_EXTENSIONS).text.split())
    platform = ask(call.raw, device, CL.DEVICE_PLATFORM).number
    answers = ask_everything(call.raw, device, version, listed | assume, only_basic)
    info = answers.__getitem__

    def platform_info(name: int) -> str:
        return call.info("clGetPlatformInfo", platform, name).text.strip()

    c_versions = [
        parse_version(info(CL.DEVICE_OPENCL_C_VERSION).text),
        *(each[:2] for _, each in info(CL.DEVICE_OPENCL_C_ALL_VERSIONS).name_versions),
    ]
    features = dict(info(CL.DEVICE_OPENCL_C_FEATURES).name_versions)
    described = Device(
        index=index,
        name=info(CL.DEVICE_NAME).text.strip(),
        vendor=info(CL.DEVICE_VENDOR).text.strip(),
        driver=info(CL.DRIVER_VERSION).text.strip(),
        profile=info(CL.DEVICE_PROFILE).text.strip(),
        version_text=info(CL.DEVICE_VERSION).text.strip(),
        version=version,
        c_version=max(c_versions),
        c_features=frozenset(features),
        extensions=listed | assume,
        assumed=assume - listed,
        platform=platform_info(CL.PLATFORM_NAME),
        platform_version_text=platform_info(CL.PLATFORM_VERSION),
        platform_version=parse_version(platform_info(CL.PLATFORM_VERSION)),
        platform_extensions=frozenset(platform_info(CL.PLATFORM_EXTENSIONS).split()),
        limits={name: Answer(each[:_LONGEST_NUMBER]).number for name, each in answers.items()},
        answers=answers,
    )
    return replace(described, entry_points=_entry_points(described, call.raw.registry))


def _entry_points(device: Device, registry: Registry) -> dict[str, list[str]]:
    versions = {
        name: each
        for name, each in registry.versions.items()
        if each.revision[:2] <= device.version
    }
    listed = sorted(device.extensions & registry.extensions.keys())
    revisions = device.extension_versions
    too_new = {
        function
        for change in CHANGES
        if not change.parameters
        and revisions.get(change.extension, change.revision) < change.revision
        for function in change.functions
    }
    owed = registry.functions.keys() - too_new
    return {
        name: functions
        for name, feature in (
            versions | {name: registry.extensions[name] for name in listed}
        ).items()
        if (functions := sorted(owed.intersection(feature.members)))
    }


def parse_version(text: str) -> Version:
    """The first major.minor in the text, or (0, 0)."""
    found = re.search(r"(\d+)\.(\d+)", text)
    return (int(found[1]), int(found[2])) if found else (0, 0)
