"""Order and concurrency: gates, callbacks, polling, and races that are shown to be open."""

from clcheck.kit.races.gates import expect_held, expect_terminated, open_later
from clcheck.kit.races.rounds import (
    BUSY_SECONDS,
    calibrate,
    hold_time,
    outlasts,
    race,
    race_with_gate,
    shortest_time,
)
from clcheck.kit.races.waiting import Callbacks, expect_not_before, expect_soon

__all__ = [
    "BUSY_SECONDS",
    "Callbacks",
    "calibrate",
    "expect_held",
    "expect_not_before",
    "expect_soon",
    "expect_terminated",
    "hold_time",
    "open_later",
    "outlasts",
    "race",
    "race_with_gate",
    "shortest_time",
]
