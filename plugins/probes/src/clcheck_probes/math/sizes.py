"""The sizes in which arguments are made."""

from clcheck.kit.kernels import ELEMENTS_PER_GROUP, ELEMENTS_PER_ITEM

RUN = ELEMENTS_PER_ITEM  # A scalar argument of a vector function holds for so many elements.
STEP = ELEMENTS_PER_GROUP  # A block is a whole number of these,
BLOCK = STEP * 512  # and no longer than this.
SLICES = 64  # The parts of a sweep over every float.
