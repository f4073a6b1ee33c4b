// Each texel is read before it is written, so that a stale copy of it exists.
#define AT(i) places[i] SWIZZLE

#ifdef FENCE
kernel void test(global uint4 *colours, global const int4 *places, read_write IMAGE image) {
    size_t i = get_global_id(0);
    uint4 colour = read_imageui(image, AT(i));
    for (int round = 0; round < ROUNDS; round++) {
        write_imageui(image, AT(i), colour + 1);
        atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
        colour = read_imageui(image, AT(i));
    }
    colours[i] = colour;
}
#else
kernel void test(global uint4 *colours, global const int4 *places, read_write IMAGE image) {
    size_t i = get_global_id(0), id = get_local_id(0);
    size_t next = i - id + (id + 1) % get_local_size(0);
    uint4 colour = read_imageui(image, AT(next));
    for (int round = 0; round < ROUNDS; round++) {
        work_group_barrier(CLK_IMAGE_MEM_FENCE);
        write_imageui(image, AT(i), colour + 1);
        work_group_barrier(CLK_IMAGE_MEM_FENCE);
        colour = read_imageui(image, AT(next));
    }
    colours[i] = colour;
}
#endif
