$outside

// No compiler knows that `one` is 1.
kernel void test(global int *out, global int4 *in_global, local int4 *in_local, int one)
{
$probes
}
