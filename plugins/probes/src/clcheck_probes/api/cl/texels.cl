// IMAGE is the image type, and AT the coordinate of a texel, made of x, y and z.
// `suffix` picks the built-in: 0 for f, 1 for i and 2 for ui. All colours travel as bits.
#ifdef cl_khr_depth_images
#pragma OPENCL EXTENSION cl_khr_depth_images : enable
#endif
#ifdef cl_khr_3d_image_writes
#pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
#endif
#ifdef cles_khr_2d_image_array_writes
#pragma OPENCL EXTENSION cles_khr_2d_image_array_writes : enable
#endif

#define LOCATE                                                                  \
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);       \
    size_t texel = (z * get_global_size(1) + y) * get_global_size(0) + x

kernel void read_texels(read_only IMAGE image, global uint4 *colours, int suffix) {
    LOCATE;
#ifdef DEPTH
    colours[texel] = as_uint4((float4)(read_imagef(image, AT), 0, 0, 1));
#else
    if (suffix == 0)
        colours[texel] = as_uint4(read_imagef(image, AT));
    else if (suffix == 1)
        colours[texel] = as_uint4(read_imagei(image, AT));
    else
        colours[texel] = read_imageui(image, AT);
#endif
}

#ifndef NO_WRITES
kernel void write_texels(write_only IMAGE image, global const uint4 *colours, int suffix) {
    LOCATE;
#ifdef DEPTH
    write_imagef(image, AT, as_float(colours[texel].x));
#else
    if (suffix == 0)
        write_imagef(image, AT, as_float4(colours[texel]));
    else if (suffix == 1)
        write_imagei(image, AT, as_int4(colours[texel]));
    else
        write_imageui(image, AT, colours[texel]);
#endif
}
#endif
