/*!
[config]
name: A constant mask of shuffle has bits above those that count
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 33
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
kernel void test(global uint *out) {
  { int i14 = 0, i14_end = (int)((((uint)((char)shuffle(((uchar8)(((uchar)1))), ((uchar8)(((uchar)9)))).s3)) + 0xffffffe8u) % 10u); do {
    OUT(i14);
  } while (++i14 < i14_end); }
}
