/*!
[config]
name: An id of 0 is negated as a float, and 0 is added after a barrier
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
arg_out: 0 buffer uint[2] 0 3220176896
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#pragma OPENCL FP_CONTRACT OFF
#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
#define LID ((uint)(get_local_id(0)))
kernel void test(global uint *out) {
  double v2 = (double)(-((float)((double)LID)));
  barrier(CLK_LOCAL_MEM_FENCE);
  { ulong w = as_ulong(v2 + 0x0p+0); OUT(w); OUT(w >> 32); }
}
