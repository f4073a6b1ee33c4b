// The low bits of the addresses of variables, each of which follows one of an odd size.
$program_scope

kernel void test(global uint *out $parameters) {
    $kernel_scope
    // Through a volatile, so that the compiler cannot answer from what it has promised.
    volatile size_t address;
#define REPORT(pointer) address = (size_t)(pointer); *out++ = address & 0xFF;
    $reports
}
