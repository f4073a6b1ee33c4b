/*!
[config]
name: A store to a struct parameter stays in the function
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 14
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
typedef struct { char m0; } S0;
int f7(S0 p2) {
  p2 = (S0){(char)1};
  return 14;
}
kernel void test(global uint *out) {
  S0 v21 = {(char)14};
  int v22 = f7(v21);
  OUT((uint)v21.m0);
}
