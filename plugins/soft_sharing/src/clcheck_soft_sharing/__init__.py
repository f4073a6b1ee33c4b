"""CL-GL sharing emulated by copying, for drivers that have none."""
