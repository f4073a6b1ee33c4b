/*!
[config]
name: A returned union is indexed by one of its own bytes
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
#define LID ((uint)(get_local_id(0)))
#define GROUP ((uint)get_group_id(0))
typedef union { ushort m0[4]; uchar m1[8]; } U5;
U5 f15(U5 p11) {
  if ((int)GROUP) {
    return (U5){{(ushort)((int)LID), (ushort)1, (ushort)5, (ushort)1}};
  }
  return p11;
}
kernel void test(global uint *out) {
  U5 v21 = {{(ushort)1, (ushort)1, (ushort)1, (ushort)1}};
  v21.m0[LID] -= (ushort)LID;
  U5 v24 = f15(v21);
  OUT(v24.m1[(uint)v24.m1[7u]]);
}
