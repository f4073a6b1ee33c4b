/*!
[config]
name: A struct parameter is read, and assigned in one branch
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 1228289269
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
typedef struct { uint m0[2][3]; uint4 m1; } S1;
typedef struct { int m0; S1 m1; S1 m2; uint4 m3; } S2;
uint4 f17(global uint *out, S2 p9, S2 p10) {
  if ((int)((p10.m1.m1.z + 0x2fb36e3du) & 2u)) {
    OUT(0x493634f5);
  } else {
    p10 = (S2){-1318385624, p10.m2, p9.m2, (uint4)(0xc4267b0u)};
    p9.m2.m0[0u][2u] |= 0x12472f8du;
  }
  return (uint4)(0x829c3e1cu);
}
kernel void test(global uint *out) {
  S1 v20 = {{{1u, 1u, 1u}, {1u, 1u, 1u}}, (uint4)(1u)};
  uint4 v21 = f17(out, (S2){0xc4267b0, {{{1u, 1u, 1u}, {1u, 1u, 1u}}, (uint4)(1u)}, v20, (uint4)(0xac5140eau)}, (S2){0x493634f5, v20, {{{1u, 1u, 1u}, {1u, 1u, 1u}}, (uint4)(1u)}, (uint4)(0x4936350au)});
}
