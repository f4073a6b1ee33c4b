kernel void scale(global uint *values)
{
    values[get_global_id(0)] *= FACTOR;
}
