#ifdef HAS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Every width of one type. The odd bytes make a driver that packs arguments mind their alignment.
#define WIDTHS(T)                                                                           \
    kernel void take_##T(global T *out, T v1, uchar one, T##2 v2, T##3 v3, uchar two,       \
                         T##4 v4, T##8 v8, T##16 v16) {                                     \
        out[0] = v1;                                                                        \
        out[1] = one;                                                                       \
        vstore2(v2, 0, out + 2);                                                            \
        vstore3(v3, 0, out + 4);                                                            \
        out[7] = two;                                                                       \
        vstore4(v4, 0, out + 8);                                                            \
        vstore8(v8, 0, out + 12);                                                           \
        vstore16(v16, 0, out + 20);                                                         \
    }

WIDTHS(char)
WIDTHS(ushort)
WIDTHS(int)
WIDTHS(float)
#ifdef HAS_ULONG
WIDTHS(ulong)
#endif
#ifdef HAS_DOUBLE
WIDTHS(double)
#endif

typedef struct {
    char tag;
    int4 vector;
    short list[3];
    float last;
} Record;

kernel void take_struct(global int *out, char before, Record record, short after) {
    vstore8((int8)(before, record.tag, record.vector, record.list[2], after), 0, out);
    out[8] = as_int(record.last);
}

kernel void take_pointers(global int *out, global const int *in, constant int *table) {
    out[0] = in ? in[1] : -1;
    out[1] = table ? table[2] : -1;
}

// Two local arguments and a local variable, which must not overlap.
kernel void take_local(global int *out, local uchar *bytes, local int4 *vectors, int count) {
    local volatile int own[16];
    for (int i = 0; i < count; i++) {
        bytes[i] = i + 1;
        vectors[i] = (int4)(1000 * i);
        own[i & 15] = -7;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < count; i++)
        out[i] = bytes[i] + vectors[i].x + vectors[i].w + own[i & 15];
}
