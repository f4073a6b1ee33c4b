/*!
[config]
name: The size of a dimension that does not exist is 1
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 1
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
kernel void test(global uint *out) {
  OUT((uint)get_local_size(4u));
}
