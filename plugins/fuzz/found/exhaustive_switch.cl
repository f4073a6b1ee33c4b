/*!
[config]
name: A switch with a case for every value, in a group that is one work-item wide
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 2
global_size: 1 4 0
local_size: 1 4 0
arg_in: 0 buffer uint[4] repeat 0
arg_out: 0 buffer uint[4] repeat 31
!*/

#define OUT(x) out[GROUP * SIZE + LID] = out[GROUP * SIZE + LID] * 31 + (uint)(x)
#define LID ((uint)(get_local_id(0) + get_local_size(0) * (get_local_id(1))))
#define SIZE ((uint)(get_local_size(0) * get_local_size(1)))
#define GROUP ((uint)get_group_id(0))
kernel void test(global uint *out) {
  int v1 = (int)GROUP;
  OUT((short)1);
  switch (((uint)v1) & 3u) {
    case 1: { }
    case 3: { OUT(1u); }
    case 0: { OUT(0); }
    case 2: { }
  }
}
