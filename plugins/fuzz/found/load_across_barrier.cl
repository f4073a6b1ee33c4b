/*!
[config]
name: A value is loaded, its place is changed, and it is used after a barrier
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 696320
arg_in: 1 buffer uint[16] repeat 85
arg_out: 1 buffer uint[16] 255 85 85 85 85 85 85 85 85 85 85 85 85 85 85 85
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
#define LID ((uint)(get_local_id(0)))
kernel void test(global uint *out, global uint *g0) {
  uint v11 = g0[LID];
  int i12 = 0;
  g0[LID] ^= add_sat(add_sat(v11, ((uint)((int16)(0)).s9)), v11);
  { uint16 t = (uint16)(v11); OUT(1u * t.s0 + 3u * t.s1 + 5u * t.s2 + 7u * t.s3 + 9u * t.s4 + 11u * t.s5 + 13u * t.s6 + 15u * t.s7 + 17u * t.s8 + 19u * t.s9 + 21u * t.sa + 23u * t.sb + 25u * t.sc + 27u * t.sd + 29u * t.se + 31u * t.sf); }
  barrier(CLK_GLOBAL_MEM_FENCE);
  uint16 v15 = mul_hi(((uint16)(0xfffffffcu, 2u, 77u, 77u, 0xfffff001u, 0xfffff001u, 2u, 77u, 0u, 0xfffffffcu, 0xfffffffcu, 0xfffffffcu, 77u, 2u, 2u, 77u)), ((uint16)(0u)));
  { uint16 t = ((uint16)(v11)) + v15; OUT(1u * t.s0 + 3u * t.s1 + 5u * t.s2 + 7u * t.s3 + 9u * t.s4 + 11u * t.s5 + 13u * t.s6 + 15u * t.s7 + 17u * t.s8 + 19u * t.s9 + 21u * t.sa + 23u * t.sb + 25u * t.sc + 27u * t.sd + 29u * t.se + 31u * t.sf); }
}
