"""What the faults of several families share."""

import ctypes

import numpy as np

from clcheck import memory_at


def miscompile(api, old, new):
    """Compile `new` wherever the source has `old`."""

    @api.wraps("clCreateProgramWithSource")
    def create(inner, context, count, strings, lengths):
        length = int(memory_at(lengths, np.uintp)[0]) if lengths else 0
        source = ctypes.string_at(int(memory_at(strings, np.uintp)[0]), length or -1)
        if count != 1 or old not in source:
            return inner(context, count, strings, lengths)
        return inner(context, 1, [source.replace(old, new)], None)
