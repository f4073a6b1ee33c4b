"""One model of OpenCL's images: their kinds, their formats, and what kernels may read and write.

A *code* is a channel as it is stored. A *colour* is the four components that a kernel reads or
writes. Arrays of either have any shape, with the channel or component on the last axis.
"""

from clcheck.kit.images.allowed import Allowed, expect_allowed
from clcheck.kit.images.conversions import allowed_reads, allowed_writes
from clcheck.kit.images.formats import Format
from clcheck.kit.images.inputs import random_codes, random_colours
from clcheck.kit.images.kinds import KINDS, Kind
from clcheck.kit.images.needs import image_needs
from clcheck.kit.images.sampling import sample

__all__ = [
    "KINDS",
    "Allowed",
    "Format",
    "Kind",
    "allowed_reads",
    "allowed_writes",
    "expect_allowed",
    "image_needs",
    "random_codes",
    "random_colours",
    "sample",
]
