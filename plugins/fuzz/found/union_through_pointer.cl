/*!
[config]
name: A union is read as bytes after a loop that adds to a swizzle of it
kernel_name: test
clc_version_min: 12
build_options: -cl-std=CL1.2
require_device_features: int64

[test]
dimensions: 1
global_size: 1 0 0
local_size: 1 0 0
arg_in: 0 buffer uint[1] repeat 0
arg_out: 0 buffer uint[1] repeat 25784
!*/

#define OUT(x) out[get_global_id(0)] = out[get_global_id(0)] * 31 + (uint)(x)
#define LID ((uint)(get_local_id(0)))
typedef union { ushort8 m0; uchar16 m1; } U4;
kernel void test(global uint *out) {
  U4 v15 = {(ushort8)(((ushort)38190))};
  private U4 *v18 = &v15;
  { int i27 = 0, i27_end = 2; do {
    for (int i28 = 0, i28_end = (int)((uint)((long)LID)); i28 < i28_end; i28++) {
      (*v18).m0.s57432601 += (ushort8)(((ushort)8));
    }
  } while (++i27 < i27_end); }
  { uchar16 t = (*v18).m1; OUT(1u * t.s0 + 3u * t.s1 + 5u * t.s2 + 7u * t.s3 + 9u * t.s4 + 11u * t.s5 + 13u * t.s6 + 15u * t.s7 + 17u * t.s8 + 19u * t.s9 + 21u * t.sa + 23u * t.sb + 25u * t.sc + 27u * t.sd + 29u * t.se + 31u * t.sf); }
}
