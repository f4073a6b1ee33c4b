/*!
[config]
name: A swizzle of an element of an array of ulong3 is changed
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2
require_device_extensions: cl_khr_fp64
require_device_features: int64

[test]
dimensions: 1
global_size: 2 0 0
local_size: 2 0 0
arg_in: 0 buffer uint[2] repeat 0
arg_out: 0 buffer uint[2] repeat 0
arg_in: 1 buffer uint[8] 1000 1073741823 0 0 536870912 8 3 4294967295
arg_in: 2 buffer uint[12] repeat 85
arg_out: 2 buffer uint[12] 85 9437269 85 85 85 85 85 85 85 85 85 85
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#define LID ((uint)(get_local_id(0)))
kernel void test(global uint *out, global const uint *in, global uint *g0) {
  ulong3 v9[3] = {(ulong3)(8UL), (ulong3)(85UL), (ulong3)((ulong)LID)};
  if (convert_int_sat((double)in[LID + 3u])) {
    g0[1u] = 0x900055u;
  } else {
    v9[(uint)v9[2u].x].yzx += (ulong3)(0xfffffffffffffffeUL, 0xfffffffffffffffeUL, 680UL);
  }
}
