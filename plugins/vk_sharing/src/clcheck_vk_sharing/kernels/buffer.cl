kernel void load(global const uchar *shared, global uchar *own) {
    own[get_global_id(0)] = shared[get_global_id(0)];
}

kernel void store(global uchar *shared, global const uchar *own) {
    shared[get_global_id(0)] = own[get_global_id(0)];
}
