// Applies OPERATOR to `count` vectors of `width` SCALARs. One kernel has every width, since some
// drivers compile each kernel on its own.

#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#endif
#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PASTE(a, b) a##b
#define VECTOR(scalar, n) PASTE(scalar, n)
#define WIDTH(n) \
    case n: \
        ((global VECTOR(SCALAR, n) *)out)[i] = OPERATOR((global const VECTOR(SCALAR, n) *)in)[i]; \
        break;

kernel void transform(global SCALAR *out, global const SCALAR *in, uint width, uint count)
{
    size_t i = get_global_id(0);
    if (i >= count)
        return;
    switch (width) {
    case 1:
        out[i] = OPERATOR in[i];
        break;
    case 3: // packed, as GL's vertex arrays are
        vstore3(OPERATOR vload3(i, in), i, out);
        break;
    WIDTH(2) WIDTH(4) WIDTH(8) WIDTH(16)
    }
}
