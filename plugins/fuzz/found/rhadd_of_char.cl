/*!
[config]
name: rhadd is given a char that a function has computed
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2
require_device_features: int64

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 2020939167
arg_in: 1 buffer uint[8] 1000 2 9 268435455 419299184 8 8 16777215
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
long f5(void) {
  return -(convert_long_sat((short)5) >> 1L);
}
kernel void test(global uint *out, global const uint *in) {
  long v9 = f5();
  long v11 = f5();
  char v12[3] = {(char)v11, (char)82, (char)4};
  for (int i14 = 0, i14_end = 4; i14 < i14_end; i14++) {
    OUT(mad_hi(((ushort)8), ((ushort)v12[((uint)i14) % 3u]), ((ushort)65535)));
  }
  ushort v18 = (ushort)rhadd(((char)v9), ((char)in[3u]));
  OUT(v18);
}
