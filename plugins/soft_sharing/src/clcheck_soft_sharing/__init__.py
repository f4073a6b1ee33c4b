"""`--soft-sharing`: GL and Vulkan sharing emulated by copying, for drivers that have none."""

from typing import Any

from clcheck import Api, Case, Config, Options, Rig, hookimpl
from clcheck_soft_sharing import vulkan as soft_vulkan


def clcheck_options(options: Options) -> None:
    options.add(
        "--soft-sharing",
        action="store_true",
        help="emulate GL and Vulkan sharing by copying; the results are marked as emulated",
    )


def clcheck_emulation(config: Config) -> str | None:
    return "emulated sharing" if config.option.soft_sharing else None


@hookimpl(tryfirst=True)
def clcheck_wrap_api(api: Api, config: Config) -> None:
    if config.option.soft_sharing:
        # Imported late, so that only the runs that use it pay for it.
        from . import opengl

        soft_vulkan.install(api)
        opengl.install(api)


@hookimpl(optionalhook=True)  # vk_sharing declares it
def clcheck_wrap_vulkan(vulkan: Any, api: Api, config: Config) -> None:
    if config.option.soft_sharing:
        soft_vulkan.wrap(vulkan, api)


@hookimpl(tryfirst=True)
def clcheck_run_case(case: Case, rig: Rig) -> None:
    if rig.config.option.soft_sharing:
        soft_vulkan.switch(rig.raw, is_on=any(need.interop == "vk" for need in case.needs))
