"""The devices are in clcheck.testing.devices."""

from clcheck.testing import replace_answer as report

__all__ = ["report"]
