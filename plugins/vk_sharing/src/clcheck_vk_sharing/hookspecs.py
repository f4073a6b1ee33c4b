"""The hook by which another plugin stands between the cases and Vulkan."""

from typing import Any

from clcheck import Api, Config, hookspec


@hookspec
def clcheck_wrap_vulkan(vulkan: Any, api: Api, config: Config) -> None:
    """Wrap the layer through which the cases reach Vulkan. Implement it as an `optionalhook`.

    It is called in a worker for each new layer, before that has loaded Vulkan, and before OpenCL
    is asked what it can share.

    :param vulkan: a `clcheck_vk_sharing.layer.Vulkan`; its `wraps` takes any of its methods.
    :param api: the worker's table of OpenCL's entry points.
    :param config: the flags.
    """
