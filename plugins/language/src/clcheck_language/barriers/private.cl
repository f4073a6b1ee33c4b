// `kept` lives across barriers in a loop. An array's index is known only at run time, so it cannot
// be kept in registers.
kernel void $name(global $type *data, uint turns)
{
    size_t me = get_global_id(0);
    $type kept[$length];
    for (uint n = 0; n < $length; n++)
        kept[n] = data[me * $length + n];
    for (uint turn = 0; turn < turns; turn++) {
        barrier(CLK_GLOBAL_MEM_FENCE);
        // Now `kept` is the only copy, so it cannot be loaded again.
        data[me * $length + turn % $length] = ($type)0;
        kept[(me + turn) % $length] += kept[turn % $length];
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    for (uint n = 0; n < $length; n++)
        data[me * $length + n] = kept[n];
}
