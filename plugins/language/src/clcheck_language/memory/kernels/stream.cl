// Each work-item converts the next vector from or to halves.
$pragmas
kernel void test(uint variant, global half *halves, global $value *values) {
    // Volatile, or a CPU's compiler takes five times as long in order to vectorize the launch.
    volatile size_t offset = get_global_id(0);
    $variants
}
