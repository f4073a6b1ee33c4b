// Each turn needs the last, and the result is used, so no compiler can shorten the loop.
uint spin(uint x, uint turns) {
    for (uint turn = 0; turn < turns; turn++) x = (x ^ x >> 15) * 0x2c1b3c6du + turn;
    return x;
}

kernel void delay(global uint *result, uint turns) { *result = spin(*result, turns); }

// One work-item does a whole access. The loop's result says where it begins, so it comes after.
#define LATE_FOR_EACH(at) \
    for (uint at = spin(count, turns) % count, left = count; left; left--, at = (at + 1) % count)

kernel void load_buffer(global const uchar *shared, global uchar *own, uint count, uint turns) {
    LATE_FOR_EACH(at) own[at] = shared[at];
}

kernel void store_buffer(global uchar *shared, global const uchar *own, uint count, uint turns) {
    LATE_FOR_EACH(at) shared[at] = own[at];
}

#ifdef __IMAGE_SUPPORT__
#define PLACE(at) (int2)(at % get_image_width(shared), at / get_image_width(shared))

kernel void load_2d(read_only image2d_t shared, global uchar4 *own, uint count, uint turns) {
    LATE_FOR_EACH(at) own[at] = convert_uchar4(read_imageui(shared, PLACE(at)));
}

kernel void store_2d(write_only image2d_t shared, global const uchar4 *own, uint count, uint turns) {
    LATE_FOR_EACH(at) write_imageui(shared, PLACE(at), convert_uint4(own[at]));
}
#endif
