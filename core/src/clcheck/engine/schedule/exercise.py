"""Gathers what cases exercise of a device, for `clcheck coverage`."""

from collections.abc import Set
from dataclasses import replace

from clcheck.cl.device import Device
from clcheck.engine.collect.family import Case
from clcheck.results.result import Result


class _Watched(frozenset[str]):
    """Adds each member that it is asked for to `found`."""

    found: set[str]

    def __contains__(self, name: object) -> bool:
        if is_member := super().__contains__(name):
            self.found.add(str(name))
        return is_member


class Exercise:
    """Only a case that judges the driver counts."""

    def __init__(self, device: Device) -> None:
        self._names: set[str] = set()
        self._device = replace(
            device,
            extensions=self._watched(device.extensions),
            platform_extensions=self._watched(device.platform_extensions),
            c_features=self._watched(device.c_features),
        )

    def _watched(self, names: Set[str]) -> _Watched:
        watched = _Watched(names)
        watched.found = self._names
        return watched

    def add_calls(self, result: Result) -> None:
        """The entry points that a worker has told of, in one run of a case."""
        if result.exercised and result.status.judges_the_driver:
            self._names.update(result.exercised)

    def add_needs(self, case: Case, result: Result) -> None:
        """The extensions and features that a case's requirements look for, and find."""
        if case.needs and result.status.judges_the_driver:
            for requirement in case.needs:
                requirement.missing(self._device)

    def take(self, but: Set[str]) -> tuple[str, ...]:
        """What has been added since the last call, less what is known."""
        if not self._names:
            return ()
        new = tuple(sorted(self._names - but))
        self._names.clear()
        return new
