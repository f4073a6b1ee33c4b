#define REQUIRE(condition) require(condition, #condition)
static void require(int holds, const char *condition)
{
    if (!holds) {
        fprintf(stderr, "this program is for a device on which %s\n", condition);
        exit(77);
    }
}

static int has_version(const char *least)
{
    char version[1024] = "";
    CHECK(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    return strcmp(version, least) >= 0;
}

static int has_extension(const char *name)
{
    static char list[1 << 16];
    size_t length = strlen(name);
    CHECK(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof list, list, NULL));
    for (const char *at = list; (at = strstr(at, name)); at += length)
        if (at[length] == ' ' || !at[length])
            return 1;
    return 0;
}

static int has_format(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                      const cl_image_format *format)
{
    static cl_image_format listed[1024];
    CHECK(clGetSupportedImageFormats(context, flags, type, 1024, listed, NULL));
    for (int i = 0; i < 1024; i++)
        if (!memcmp(&listed[i], format, sizeof *format))
            return 1;
    return 0;
}

static int has_opencl_c(cl_uint major, cl_uint minor)
{
    static cl_name_version listed[64];
    char newest[1024] = "";
    clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_ALL_VERSIONS, sizeof listed, listed, NULL);
    for (int i = 0; i < 64; i++)
        if (listed[i].version >> 12 == (major << 10 | minor))
            return 1;
    CHECK(clGetDeviceInfo(device, CL_DEVICE_OPENCL_C_VERSION, sizeof newest, newest, NULL));
    return !listed[0].version && (newest[9] - '0') * 10u + newest[11] - '0' >= major * 10 + minor;
}

static size_t device_limit(cl_device_info name)
{
    cl_ulong limit = 0;
    CHECK(clGetDeviceInfo(device, name, sizeof limit, &limit, NULL));
    return (size_t)limit;
}

static size_t work_item_limit(int dimension)
{
    size_t limits[16];
    CHECK(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, sizeof limits, limits, NULL));
    return limits[dimension];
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

/* Older loaders lack this function. A newer one would take it from the same slot. */
static void *dispatched_function(const char *since, int slot)
{
    char version[1024] = "";
    CHECK(clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof version, version, NULL));
    CHECK(strcmp(version, since) >= 0 ? CL_SUCCESS : CL_INVALID_OPERATION);
    return (*(void ***)device)[slot];
}

/* A compiler need not take a literal of more than 4095 characters. */
static const char *joined(const char **lines, size_t length)
{
    char *text = calloc(length + 1, 1), *end = text;
    CHECK(text ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY);
    for (; *lines; lines++)
        end += strlen(strcpy(end, *lines));
    return text;
}

/* Gives a command a second or two in which to run. */
static void give_time(cl_event event)
{
    cl_command_queue queue = NULL;
    clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof queue, &queue, NULL);
    if (queue)
        clFlush(queue);
    for (time_t start = time(NULL); difftime(time(NULL), start) < 2;)
        continue;
}

/* Shows what the standard output has caught, and looks for a text in it. */
static int was_printed(const char *text, size_t length)
{
    static char output[1 << 20];
    fflush(stdout);
    FILE *file = fopen("printed.txt", "rb");
    CHECK(file ? CL_SUCCESS : CL_OUT_OF_RESOURCES);
    size_t size = fread(output, 1, sizeof output, file);
    fputs("the output is:\n", stderr);
    fwrite(output, 1, size, stderr);
    for (size_t i = 0; i + length <= size; i++)
        if (!memcmp(output + i, text, length))
            return 1;
    return 0;
}
