// Does not commute with the native kernel's step, so any other order gives another result.
kernel void triple(global uint *values)
{
    size_t i = get_global_id(0);
    values[i] = values[i] * 3 + 1;
}
