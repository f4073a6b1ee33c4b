/*!
[config]
name: A barrier in a switch, in a group that is one work-item wide
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2
require_device_features: int64

[test]
dimensions: 3
global_size: 1 1 3
local_size: 1 1 3
arg_in: 0 buffer uint[3] repeat 0
arg_out: 0 buffer uint[3] repeat 961
arg_in: 1 buffer uint[8] 1000 5 3868638240 7 6 7 7 4294967295
!*/

#define OUT(x) out[GROUP * SIZE + LID] = out[GROUP * SIZE + LID] * 31 + (uint)(x)
#define LID ((uint)(get_local_id(0) + get_local_size(0) * (get_local_id(1) + get_local_size(1) * (get_local_id(2)))))
#define SIZE ((uint)(get_local_size(0) * get_local_size(1) * get_local_size(2)))
#define GROUP ((uint)get_group_id(0))
kernel void test(global uint *out, global const uint *in) {
  { ulong w = 31L; OUT(w); OUT(w >> 32); }
  switch (in[7u]) {
    case 0: { barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE); }
  }
}
