kernel void test(global int *out) {
    out[get_global_id(0)] = get_local_id(0);
}
