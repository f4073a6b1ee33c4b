// A kernel's calls follow one another, each with arrays of its own in `in`, `indices` and `out`.

#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif
$pragmas
// The local id that goes with a linear one.
#define X(linear) (linear % get_local_size(0))
#define Y(linear) (linear / get_local_size(0) % get_local_size(1))
#define Z(linear) (linear / get_local_size(0) / get_local_size(1))

// Lane b's value by way of local memory, if `wait` is a barrier for the sub-group.
#define SLOT(lane) scratch[get_sub_group_id() * get_max_sub_group_size() + lane]
#define EXCHANGE(wait) (SLOT(get_sub_group_local_id()) = a, wait, a = SLOT(b), wait, a)

#define CALL(k, T, in_at, R, out_at, expression) \
    { \
        global const T *values = (global const T *)(in + in_at * room); \
        T a = values[i], same = values[0]; \
        uint b = indices[k * room + i]; \
        ((global R *)(out + out_at * room))[i] = expression; \
    }

$attribute kernel void test(global const uchar *in, global const uint *indices, global uchar *out,
                            global const uchar *active, global uint *places, local uint *scratch,
                            uint room)
{
    size_t i = (get_global_id(2) * get_global_size(1) + get_global_id(1)) * get_global_size(0)
               + get_global_id(0);
    $places
    if ($condition) {
        $calls
    }
}
