"""All that a device advertises of OpenCL C builds, links and runs."""

from . import atomics, groups, objects, scalars

__all__ = ["atomics", "groups", "objects", "scalars"]
