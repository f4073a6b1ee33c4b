// Work-groups lie along dimension 0, and each has `stride` places in the buffers.
#define PARAMETERS \
    global uint *values, global uint *trace, global const uint *selectors, \
    global uint *in_global, local uint *in_local, uint stride, uint turns
#define ARGUMENTS values, trace, selectors, in_global, in_local, stride, turns

#define IDS \
    uint size = get_local_size(0) * get_local_size(1) * get_local_size(2); \
    uint lid = (get_local_id(2) * get_local_size(1) + get_local_id(1)) * get_local_size(0) \
        + get_local_id(0); \
    uint first = get_group_id(0) * stride, me = first + lid

// Each work-item takes in the value of its opposite, which in a large group is in another warp.
// The array's halves are used in turn, so one barrier is enough: nobody writes to a half again
// until all have passed the next barrier, and so have read it.
#define EXCHANGE(array, synchronise) \
    (array)[*half_used * size + lid] = value; \
    synchronise; \
    value = value * 5 + (array)[*half_used * size + size - 1 - lid]; \
    *half_used ^= 1
