"""Error codes: a valid call as data, plus one mistake for each case."""

from clcheck.kit.errors.calls import Call, Command, Mistake
from clcheck.kit.errors.constants import expect_constant
from clcheck.kit.errors.events import expect_event, expect_stamps_in_order, time_stamps
from clcheck.kit.errors.fixtures import Fixture, Fixtures, fixture, foreign
from clcheck.kit.errors.table import CallTable
from clcheck.kit.errors.warnings import WarnOnly, warn_only

__all__ = [
    "Call",
    "CallTable",
    "Command",
    "Fixture",
    "Fixtures",
    "Mistake",
    "WarnOnly",
    "expect_constant",
    "expect_event",
    "expect_stamps_in_order",
    "fixture",
    "foreign",
    "time_stamps",
    "warn_only",
]
