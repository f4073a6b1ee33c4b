// Reads or writes a region of any image, one work-item for each texel.
//
// The host defines IMAGE (its type), AXES, TEXEL (float4, int4, uint4 or, for depth, float), READ
// and WRITE (the built-ins), and DEPTH, MULTISAMPLE and WRITABLE (0 or 1).

#if DEPTH && defined(cl_khr_depth_images)
#pragma OPENCL EXTENSION cl_khr_depth_images : enable
#endif
#if MULTISAMPLE
#pragma OPENCL EXTENSION cl_khr_gl_msaa_sharing : enable
#endif

#if AXES == 1
#define COORDINATE(at) (at).x
#elif AXES == 2
#define COORDINATE(at) (at).xy
#else
#define COORDINATE(at) (at)
#endif

// The range is flat, so that one work-group size, and so one compilation, serves every image.
int4 place(int index, int4 origin, int4 region)
{
    int row = index / region.x;
    return (int4)(origin.xyz + (int3)(index % region.x, row % region.y, row / region.y), 0);
}

// origin.w is the sample.
kernel void read_texels(read_only IMAGE image, global TEXEL *texels, int4 origin, int4 region)
{
    int index = get_global_id(0);
    if (index >= region.x * region.y * region.z)
        return;
    int4 at = place(index, origin, region);
#if MULTISAMPLE
    texels[index] = READ(image, COORDINATE(at), origin.w);
#else
    texels[index] = READ(image, COORDINATE(at));
#endif
}

#if MULTISAMPLE
kernel void measure(read_only IMAGE image, global int *sizes)
{
    sizes[0] = get_image_num_samples(image);
    sizes[1] = get_image_width(image);
    sizes[2] = get_image_height(image);
#if AXES == 3
    sizes[3] = get_image_array_size(image);
#endif
}
#endif

#if WRITABLE
#if AXES == 3 && defined(cl_khr_3d_image_writes)
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif

// region.w is the number of texels given; they repeat.
kernel void write_texels(write_only IMAGE image, global const TEXEL *texels, int4 origin,
                         int4 region)
{
    int index = get_global_id(0);
    if (index >= region.x * region.y * region.z)
        return;
    int4 at = place(index, origin, region);
    WRITE(image, COORDINATE(at), texels[index % region.w]);
}
#endif
