static size_t device_limit(cl_device_info name)
{
    cl_ulong limit = 0;
    CHECK(clGetDeviceInfo(device, name, sizeof limit, &limit, NULL));
    return (size_t)limit;
}

static void *extension_function(const char *name)
{
    void *function = clGetExtensionFunctionAddressForPlatform(platform, name);
    CHECK(function ? CL_SUCCESS : CL_INVALID_OPERATION);
    return function;
}

static double from_half(cl_half bits)
{
    int exponent = bits >> 10 & 31, fraction = bits & 1023;
    double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                : exponent ? (1024.0 + fraction) * (1L << exponent) / 0x1p25 : fraction / 0x1p24;
    return bits >> 15 ? -size : size;
}

static void print_log(cl_program program)
{
    static char log[1 << 20];
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL);
    puts(log);
}

static void CL_CALLBACK ignore(void)
{
}
