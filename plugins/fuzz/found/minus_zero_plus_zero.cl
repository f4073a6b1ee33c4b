/*!
[config]
name: Minus zero plus zero is plus zero
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 0
!*/

#pragma OPENCL FP_CONTRACT OFF
#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
typedef struct { float m0; } S1;
kernel void test(global uint *out) {
  S1 v10 = {0x0p+0f};
  float v11 = (float)convert_int_sat(v10.m0);
  v11 = -v11;
  { uint t = as_uint(v11 + 0x0p+0f); OUT(t); }
}
