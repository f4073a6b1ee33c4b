/*!
[config]
name: A component of a shifted vector is narrowed and compared
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 4294967270
arg_in: 1 buffer uint[8] 1000 268435455 16383 5 2048 524288 4 0
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
kernel void test(global uint *out, global const uint *in) {
  int8 v7 = (int8)(0);
  v7.s1037 = ((int4)(0)) >= ((int4)((int)((uint)((short)(((int16)((int)in[2u])) >> 16).sc))));
  { int8 t = v7; OUT(1u * t.s0 + 3u * t.s1 + 5u * t.s2 + 7u * t.s3 + 9u * t.s4 + 11u * t.s5 + 13u * t.s6 + 15u * t.s7); }
}
