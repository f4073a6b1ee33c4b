// One work-group sums every word with a weight, so that none can be lost or stand for another.
#define EACH_WORD for (uint i = get_local_id(0); i < count; i += get_local_size(0))
#define WEIGH(words)                                     \
    uint sum = 0;                                        \
    EACH_WORD sum += words[count - 1 - i] * (2 * i + 1); \
    out[get_local_id(0)] = sum;
#define FILL(words)                       \
    EACH_WORD words[i] = i * 2654435761u; \
    barrier(CLK_LOCAL_MEM_FENCE);

#ifdef COUNT
kernel void local_variable(global uint *out, uint count) {
    local uint words[COUNT];
    FILL(words)
    WEIGH(words)
}
#else
kernel void local_argument(global uint *out, uint count, local uint *words) {
    FILL(words)
    WEIGH(words)
}

kernel void constant_buffer(global uint *out, uint count, constant uint *words) {
    WEIGH(words)
}

kernel void long_loop(global uint *out, uint count) {
    uint sum = 0;
    for (uint i = 0; i < count; i++)
        sum += i * i ^ i >> 3;
    *out = sum;
}
#endif
