/*
$description
 *
 *     cc -std=c99 $file -lOpenCL && ./a.out [part of a device's name]
 *
 * It exits with 0 on a correct driver, and with 77 if its check cannot be made on the device.
 */
#define CL_TARGET_OPENCL_VERSION 300
$deprecated#include <CL/cl.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

${constants}static cl_platform_id platform;
static cl_device_id device;

${data}#define CHECK(call) check(call, __LINE__)

static void check(cl_int error, int line)
{
    if (error != CL_SUCCESS) {
        fprintf(stderr, "line %d: error %d\n", line, error);
        exit(77);
    }
}

/* The first device whose name has the text in it, or else the last of all. */
static void choose_device(const char *wanted)
{
    cl_platform_id platforms[16];
    cl_uint platform_count = 0;
    CHECK(clGetPlatformIDs(16, platforms, &platform_count));
    for (cl_uint p = 0; p < platform_count && p < 16; p++) {
        cl_device_id devices[16];
        cl_uint count = 0;
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, 16, devices, &count);
        for (cl_uint d = 0; d < count && d < 16; d++) {
            char name[1024] = "";
            platform = platforms[p];
            device = devices[d];
            clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL);
            if (strstr(name, wanted))
                return;
        }
    }
    CHECK(device ? CL_SUCCESS : CL_DEVICE_NOT_FOUND);
}

${helpers}int main(int argc, char **argv)
{
    cl_int error;
    choose_device(argc > 1 ? argv[1] : $device);

$body
}
