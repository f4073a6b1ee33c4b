$record
#define BRACES_A $braces_a
#define BRACES_FIXED $braces_fixed
#define DESIGNATED_A $designated_a
#define FIRST_A $first_a

// A pointer leaf points into one of these arrays, whose values tell them apart.
constant int constant_ints[4] = {300, 301, 302, 303};
#if $has_constants
constant S constants[2] = {{0}, BRACES_FIXED};
#endif

#define PARAMETERS global uchar *out, global uchar *in, global int *global_ints, \
    local int *local_ints, private int *private_ints
#define WITH out, in, global_ints, local_ints, private_ints

S made(PARAMETERS) { S s; SET(s, A); return s; }
S exchanged(S *s, S *t) { S result = *t; *t = *s; return result; }
void change_and_put(S s, PARAMETERS) { SET(s, B); PUT(s, 0); }
void put_and_change(S s, PARAMETERS) { PUT(s, 0); SET(s, B); }
void change_first(S s, PARAMETERS) { SET_FIRST(s, A); PUT(s, 0); }
void change_one_of(S s, S t, PARAMETERS) { SET(s, B); PUT(t, 0); }
void change_source(S s, S *source, PARAMETERS) { SET(*source, B); PUT(s, 0); }
void pass_on(S s, PARAMETERS) { change_and_put(s, WITH); PUT(s, 1); }

// The compiler cannot know `zero` and `one`.
kernel void test(uint variant, global uchar *out, global uchar *in, global int *global_ints,
                 global uchar *scratch, uint zero, uint one) {
    local int local_ints[4];
    local S shared[2 * $items];
    int private_ints[4];
    S private_slots[2];
    size_t item = get_global_id(0);
    in = OWN_CELLS(in), out = OWN_CELLS(out);
    if (item == 0)
        for (int i = 0; i < 4; i++) local_ints[i] = 100 + i;
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int i = 0; i < 4; i++) private_ints[i] = 200 + i;
    global S *global_slots = (global S *)scratch + 2 * item;
    local S *local_slots = shared + 2 * item;
    bool odd = item & 1;
    $variants
}
