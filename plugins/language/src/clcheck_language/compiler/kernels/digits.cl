int shifted(int value, private int *digit) { return 10 * value + *digit; }

// 54321, by way of a private array, local memory, a barrier and a call.
int digits(int one, local int4 *room) {
    int list[5], value = 0;
    for (int i = 0; i < 5 * one; i++)
        list[i] = i + one;
    *room = vload4(0, list).wzyx;
    barrier(CLK_LOCAL_MEM_FENCE);
    vstore4(*room, 0, list);
    for (int i = 4; i < 9 * one; i++)
        value = shifted(value, list + i % 5);
    return value;
}
