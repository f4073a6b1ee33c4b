/*!
[config]
name: A uint16 is made from parts of three components
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2
require_device_features: int64

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 2304162057
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
typedef struct { uint16 m0; } S0;
kernel void test(global uint *out) {
  S0 v11 = {(uint16)(1u)};
  v11.m0 ^= (uint16)((uint3)(1000u), (uint8)(0xfffffc17u), convert_uint3(convert_long2(((uint16)(0xffffffffu)).sf6).yyy) % ((uint3)(0x170cb06cu)), 0x17000000u, 0x5c969ba2u);
  { uint16 t = v11.m0; OUT(1u * t.s0 + 3u * t.s1 + 5u * t.s2 + 7u * t.s3 + 9u * t.s4 + 11u * t.s5 + 13u * t.s6 + 15u * t.s7 + 17u * t.s8 + 19u * t.s9 + 21u * t.sa + 23u * t.sb + 25u * t.sc + 27u * t.sd + 29u * t.se + 31u * t.sf); }
}
