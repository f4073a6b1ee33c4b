$pragmas
// Makes one of many calls, so that they all share one compilation.
// A row of `rows` has the arguments of one call, each in a slot of its own.
#define SLOT(type, slot) ((global const type *)(row + (slot) * $slot_size))

// The attribute spares compilers a vectorised copy of each call, which can take them minutes.
__attribute__((reqd_work_group_size(1, 1, 1)))
kernel void test(uint variant, int which, global const uchar *rows, int row_size, int row_count) {
    printf("<<<\n");
    for (int i = 0; i < row_count; i++) {
        global const uchar *row = rows + i * row_size;
        $variants
    }
    printf("\n>>>\n");
}
