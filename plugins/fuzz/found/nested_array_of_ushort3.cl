/*!
[config]
name: A nested array of ushort3 is initialized from a variable
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 54
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
kernel void test(global uint *out) {
  ushort3 v2 = (ushort3)(((ushort)1024));
  ushort3 v9[2][3] = {{(ushort3)(((ushort)9)), (ushort3)(((ushort)0)), (ushort3)(((ushort)6))}, {v2, (ushort3)(((ushort)1024)), (ushort3)(((ushort)5))}};
  { ushort3 t = (ushort3)(((ushort)6)); OUT(1u * t.s0 + 3u * t.s1 + 5u * t.s2); }
}
