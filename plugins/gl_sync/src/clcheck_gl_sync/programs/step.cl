// sink = source * 3 + key, after `spins` idle turns. `zero` is 0, which the compiler cannot know:
// it ties the read, and so the write, to the end of the loop.

int delay(uint state, uint spins, uint zero) {
    for (uint turn = 0; turn < spins; turn++)
        state = (state * 1664525u + 1u) ^ (state >> 7);
    return state & zero;
}

#ifdef BUFFER
kernel void advance(global const uint4 *source, global uint4 *sink, uint key, uint spins, uint zero) {
    int at = get_global_id(1) * get_global_size(0) + get_global_id(0);
    sink[at] = source[at + delay(at, spins, zero)] * 3u + key;
}
#else
constant sampler_t exact = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;

kernel void advance(read_only image2d_t source, write_only image2d_t sink, uint key, uint spins,
                    uint zero) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    int late = delay(at.y * get_global_size(0) + at.x, spins, zero);
#ifdef IMAGE // of RGBA8, so the sum keeps its low byte
    uint4 codes = convert_uint4_rte(read_imagef(source, exact, at + late) * 255.0f);
    write_imagef(sink, at, convert_float4((codes * 3u + key) & 255u) / 255.0f);
#else
    write_imageui(sink, at, read_imageui(source, exact, at + late) * 3u + key);
#endif
}
#endif
