/*!
[config]
name: Integer scalars and vectors
require_device_features: int64

[test]
name: scalar arguments
kernel_name: widen
arg_in:  1 char   -128
arg_in:  2 ushort 0xffff
arg_in:  3 int    -2147483648
arg_out: 0 buffer long[3] -128 65535 -2147483648

[test]
name: saturation
kernel_name: add_saturated
global_size: 64 0 0
arg_in:  1 buffer char4[64] repeat 100 -100 1 -128
arg_in:  2 char4                   100 -100 2  127
arg_out: 0 buffer char4[64] repeat 127 -128 3   -1

[test]
name: three-wide vectors    # An int3 takes the room of four ints, but is written as three.
kernel_name: rotate_lanes
global_size: 2 0 0
arg_in:  1 buffer int3[2] 1 2 3 \
                          4 5 6
arg_in:  2 int3           10 20 30
arg_out: 0 buffer int3[2] 12 23 31 \
                          15 26 34

[test]
name: in place              # One buffer is both input and output.
kernel_name: count_leading_zeros
global_size: 4 0 0
arg_in:  0 buffer uint[4]  0  1 0x10000 0xffffffff
arg_out: 0 buffer uint[4] 32 31      15          0

[test]
name: random inputs         # They change with --seed, so the kernel checks an identity.
kernel_name: division_identity
global_size: 1024 0 0
local_size: NULL
arg_in:  1 buffer uint2[1024] random
arg_out: 0 buffer int[1024]   repeat 1

[test]
name: null pointer
kernel_name: is_null
arg_in:  1 buffer int[1] NULL
arg_out: 0 buffer int[1] 1

[test]
name: addition does not wrap
kernel_name: add_saturated
expect_test_fail: true      # These are the results that must not come out.
arg_in:  1 buffer char4[1] 127 0 0 0
arg_in:  2 char4             1 0 0 0
arg_out: 0 buffer char4[1] -128 0 0 0
!*/

kernel void widen(global long *out, char a, ushort b, int c) {
    out[0] = a;
    out[1] = b;
    out[2] = c;
}

kernel void add_saturated(global char4 *out, global const char4 *in, char4 addend) {
    out[get_global_id(0)] = add_sat(in[get_global_id(0)], addend);
}

kernel void rotate_lanes(global int3 *out, global const int3 *in, int3 addend) {
    out[get_global_id(0)] = in[get_global_id(0)].yzx + addend;
}

kernel void count_leading_zeros(global uint *values) {
    values[get_global_id(0)] = clz(values[get_global_id(0)]);
}

kernel void division_identity(global int *holds, global const uint2 *in) {
    uint a = in[get_global_id(0)].x, b = in[get_global_id(0)].y >> 16 | 1;
    holds[get_global_id(0)] = a / b * b + a % b == a;
}

kernel void is_null(global int *out, global const int *pointer) {
    *out = pointer == 0;
}
