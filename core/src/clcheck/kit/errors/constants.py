"""Comparing what a query answered with an enumerant or a handle."""

import numpy as np

from clcheck.cl.constants import name_of
from clcheck.harms import Harm
from clcheck.kit.checks import expect
from clcheck.kit.witness import witness
from clcheck.results.fingerprints import without_values


def expect_constant(got: int, expected: int, type: str, what: str = "") -> None:
    """Check an enumerant, a bit field or a handle, and name both values as their type does.

        expect_constant(queue, 0, "cl_command_queue", "CL_EVENT_COMMAND_QUEUE")

    :param got: the driver's answer.
    :param expected: the right one.
    :param type: their C type, as `name_of` takes it.
    :param what: begins a failure's message.
    """
    where = f"{what}: " if what else ""
    message = f"{where}expected {name_of(expected, type)}, got {name_of(got, type)}"
    # Without a type, names are the same in every release, as baselines need.
    symptom = without_values(f"{where}expected {name_of(expected)}, got {name_of(got)}")
    if got != expected:
        witness(np.array(got), (), expected)
    expect(got == expected, message, symptoms=[symptom], harm=Harm.QUERY)
