"""The `vulkan` package, imported on first use, since importing it loads the Vulkan loader."""

from importlib import import_module
from typing import Any


class _Binding:
    def __getattr__(self, name: str) -> Any:
        value = getattr(import_module("vulkan"), name)
        setattr(self, name, value)
        return value


vk: Any = _Binding()
