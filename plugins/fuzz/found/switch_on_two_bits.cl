/*!
[config]
name: A switch on two bits
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2
require_device_features: int64

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 2147483648
arg_in: 1 buffer uint[8] 1000 3174263273 0 4 2260478642 1073741824 8 4
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
kernel void test(global uint *out, global const uint *in) {
  switch ((in[1u] ^ 0x86bc2ab2u) & 3u) {
    case 0: { }
    case 3: { { ulong w = -9223372036854775807L - 1; OUT(w); OUT(w >> 32); } }
  }
}
