/*!
[config]
name: mad_sat adds a negative number to a product of zero
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 4294967278
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
kernel void test(global uint *out) {
  { int3 t = mad_sat(((int3)(0, 0, 0x20200460)), ((int3)(0)), ((int3)((-2)))); OUT(1u * t.s0 + 3u * t.s1 + 5u * t.s2); }
}
