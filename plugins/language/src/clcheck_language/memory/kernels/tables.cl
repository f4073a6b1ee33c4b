// A program-scope table of each width of one type, read at an index that only the launch gives.
$pragmas
// One struct, since each constant variable may count as an argument.
$space struct { $members } tables = {$values};

kernel void test(global $type *out) {
    size_t row = get_global_id(0);
    $copies
}
