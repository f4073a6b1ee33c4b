// One part is built at a time. Each kernel is run by one work-item.

#ifdef IMAGES
kernel void put(write_only image2d_t image) {
    write_imagef(image, (int2)(1, 0), (float4)(5, 6, 7, 8));
}
kernel void get(global int *out, read_only image2d_t image) {
    const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    *out = 10 * read_imagef(image, nearest, (int2)(1, 0)).z + get_image_width(image);
}
#endif

#ifdef WRITES_3D
kernel void put(write_only image3d_t image) {
    write_imagef(image, (int4)(1, 0, 1, 0), (float4)(5, 6, 7, 8));
}
kernel void get(global int *out, read_only image3d_t image) {
    *out = 10 * read_imagef(image, (int4)(1, 0, 1, 0)).z + get_image_width(image);
}
#endif

#ifdef READ_WRITE
kernel void put(read_write image2d_t image) {
    write_imagef(image, (int2)(0, 1), (float4)(3));
    atomic_work_item_fence(CLK_IMAGE_MEM_FENCE, memory_order_acq_rel, memory_scope_work_item);
    write_imagef(image, (int2)(1, 0), read_imagef(image, (int2)(0, 1)) + 4);
}
kernel void get(global int *out, read_write image2d_t image) {
    *out = 10 * read_imagef(image, (int2)(1, 0)).z + get_image_width(image);
}
#endif

#ifdef DEPTH
kernel void put(write_only image2d_depth_t image) {
    write_imagef(image, (int2)(1, 0), 0.875f);
}
kernel void get(global int *out, read_only image2d_depth_t image) {
    *out = 80 * read_imagef(image, (int2)(1, 0)) + get_image_width(image);
}
#endif

#ifdef PIPES
kernel void put(write_only pipe int packets) {
    int first = 7, second = 2;
    write_pipe(packets, &first);
    reserve_id_t reservation = reserve_write_pipe(packets, 1);
    if (is_valid_reserve_id(reservation)) {
        write_pipe(packets, reservation, 0, &second);
        commit_write_pipe(packets, reservation);
    }
}
kernel void get(global int *out, read_only pipe int packets) {
    int first = 0, second = 0;
    bool is_full = get_pipe_num_packets(packets) == 2 && get_pipe_max_packets(packets) >= 2;
    read_pipe(packets, &first);
    read_pipe(packets, &second);
    *out = is_full ? 10 * first + second : -1;
}
#endif

#ifdef ENQUEUE
kernel void put(global int *values) {
    int seven = 7;
    void (^child)(void) = ^{ values[get_global_id(0)] = seven - 5 * get_global_id(0); };
    enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(2), child);
}
kernel void get(global int *out, global int *values) {
    *out = 10 * values[0] + values[1];
}
#endif
