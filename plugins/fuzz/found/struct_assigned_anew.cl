/*!
[config]
name: A struct that a work-item's id initializes is assigned a literal
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2
require_device_features: int64

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 1
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
#define LID ((uint)(get_local_id(0)))
typedef struct { uchar m0; short m1; uint m2; short m3; } S3;
kernel void test(global uint *out) {
  S3 v6 = {(uchar)((ulong)LID), (short)-26957, 0xffffffffu, (short)-1};
  v6 = (S3){(uchar)1, (short)1, 1u, (short)1};
  OUT(v6.m1);
}
