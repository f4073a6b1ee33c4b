/*!
[config]
name: A loop sums its counter
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 1
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
kernel void test(global uint *out) {
  uint v16 = 1u;
  for (int i15 = 0, i15_end = (int)convert_uint_sat(1); i15 < i15_end; i15++) {
    v16 += (uint)i15;
  }
  OUT(v16);
}
