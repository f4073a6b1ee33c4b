// Runs one of many statements, so that they all share one compilation.
constant char named_format[] = "named %d";

void helper(int value) {
    printf("helper %d;", value);
}

kernel void test(uint variant, int five, global int *in_global, constant int *in_constant) {
    local int in_local[2];
    int in_private[2];
    int n = five;
    printf("<<<\n");
    $variants
    printf("\n>>>\n");
}
