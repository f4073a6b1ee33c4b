$record
// One record is kept in private memory across the barrier. The other comes from a neighbour.
kernel void test(global uchar *out, global uchar *in) {
    local S shared[$items];
    size_t item = get_local_id(0);
    in = OWN_CELLS(in), out = OWN_CELLS(out);
    S kept, sent;
    SET(sent, B);
    shared[item] = sent;
    kept = shared[item];
    SET(sent, A);
    barrier(CLK_LOCAL_MEM_FENCE);
    shared[item] = sent;
    barrier(CLK_LOCAL_MEM_FENCE);
    S received = shared[(item + 1) % $items];
    PUT(received, 0);
    PUT(kept, 1);
}
