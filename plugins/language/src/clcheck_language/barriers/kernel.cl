#define value $value
$functions
kernel void $name(PARAMETERS)
{
$declarations    uint which_half = 0, *half_used = &which_half;
    value = values[me];
$body    values[me] = value;
}
#undef value
