"""Which plugin declared what, so that two that disagree can both be named."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

from clcheck.cl.registry import Registry
from clcheck.cl.signatures import Signature, are_called_alike
from clcheck.errors import SetupError
from clcheck.plugins import CORE, current_plugin


class Claims:
    """Any plugin may differ from Khronos's registry, and from what it said itself."""

    def __init__(self) -> None:
        self._first: dict[str, tuple[str, Any]] = {}

    def add(self, declarations: Registry, signatures: Mapping[str, Signature]) -> None:
        """Note the running plugin's declarations, or refuse them.

        :param declarations: its types and constants.
        :param signatures: its entry points.
        """
        for name, signature in signatures.items():
            self._claim(name, signature, are_called_alike)
        for table in (declarations.types, declarations.structs, declarations.constants):
            for name, meaning in table.items():
                self._claim(name, meaning, operator.eq)

    def _claim(self, name: str, meaning: object, agree: Callable[[Any, Any], bool]) -> None:
        plugin = current_plugin.get()
        if plugin == CORE:  # outside a hook, nothing tells whose code is running
            return
        other, theirs = self._first.get(name, (plugin, meaning))
        if other == plugin:
            self._first[name] = plugin, meaning
        elif type(theirs) is not type(meaning) or not agree(theirs, meaning):
            raise SetupError(
                f"{other} and {plugin} disagree on {name}: "
                f"{_shown(theirs)} against {_shown(meaning)}"
            )


def _shown(meaning: object) -> str:
    if not isinstance(meaning, Signature):
        return str(meaning)
    if meaning.types:
        return f"{meaning.result} ({', '.join(meaning.types)})"
    return f"Signature({meaning.parameters!r}, {meaning.makes!r})"
