"""clcheck's public API: the names in `public.py`.

They are loaded on first use, so that the command can start its workers before it imports numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from clcheck.public import *  # noqa: F403
else:

    def __getattr__(name):
        public = import_module("clcheck.public")
        if name != "__all__" and name not in public.__all__:
            raise AttributeError(f"module 'clcheck' has no attribute {name!r}")
        globals()[name] = getattr(public, name)
        return globals()[name]

    def __dir__():
        return __getattr__("__all__")
