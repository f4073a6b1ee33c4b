/*!
[config]
name: A struct with a volatile member is assigned a literal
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
typedef struct { char m0; int m1; volatile short m2; } S1;
kernel void test(global uint *out) {
  S1 p2 = {(char)1, 1, (short)1};
  p2 = (S1){(char)1, 1, (short)1};
  OUT((uchar)14);
}
