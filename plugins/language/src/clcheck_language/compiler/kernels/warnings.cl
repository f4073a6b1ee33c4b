// A valid program, with two things that compilers remark on.
#pragma OPENCL EXTENSION cl_clcheck_no_such_extension : disable

kernel void test(global uchar *out) {
    *out = 1000;
}
