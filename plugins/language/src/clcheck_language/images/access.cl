// Each work-item makes one call, at a place of its own. Colours and places travel as their bits.
$prelude

kernel void test(uint variant, uint count, global uint4 *colours, global const uint4 *places,
                 $parameters) {
    $locals
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    $variants
}
