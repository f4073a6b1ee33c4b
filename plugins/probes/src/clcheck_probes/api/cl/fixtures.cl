kernel void step_on(global uint *data, uint addend) {
    data[get_global_id(0)] = 3 * data[get_global_id(0)] + addend;
}

// One argument of each sort, and 128 bytes of local memory that no compiler can drop.
kernel __attribute__((reqd_work_group_size(4,2,1)))
void shaped(global unsigned int *restrict out, global const volatile int *in,
            constant short *table, local uint *lent, const float4 value) {
    local volatile uint own[32];
    size_t item = get_local_id(1) * 4 + get_local_id(0);
    for (size_t i = item; i < 32; i += 8)
        own[i] = lent[i] = in[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[item] = own[table[item] & 31] + lent[7 - item] + (uint)value.w;
}

#ifdef __IMAGE_SUPPORT__
kernel void pictured(read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {
    write_imageui(to, (int2)(0), read_imageui(from, sampler, (int2)(0)));
}
#endif
