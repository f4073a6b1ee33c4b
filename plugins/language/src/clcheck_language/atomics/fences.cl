// Each work-item passes as many fences as it has turns, and leaves a trace of every step.

#define FLAGS (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)

kernel void test(global uint *traces, global const uint *turns, uint which)
{
    size_t i = get_global_id(0);
    traces[i] = 1;
    for (uint turn = 0; turn < turns[i]; turn++) {
        traces[i] *= 3;
#if __OPENCL_C_VERSION__ >= 200
        if (which == 3)
            atomic_work_item_fence(FLAGS, memory_order_acq_rel, memory_scope_work_group);
#endif
        if (which == 0)
            mem_fence(FLAGS);
        if (which == 1)
            read_mem_fence(FLAGS);
        if (which == 2)
            write_mem_fence(FLAGS);
    }
    traces[i] += 1;
}
