/*!
[config]
name: An array of arrays of int3 is initialised, without optimisation
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2 -cl-opt-disable

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 9
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
kernel void test(global uint *out) {
  int3 v2[2][2] = {{(int3)(1), (int3)(1)}, {(int3)(1), (int3)(1)}};
  { int3 t = v2[1u][1u]; OUT(1u * t.s0 + 3u * t.s1 + 5u * t.s2); }
}
