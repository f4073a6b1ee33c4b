// One vector load or store for each work-item of a single work-group.
$pragmas
typedef $value value;
typedef $unit unit;  // what memory is copied in
#define ITEMS $items
#define UNITS $units  // of one work-item's slot

// The unions align the slots for the aligned forms.
typedef union { ushort16 aligned; unit at[UNITS]; } one_slot;
typedef union { ushort16 aligned; unit at[UNITS * ITEMS]; } all_slots;

// `memory` has the global slots, then those that are copied to local and to private memory and back.
kernel void test(uint variant, global unit *memory, constant unit *in_constant,
                 global value *values, global const uint4 *places) {
    local all_slots shared;
    one_slot own;
    size_t item = get_global_id(0), first = item * UNITS;
    global unit *for_local = memory + ITEMS * UNITS, *for_private = for_local + ITEMS * UNITS;
    for (int i = 0; i < UNITS; i++) shared.at[first + i] = for_local[first + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < UNITS; i++) own.at[i] = for_private[first + i];

    global unit *in_global = memory;
    local unit *in_local = shared.at;
    private unit *in_private = own.at;
#if $generic
    unit *in_generic = in_global;
    if (places[item].z == 1) in_generic = in_local;
    if (places[item].z == 2) in_generic = in_private;
#endif
    size_t start = places[item].x, offset = places[item].y;
    global value *mine = values + 16 * item;
    $variants

    for (int i = 0; i < UNITS; i++) for_private[first + i] = own.at[i];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < UNITS; i++) for_local[first + i] = shared.at[first + i];
}
