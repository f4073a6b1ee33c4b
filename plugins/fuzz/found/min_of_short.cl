/*!
[config]
name: The smaller of a short and 0 is taken, and widened
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 2 0 0
local_size: 2 0 0
arg_in: 0 buffer uint[2] repeat 0
arg_out: 0 buffer uint[2] repeat 1
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
#define LID ((uint)(get_local_id(0)))
kernel void test(global uint *out) {
  OUT(select(1u, 0u, ((int)((ushort)min(((short)((ushort)((short)LID))), ((short)0))))));
}
