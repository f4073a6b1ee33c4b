$attributes void $name(global int *out) {
    size_t x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
    out[(z * get_global_size(1) + y) * get_global_size(0) + x] =
        get_local_id(0) | get_local_id(1) << 4 | get_local_id(2) << 8 |
        get_local_size(0) << 12 | get_local_size(1) << 16 | get_local_size(2) << 20;
}
