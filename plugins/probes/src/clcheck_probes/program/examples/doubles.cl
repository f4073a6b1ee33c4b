/*!
[config]
name: Doubles, on the devices that have them
require_device_extensions: cl_khr_fp64

[test]
name: fma rounds once
kernel_name: fused
arg_in:  1 double3          0x1.0000000000001p0 0x1.0000000000001p0 -0x1.0000000000002p0
arg_out: 0 buffer double[1] 0x1p-104
!*/

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

kernel void fused(global double *out, double3 in) {
    *out = fma(in.x, in.y, in.z);
}
