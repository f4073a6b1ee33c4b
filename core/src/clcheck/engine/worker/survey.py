"""Questions about the machine. Each loads a driver, so each is asked in a throwaway worker."""

from dataclasses import replace

import attrs

from clcheck.cl.calls import Calls
from clcheck.cl.constants import CL
from clcheck.cl.device import Device, InteropDevice, describe
from clcheck.cl.loader import Loader, layers, listed_handles
from clcheck.config import Config
from clcheck.engine.worker.runner import Runner
from clcheck.kit.bench import BaseBench, open_api
from clcheck.kit.interop import interops
from clcheck.results.result import HEALTH, Status


@attrs.frozen
class Inventory:
    """What the ICD loader finds."""

    platforms: list[str]
    devices: list[Device]


def take_inventory(config: Config, only_basic: bool = False) -> Inventory:
    """Every platform and device, with its answer to every query or `only_basic` ones."""
    call = Calls(open_api(config, Loader(config.option.icd, lambda: 0)))
    assume = frozenset(config.option.assume_extension)
    devices = []
    for index, id in enumerate(config.hook.clcheck_list_devices(call=call, config=config)):
        device = replace(describe(call, index, id, assume, only_basic), layers=layers())
        devices.append(replace(device, facts=_facts(config, device)))
    platforms = listed_handles(call.raw.clGetPlatformIDs)
    names = [call.info("clGetPlatformInfo", id, CL.PLATFORM_NAME) for id in platforms]
    return Inventory([name.text for name in names], devices)


def _facts(config: Config, device: Device) -> dict[str, str]:
    describe_device = config.hook.clcheck_describe_device
    if not describe_device.get_hookimpls():
        return {}
    bench = BaseBench(config, device)  # since an extension function is that of one platform
    answers = describe_device(
        device=device, device_id=bench.device_id, call=bench.call, config=config
    )
    return {str(name): str(value) for answer in answers for name, value in answer.items()}


def is_healthy(config: Config, device: Device) -> bool:
    """Whether it passes `device.health_check`."""
    return Runner(config, device).run(HEALTH).status is Status.PASS


def try_interop(config: Config, device: Device, name: str) -> InteropDevice:
    """What `device.interop(name)`, a binding and a device of a second API, can do."""
    return interops(config)[name].probe(Runner(config, device).bench)
