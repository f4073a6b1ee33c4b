// Each work-item asks one work-item function about four dimensions.

$helpers

kernel void test(uint variant, global uint2 *out, global uint *first_group,
                 global const uint *own, uint4 given, uint count, uint4 size, uint4 offset)
{
    uint x = (uint)get_global_id(0) - offset.x;
    uint y = (uint)get_global_id(1) - offset.y;
    uint z = (uint)get_global_id(2) - offset.z;
    if (x >= size.x || y >= size.y || z >= size.z)
        return;
    uint i = (z * size.y + y) * size.x + x, items = size.x * size.y * size.z;
    if (i == 0) {
        first_group[0] = get_local_size(0);
        first_group[1] = get_local_size(1);
        first_group[2] = get_local_size(2);
    }
    size_t r[4] = {0, 0, 0, 0};
    $variants
    // In two halves, since a device need not have 64-bit integers.
    for (uint k = 0; k < count; k++)
        out[k * items + i] = (uint2)((uint)r[k], (uint)(r[k] >> 16 >> 16));
}
