#define EVERYWHERE memory_scope_all_svm_devices

kernel void add(global atomic_uint *total, uint turns)
{
    for (uint turn = 0; turn < turns; turn++)
        atomic_fetch_add_explicit(total, 1, memory_order_relaxed, EVERYWHERE);
}

/* cells[0] says that the kernel has begun, and cells[1] is the host's answer. */
kernel void listen(global atomic_uint *cells, global uint *heard, uint turns)
{
    atomic_store_explicit(&cells[0], 1, memory_order_relaxed, EVERYWHERE);
    uint answer = 0;
    for (uint turn = 0; turn < turns && !answer; turn++)
        answer = atomic_load_explicit(&cells[1], memory_order_relaxed, EVERYWHERE);
    *heard = answer;
}
