// Sizes, alignments and offsets, as the compiler has them.
$pragmas
$typedefs

#define OFFSET(s, path) ((uchar *)&(s)path - (uchar *)&(s))
// The size, the alignment, and the step of an array.
#define MEASURE(S) \
    struct { char before; S s[2]; } holder; \
    *out++ = sizeof(S); \
    *out++ = OFFSET(holder, .s); \
    *out++ = OFFSET(holder.s, [1]);

kernel void test(uint variant, global int *out) {
    $variants
}
