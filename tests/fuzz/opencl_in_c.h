// Enough of scalar OpenCL C for a host compiler. The built-ins follow the specification's words,
// in integers that are wide enough, and share nothing with the interpreter.
#include <stdio.h>
#include <string.h>

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef __int128 wide;

#define kernel
#define global
#define private
#define local
#define constant const
#define barrier(fences)

static uint local_id[5], local_size[5], group_id[5], groups[5];
#define get_local_id(d) ((size_t)local_id[d])
#define get_local_size(d) ((size_t)local_size[d])
#define get_group_id(d) ((size_t)group_id[d])
#define get_num_groups(d) ((size_t)groups[d])
static size_t get_global_id(uint d) { return group_id[d] * local_size[d] + local_id[d]; }
static size_t get_global_size(uint d) { return groups[d] * local_size[d]; }

static wide limit(wide x, wide low, wide high) { return x < low ? low : x > high ? high : x; }
static wide saturate(int bits, int sign, wide x) {
    return limit(x, -((wide)sign << (bits - 1)), ((wide)1 << (bits - sign)) - 1);
}
static int bit(wide x, int n) { return x >> n & 1; }

#define BUILT_IN(name, ...) \
    static wide name##_(int bits, int sign, wide a, wide b, wide c) { __VA_ARGS__; }
BUILT_IN(add_sat, return saturate(bits, sign, a + b))
BUILT_IN(sub_sat, return saturate(bits, sign, a - b))
BUILT_IN(mad_sat, wide p;
         return saturate(bits, sign, __builtin_mul_overflow(a, b, &p) || p >> 126 > 0 ? a << 62 : p + c))
BUILT_IN(hadd, return (a + b) >> 1)
BUILT_IN(rhadd, return (a + b + 1) >> 1)
BUILT_IN(mad_hi, return (sign ? a * b >> bits : (wide)((unsigned __int128)a * b >> bits)) + c)
BUILT_IN(min, return b < a ? b : a)
BUILT_IN(max, return a < b ? b : a)
BUILT_IN(clamp, return limit(a, b, c))
BUILT_IN(abs_diff, return a < b ? b - a : a - b)
BUILT_IN(bitselect, return a ^ ((a ^ b) & c))
BUILT_IN(select, return c ? b : a)
BUILT_IN(clz, int n = 0; while (n < bits && !bit(a, bits - 1 - n)) n++; return n)
BUILT_IN(popcount, int n = 0; while (bits--) n += bit(a, bits); return n)
BUILT_IN(rotate, wide r = 0;
         for (int n = 0; n < bits; n++) r |= (wide)bit(a, n) << ((n + b) & (bits - 1)); return r)
BUILT_IN(shift_left, return (ulong)a << (b & (bits - 1)))
BUILT_IN(shift_right, return a >> (b & (bits - 1)))

#define TRAITS(type) 8 * sizeof(type), (type)-1 < 0
#define APPLY(name, a, b, c) ((typeof(a))name##_(TRAITS(typeof(a)), a, b, c))

#define add_sat(a, b) APPLY(add_sat, a, b, 0)
#define sub_sat(a, b) APPLY(sub_sat, a, b, 0)
#define mad_sat(a, b, c) APPLY(mad_sat, a, b, c)
#define hadd(a, b) APPLY(hadd, a, b, 0)
#define rhadd(a, b) APPLY(rhadd, a, b, 0)
#define mul_hi(a, b) APPLY(mad_hi, a, b, 0)
#define mad_hi(a, b, c) APPLY(mad_hi, a, b, c)
#define min(a, b) APPLY(min, a, b, 0)
#define max(a, b) APPLY(max, a, b, 0)
#define clamp(a, b, c) APPLY(clamp, a, b, c)
#define bitselect(a, b, c) APPLY(bitselect, a, b, c)
#define select(a, b, c) APPLY(select, a, b, c)
#define clz(a) APPLY(clz, a, 0, 0)
#define popcount(a) APPLY(popcount, a, 0, 0)
#define rotate(a, b) APPLY(rotate, a, b, 0)
#define abs_diff(a, b) ((ulong)abs_diff_(0, 0, a, b, 0))
#define abs(a) abs_diff(a, 0)
#define mul24(a, b) ((a) * (b))
#define mad24(a, b, c) ((a) * (b) + (c))
#define upsample(high, low) ((wide)(high) * ((wide)1 << 8 * sizeof(low)) + (low))
// OpenCL C takes the count modulo the width of the promoted operand.
#define shift_left(a, b) APPLY(shift_left, +(a), b, 0)
#define shift_right(a, b) APPLY(shift_right, +(a), b, 0)
#define convert_sat(type, x) ((type)saturate(TRAITS(type), x))
