/*!
[config]
name: The language
dimensions: 1
global_size: 1 0 0

[test]
name: conversions saturate and round
kernel_name: convert
arg_in:  0 float4 2.5 -1.5 300.0 -0.5
arg_out: 1 buffer int4[4] 2 -2 300 0  2 -1 300 0  3 -1 300 0  2 -2 300 -1
arg_out: 2 buffer uchar4[1] 2 0 255 0

[test]
name: vector components and comparisons
kernel_name: components
arg_in:  0 int4 1 2 3 4
arg_out: 1 buffer int4[4] 4 3 2 1  2 4 1 3  0 0 -1 -1  1 2 -3 -4

[test]
name: structures and control flow
kernel_name: collatz
arg_in:  0 int 27
arg_out: 1 buffer int[2] 111 9232

[test]
name: unaligned vector loads and stores
kernel_name: unaligned
arg_in:  0 buffer short[8] 0 1 2 3 4 5 6 7
arg_out: 0 buffer short[8] 0 4 5 6 4 5 6 7
!*/

kernel void convert(float4 x, global int4 *rounded, global uchar4 *saturated)
{
    rounded[0] = convert_int4_rte(x);
    rounded[1] = convert_int4_rtz(x);
    rounded[2] = convert_int4_rtp(x);
    rounded[3] = convert_int4_rtn(x);
    *saturated = convert_uchar4_sat(x);
}

kernel void components(int4 v, global int4 *out)
{
    out[0] = v.wzyx;
    out[1] = (int4)(v.odd, v.even);
    out[2] = v > 2;
    out[3] = select(v, -v, v > 2);
}

typedef struct {
    char steps;
    int peak;
} Flight;

Flight fly(int n)
{
    Flight flight = {0, n};
    for (; n != 1; flight.steps++) {
        switch (n % 2) {
        case 0: n /= 2; continue;
        default: n = 3 * n + 1;
        }
        flight.peak = max(flight.peak, n);
    }
    return flight;
}

kernel void collatz(int n, global int *out)
{
    Flight flight = fly(n);
    out[0] = flight.steps;
    out[1] = flight.peak;
}

kernel void unaligned(global short *values)
{
    vstore3(vload3(1, values + 1), 0, values + 1);
}
