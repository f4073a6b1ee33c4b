/*!
[config]
name: Atomic functions
clc_version_min: 11
dimensions: 1
global_size: 1 0 0

[test]
name: global results
kernel_name: on_global
arg_in:  0 buffer int[1] 12
arg_out: 0 buffer int[1] 7
arg_out: 1 buffer int[12] 12 13 12 17 14 -3 40 8 9 15 6 6

[test]
name: local results
kernel_name: on_local
arg_in:  0 buffer int[1] 12
arg_out: 0 buffer int[1] 7
arg_out: 1 buffer int[12] 12 13 12 17 14 -3 40 8 9 15 6 6

[test]
name: no update is lost
kernel_name: count
global_size: 4096 0 0
arg_in:  0 buffer uint[2] 0 0
arg_out: 0 buffer uint[2] 4096 8386560
!*/

// Each function returns the value that it found.
#define EACH_IN_TURN(p, found)            \
    found[0] = atomic_inc(p);             \
    found[1] = atomic_dec(p);             \
    found[2] = atomic_add(p, 5);          \
    found[3] = atomic_sub(p, 3);          \
    found[4] = atomic_min(p, -3);         \
    found[5] = atomic_max(p, 40);         \
    found[6] = atomic_and(p, 15);         \
    found[7] = atomic_or(p, 9);           \
    found[8] = atomic_xor(p, 6);          \
    found[9] = atomic_xchg(p, 6);         \
    found[10] = atomic_cmpxchg(p, 5, 99); \
    found[11] = atomic_cmpxchg(p, 6, 7)

kernel void on_global(global int *value, global int *found)
{
    EACH_IN_TURN(value, found);
}

kernel void on_local(global int *value, global int *found)
{
    local int copy;
    copy = *value;
    EACH_IN_TURN(&copy, found);
    *value = copy;
}

kernel void count(global uint *totals)
{
    atomic_add(totals + 1, atomic_inc(totals));
}
