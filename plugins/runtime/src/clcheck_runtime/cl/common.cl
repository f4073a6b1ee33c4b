kernel void step_on(global uint *values, uint digit)
{
    size_t i = get_global_id(0);
    values[i] = 3 * values[i] + digit;
}

kernel void count(global uint *total)
{
    atomic_inc(total);
}

/* Tells each work-item's range, and passes a value through local memory. */
kernel void report(global uint4 *out, uint value, local uint *scratch)
{
    size_t me = get_local_id(0), size = get_local_size(0);
    scratch[me] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint passed = scratch[size - 1 - me];
    out[get_global_id(0)] = (uint4)(passed, (uint)get_global_offset(0), (uint)get_global_size(0), (uint)size);
}

kernel void apart(global uint *intact, uint words, volatile local uint *first, volatile local uint *second)
{
    for (uint i = 0; i < words; i++)
        first[i] = i, second[i] = ~i;
    for (uint i = 0; i < words; i++)
        *intact += first[i] == i && second[i] == ~i;
}

kernel void blend(global uchar *target, uint to, global const uchar *source, uint from, uint digit)
{
    size_t i = get_global_id(0);
    target[to + i] = 3 * target[to + i] + source[from + i] + digit;
}

#ifdef __IMAGE_SUPPORT__

/* These take a rectangle at (x, y), row by row. */
int2 texel(uint x, uint y, uint width)
{
    uint i = get_global_id(0);
    return (int2)(x + i % width, y + i / width);
}

kernel void paint(write_only image2d_t target, uint x, uint y, uint width, global const uchar *source, uint from)
{
    write_imageui(target, texel(x, y, width), convert_uint4(vload4(get_global_id(0), source + from)));
}

kernel void scan(read_only image2d_t source, uint x, uint y, uint width, global uchar *target, uint to)
{
    vstore4(convert_uchar4(read_imageui(source, texel(x, y, width))), get_global_id(0), target + to);
}

#endif
