// The values of MACROS, which the driver is free to choose.
kernel void test(global int *out, global const int *index)
{
    const int values[] = {MACROS};
    out[get_global_id(0)] = values[index[get_global_id(0)]];
}
