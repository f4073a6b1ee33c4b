$outside

kernel void test(global uint *out, $parameters)
{
$statements
}
