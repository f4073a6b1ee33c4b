"""For a plugin's own tests: run the command, inject a fault, simulate another kind of device.

`pytest_plugins = ["clcheck.testing.fixtures"]` gives pytest the `clcheck` fixture. Nothing else
here needs pytest, and an ordinary run imports none of it.
"""

from clcheck.testing.calls import alter_answer, alter_arguments, change_extensions, replace_answer
from clcheck.testing.command import Clcheck, Finished
from clcheck.testing.compiler import miscompile, predefine, redefine
from clcheck.testing.devices import SIMULATED_DEVICES

__all__ = [
    "SIMULATED_DEVICES",
    "Clcheck",
    "Finished",
    "alter_answer",
    "alter_arguments",
    "change_extensions",
    "miscompile",
    "predefine",
    "redefine",
    "replace_answer",
]
