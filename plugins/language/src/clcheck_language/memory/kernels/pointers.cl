// Each work-item has an array `m` of 16 words in one address space, and inputs `x` and `y`.
#define SPACE $qualifier
typedef union { uint16 aligned; uint at[16]; } words;
typedef struct { uint tag, values[3]; } record;

SPACE uint *larger(SPACE uint *p, SPACE uint *q) { return *p > *q ? p : q; }
void advance(SPACE uint **p, uint by) { *p += by; }
uint sum(SPACE const uint *p, SPACE const uint *end) {
    uint total = 0;
    while (p < end) total += *p++;
    return total;
}
#if $writable
uint store_both(SPACE uint *p, SPACE uint *q) { *p = 1; *q = 2; return *p; }
void add_to(SPACE uint *restrict to, SPACE const uint *restrict from) { *to += *from; *to += *from; }
#endif

// `space` is 0, 1 or 2 where a generic `m` is global, local or private.
kernel void test(uint variant, global uint *results, global uint *memory, constant uint *constants,
                 global const uint4 *inputs) {
    local words shared[$items];
    words own;
    size_t item = get_global_id(0);
    uint x = inputs[item].x, y = inputs[item].y, space = inputs[item].z, r = 0;
    global uint *in_global = memory + 16 * item;
    local uint *in_local = shared[item].at;
    private uint *in_private = own.at;
    constant uint *in_constant = constants + 16 * item;
    // Only `m` has the words; the other spaces have their complements.
    for (int i = 0; i < 16; i++) {
        in_global[i] = space == 0 ? in_constant[i] : ~in_constant[i];
        in_local[i] = space == 1 ? in_constant[i] : ~in_constant[i];
        in_private[i] = space == 2 ? in_constant[i] : ~in_constant[i];
    }
#if $generic
    uint *m = in_global;
    if (space == 1) m = in_local;
    if (space == 2) m = in_private;
#else
    SPACE uint *m = in_$space;
#endif
    $variants

    results[item] = r;
    for (int i = 0; i < 16; i++)
        in_global[i] = space == 0 ? in_global[i] : space == 1 ? in_local[i] : in_private[i];
}
