"""The OpenCL half of the toolkit: raw entry points, and the routine work on top of them."""
