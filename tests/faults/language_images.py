"""Faults in the image built-ins."""

from clcheck import CL
from faults import fault
from faults.tools import alter_arguments, miscompile


@fault("language.images.query.2d.write_only")
def height_is_the_width(api):
    """get_image_height gives the width."""
    miscompile(api, "get_image_height(", "get_image_width(")


@fault("language.images.sample.2d.normalized")
def mirror_is_a_repeat(api):
    """A sampler object with CL_ADDRESS_MIRRORED_REPEAT does not mirror."""

    @api.wraps("clCreateSampler")
    def create(inner, context, normalized, addressing, filter):
        if addressing == CL.ADDRESS_MIRRORED_REPEAT:
            addressing = CL.ADDRESS_REPEAT
        return inner(context, normalized, addressing, filter)


@fault("language.images.declared.2d.integer")
def declared_sampler_has_no_border(api):
    """The compiler takes CLK_ADDRESS_CLAMP for CLK_ADDRESS_CLAMP_TO_EDGE."""
    miscompile(api, "CLK_ADDRESS_CLAMP |", "CLK_ADDRESS_CLAMP_TO_EDGE |")


@fault("language.images.layer.1d_array.rounding", driver="oclgrind")
def layer_is_truncated(api):
    """The layer of a 1D array is rounded down."""
    place = "as_float4(places[i])"
    miscompile(api, f"{place}.xy", f"(float2)({place}.x, floor({place}.y))")


@fault("language.images.border.2d", driver="oclgrind")
def border_is_the_edge(api):
    """A sampler object with CL_ADDRESS_CLAMP clamps to the edge."""
    alter_arguments(api, "clCreateSampler", lambda _: {"addressing_mode": CL.ADDRESS_CLAMP_TO_EDGE})


@fault("language.images.filter.2d", driver="oclgrind")
def filter_takes_the_nearest(api):
    """A linear filter takes the nearest texel."""
    alter_arguments(api, "clCreateSampler", lambda _: {"filter_mode": CL.FILTER_NEAREST})


@fault("language.images.read.1d_buffer.read_only", driver="oclgrind", flags=["--level=full"])
def read_does_not_extend_the_sign(api):
    """read_imagei keeps only the low 16 bits."""
    miscompile(api, "as_uint4(read_imagei(", "as_uint4(0xffff & read_imagei(")


@fault("language.images.write.2d.write_only", driver="oclgrind")
def write_does_not_saturate(api):
    """write_imageui keeps only the low 16 bits."""
    miscompile(api, ", colours[i]);", ", colours[i] & 0xffff);")


@fault("language.images.long_sides.2d.write_only")
def coordinate_has_12_bits(api):
    """A write's coordinates wrap round at 4096."""
    miscompile(api, "as_int4(places[i]).xy", "as_int4(places[i]).xy & 4095")


@fault("language.images.ordering.2d.fence")
def read_is_stale(api):
    """A read after a fence gives what the texel held before the write."""
    miscompile(api, "        colour = read_imageui(image, AT(i));", "")


@fault("language.images.arguments.mixed")
def samplers_share_a_slot(api):
    """The third sampler of a kernel is its first."""
    miscompile(api, ", s2)", ", s0)")
