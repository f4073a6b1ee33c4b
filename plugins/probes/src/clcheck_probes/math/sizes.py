"""The sizes that the kernels and their inputs agree on."""

WIDTHS = (1, 2, 3, 4, 8, 16)
RUN = 48  # Elements for one work-item: the least number that every width divides.
GROUP = 16  # Work-items in a work-group.
STEP = RUN * GROUP  # A block is a whole number of these,
BLOCK = STEP * 512  # and no longer than this.
SLICES = 64  # The parts of a sweep over every float.
