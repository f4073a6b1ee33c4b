// Goes before a program whose one image type the driver lacks. The host has defined that type as
// SOFT_IMAGE, the type that stands in, and also SOFT_PLACE (int2 or int4), SOFT_DEPTH (0 or 1) and
// SOFT_STRIDE: the slices from one layer to the next of a multisample image, or 0 for another.

#define SOFT_FUNCTION static inline __attribute__((overloadable))

#if SOFT_DEPTH
#define SOFT_FLOAT float
#define SOFT_PICK .x
#else
#define SOFT_FLOAT float4
#define SOFT_PICK
#endif

#if SOFT_STRIDE

SOFT_FUNCTION int4 soft_slice(int2 at, int sample) { return (int4)(at, sample, 0); }
SOFT_FUNCTION int4 soft_slice(int4 at, int sample)
{
    return (int4)(at.xy, at.z * SOFT_STRIDE + sample, 0);
}
SOFT_FUNCTION SOFT_FLOAT soft_read_imagef(read_only SOFT_IMAGE image, SOFT_PLACE at, int sample)
{
    return read_imagef(image, soft_slice(at, sample)) SOFT_PICK;
}
SOFT_FUNCTION int4 soft_read_imagei(read_only SOFT_IMAGE image, SOFT_PLACE at, int sample)
{
    return read_imagei(image, soft_slice(at, sample));
}
SOFT_FUNCTION uint4 soft_read_imageui(read_only SOFT_IMAGE image, SOFT_PLACE at, int sample)
{
    return read_imageui(image, soft_slice(at, sample));
}
// The last layer has no spare slices, so the number of slices tells both of these.
SOFT_FUNCTION int soft_samples(read_only SOFT_IMAGE image)
{
    return (get_image_array_size(image) - 1) % SOFT_STRIDE + 1;
}
SOFT_FUNCTION size_t soft_layers(read_only SOFT_IMAGE image)
{
    return (get_image_array_size(image) - 1) / SOFT_STRIDE + 1;
}
#undef read_imagei
#undef read_imageui
#undef get_image_num_samples
#undef get_image_array_size
#define read_imagei soft_read_imagei
#define read_imageui soft_read_imageui
#define get_image_num_samples soft_samples
#define get_image_array_size soft_layers

#else

SOFT_FUNCTION float soft_read_imagef(read_only SOFT_IMAGE image, SOFT_PLACE at)
{
    return read_imagef(image, at).x;
}
SOFT_FUNCTION void soft_write_imagef(write_only SOFT_IMAGE image, SOFT_PLACE at, float depth)
{
    write_imagef(image, at, (float4)(depth));
}
#undef write_imagef
#define write_imagef soft_write_imagef

#endif

#undef read_imagef
#define read_imagef soft_read_imagef
