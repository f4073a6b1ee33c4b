$record
// Each work-item has its own copy of an argument, and the ones around it keep their places.
kernel void by_value(global uchar *out, global uchar *in, char before, S s, short after) {
    in = OWN_CELLS(in), out = OWN_CELLS(out);
    if (before != 11 || after != 2222) return;
    PUT(s, 0);
    SET(s, B);
    PUT(s, 1);
}

kernel void by_pointer(global uchar *out, global S *in_global, constant S *in_constant) {
    out = OWN_CELLS(out);
    S copy = in_constant[get_global_id(0)];
    PUT(in_global[get_global_id(0)], 0);
    PUT(copy, 1);
}
