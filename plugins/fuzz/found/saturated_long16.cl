/*!
[config]
name: A long16 of zeros is converted to chars with saturation
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2
require_device_features: int64

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 0
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
#define LID ((uint)(get_local_id(0)))
kernel void test(global uint *out) {
  { char16 t = convert_char16_sat((long16)((long)((int)LID))); OUT(1u * t.s0 + 3u * t.s1 + 5u * t.s2 + 7u * t.s3 + 9u * t.s4 + 11u * t.s5 + 13u * t.s6 + 15u * t.s7 + 17u * t.s8 + 19u * t.s9 + 21u * t.sa + 23u * t.sb + 25u * t.sc + 27u * t.sd + 29u * t.se + 31u * t.sf); }
}
