// Colours travel as bits. `type` chooses the function, so that one build serves every format.
#define TEXEL                                                            \
    int x = get_global_id(0), y = get_global_id(1), z = get_global_id(2); \
    size_t texel = (z * get_global_size(1) + y) * get_global_size(0) + x

#if WRITES
kernel void store(write_only IMAGE image, global const uint4 *colours, int type) {
    TEXEL;
#if DEPTH
    write_imagef(image, AT, as_float(colours[texel].x));
#else
    if (type == 'f') write_imagef(image, AT, as_float4(colours[texel]));
    if (type == 'i') write_imagei(image, AT, as_int4(colours[texel]));
    if (type == 'u') write_imageui(image, AT, colours[texel]);
#endif
}
#else
kernel void load(read_only IMAGE image, global uint4 *colours, int type) {
    TEXEL;
#if DEPTH
    colours[texel] = as_uint4((float4)(read_imagef(image, AT), 0, 0, 1));
#else
    if (type == 'f') colours[texel] = as_uint4(read_imagef(image, AT));
    if (type == 'i') colours[texel] = as_uint4(read_imagei(image, AT));
    if (type == 'u') colours[texel] = read_imageui(image, AT);
#endif
}
#endif
