kernel __attribute__((intel_reqd_sub_group_size(SIZE))) void test(global int *out) {
    out[get_global_id(0)] = get_max_sub_group_size();
}
