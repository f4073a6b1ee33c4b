// Each work-item whose id is a multiple of `every` prints `lines` lines.
kernel void items(int tag, int every, int lines, global int *failures) {
    int id = get_global_id(1) * get_global_size(0) + get_global_id(0), failed = 0;
    if (id % every == 0)
        for (int line = 0; line < lines; line++)
            failed += printf("%d:%d:%d:%d,%d\n", tag, id, line, 3 * id, -line) == -1;
    failures[id] = failed;
}

kernel void around_a_barrier(int tag, int every, int lines, global int *failures) {
    int id = get_global_id(0);
    failures[id] = printf("%d:%d:%d:%d,%d\n", tag, id, 0, 3 * id, 0) == -1;
    barrier(CLK_GLOBAL_MEM_FENCE);
    failures[id] += printf("%d:%d:%d:%d,%d\n", tag, id, 1, 3 * id, -1) == -1;
}
