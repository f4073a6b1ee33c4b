/*!
[config]
name: Two shifts make a rotation
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 3740248216
arg_in: 1 buffer uint[8] 1000 8388607 134217727 3 4 32 2173269176 4294967295
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
kernel void test(global uint *out, global const uint *in) {
  uint h2 = 0xdecfa898u;
  uint h6 = in[4u];
  h2 += (h6 << 19u) | (h6 >> 13u);
  OUT(h2);
}
