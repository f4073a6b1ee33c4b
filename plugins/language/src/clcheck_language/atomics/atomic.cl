// In each round, a work-item makes one call on the cell that `places` gives it, or none.
// Each work-group has `count` cells, which it may work on in local memory.

$pragmas
typedef $type T;
typedef union { T plain; $members } Cell;

#define GLOBAL(place) cells[place]
#define LOCAL(place) copies[(place) - first]
#define COPY(to, from) \
    for (uint k = first; own == 0 && k < first + count; k++) to(k).plain = from(k).plain

kernel void test(uint variant, global Cell *cells, global const int *places,
                 global const T *operands, global const T *compared, global T *returned,
                 global int *succeeded, uint rounds, uint count, uint is_local, uint is_shared)
{
    local Cell copies[$most_cells];
    local T expected[$most_items];
    uint first = get_group_id(0) * count, own = get_local_id(0);
    // A place and an operand that the compiler knows to be the same for all work-items.
    uint common = (is_shared ? 0 : first) + count - 1;
    T same = operands[0];

    if (is_local)
        COPY(LOCAL, GLOBAL);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint round = 0; round < rounds; round++) {
        uint i = round * get_global_size(0) + get_global_id(0);
        int place = places[i], ok = 0;
        T a = operands[i], b = compared[i], r = 0;
        if (place >= 0) {
            $switch
            returned[i] = r;
            succeeded[i] = ok;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (is_local)
        COPY(GLOBAL, LOCAL);
}
