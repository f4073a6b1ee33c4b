// No program has more than four constant objects, which is all that a device must allow.

#ifdef scalars
constant int base = 40 + 2;
constant float quarter = 1.0f / 4;
kernel void test(global int *out) {
    constant short own[4] = {-1, 2, [3] = 300};
    int i = get_global_id(0);
    out[i] = base + (int)(quarter * 4 * i) + own[i];
}
#endif

#ifdef nested
constant uchar grid[2][4][3] = {{{1}, {2, 3}, {4, 5, 6}}, {7, 8, 9, 10, 11, 12}};
kernel void test(global int *out) {
    int i = get_global_id(0);
    out[i] = 100 * grid[0][i][i % 3] + grid[1][i][1];
}
#endif

#ifdef strings
constant char word[] = "a\0\xfe" "z";
constant char *constant names[2] = {"one", "three"};
kernel void test(global int *out) {
    int i = get_global_id(0);
    out[i] = 1000 * word[i] + names[i & 1][i] + sizeof word;
}
#endif

#ifdef addresses
constant int numbers[4] = {10, 20, 30, 40};
constant struct { char tag; constant int *at; } links[4] = {
    {1, numbers + 3}, {2, &numbers[1]}, {3, 0}, {4, numbers},
};
kernel void test(global int *out) {
    int i = get_global_id(0);
    out[i] = links[i].tag + (links[i].at ? *links[i].at : 0);
}
#endif

#ifdef linkage
extern constant int later[4];
static constant int hidden[4] = {1, 2, 3, 4};
int look_up(constant int *table, int i) { return table[i]; }
kernel void test(global int *out) {
    int i = get_global_id(0);
    out[i] = look_up(i & 1 ? hidden : later, i);
}
constant int later[4] = {50, 60, 70, 80};
#endif
