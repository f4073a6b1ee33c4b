// A table of statements. Each launch evaluates one of them at one width, a work-item for each
// vector. source.py fills in the blanks.
${pragmas}
#define ELEMENT(type, array, index) ((global type *)(array))[index]

// A compiler for a CPU puts a loop over the work-items around the kernel. With the whole table
// inlined there, it takes up to twice as long.
#ifdef __clang__
__attribute__((noinline))
#endif
void evaluate(global uchar *all_a, global uchar *all_b, global uchar *all_c, global uchar *results,
              uint choice, size_t i)
{
${branches}
}

kernel void rows(global uchar *all_a, global uchar *all_b, global uchar *all_c,
                 global uchar *output, uint offset, uint choice)
{
    evaluate(all_a, all_b, all_c, output + offset, choice, get_global_id(0));
}
