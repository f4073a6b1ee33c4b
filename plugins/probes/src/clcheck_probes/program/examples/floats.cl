/*!
[config]
name: Floats, tolerances and half storage
global_size: 4 0 0

[test]
name: ulp tolerance
kernel_name: exponential
arg_in:  1 buffer float[4] 0 1           -1          10
arg_out: 0 buffer float[4] 1 2.718281828 0.367879441 22026.46579 tolerance 4 ulp

[test]
name: absolute tolerance
kernel_name: blend
arg_in:  1 buffer float[4]  0  0.1 0.5 1
arg_out: 0 buffer float[4] -1 -0.8 0   1 tolerance 0.002

[test]
name: infinity and NaN      # No tolerance lets a finite value stand for one of these.
kernel_name: exponential
arg_in:  1 buffer float[4] inf -inf nan 1000
arg_out: 0 buffer float[4] inf 0    nan inf  tolerance 4 ulp

[test]
name: half storage          # This needs no cl_khr_fp16.
kernel_name: double_halves
arg_in:  1 buffer half[4] 0.5 -3 0x1.ffcp+14 0x1p-14
arg_out: 0 buffer half[4] 1   -6 65504       0x1p-13
!*/

kernel void exponential(global float *out, global const float *in) {
    out[get_global_id(0)] = exp(in[get_global_id(0)]);
}

kernel void blend(global float *out, global const float *in) {
    out[get_global_id(0)] = mix(-1.0f, 1.0f, in[get_global_id(0)]);
}

kernel void double_halves(global half *out, global const half *in) {
    vstore_half(2 * vload_half(get_global_id(0), in), get_global_id(0), out);
}
