/*!
[config]
name: mad_sat adds a negative long to a product of zero
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2
require_device_features: int64

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 2475060556
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
kernel void test(global uint *out) {
  { ulong w = mad_sat((-144115188075855872L), 0L, (-8391881229347340017L)); OUT(w); OUT(w >> 32); }
}
