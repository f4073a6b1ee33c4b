// Each work-group has a part of `memory`, and a local array that is loaded from its part of
// `mirror` and written back there. The copies go between the two.
$pragmas
typedef $type T;
#define SIZE $size  // elements of a part

kernel void test(global T *memory, global T *mirror, uint count, uint stride) {
    local union { $widest aligned; T at[SIZE]; } shared;
    size_t items = get_local_size(0) * get_local_size(1) * get_local_size(2);
    size_t item = get_local_id(0)
        + get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
    global T *g = memory + SIZE * get_group_id(0);
    local T *l = shared.at;
    mirror += SIZE * get_group_id(0);
    for (size_t i = item; i < SIZE; i += items) l[i] = mirror[i];
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    $copies

    // No barrier: the wait alone makes a copy visible to every work-item.
    for (size_t i = item; i < SIZE; i += items) mirror[SIZE - 1 - i] = l[SIZE - 1 - i];
}
