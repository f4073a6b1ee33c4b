/* A layer for the ICD loader, with bugs that the size of a buffer chooses. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct _cl_icd_dispatch ours;
static const struct _cl_icd_dispatch *next;

static void *write_to(void *address) {
    *(volatile int *)address = 1;
    return NULL;
}

static void *spin(void *unused) {
    for (volatile int forever = 1; forever;) {}
    return unused;
}

static void in_a_thread(void *(*function)(void *)) {
    pthread_t thread;
    pthread_create(&thread, NULL, function, (void *)8);
    pthread_join(thread, NULL);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *code) {
    volatile int sum = INT_MAX;
    char *block = malloc(8);
    switch (size) {
    case 1001: write_to((void *)8); break;
    case 1002: in_a_thread(write_to); break;
    case 1003: in_a_thread(spin); break;
    case 1004: sum += (int)size; break;
    case 1005: block[size - 997] = 1; break;
    }
    free(block);
    return next->clCreateBuffer(context, flags, size, host, code);
}

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void *value, size_t *size_ret) {
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (name != CL_LAYER_API_VERSION || (value && size < sizeof version)) return CL_INVALID_VALUE;
    if (value) memcpy(value, &version, sizeof version);
    if (size_ret) *size_ret = sizeof version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const struct _cl_icd_dispatch *target, cl_uint *count_ret,
                   const struct _cl_icd_dispatch **dispatch_ret) {
    const cl_uint known = sizeof ours / sizeof ours.clCreateBuffer;
    next = target;
    ours.clCreateBuffer = create_buffer;
    *count_ret = count < known ? count : known;
    *dispatch_ret = &ours;
    return CL_SUCCESS;
}

/* Newer loaders want these two. */
cl_int clInitLayerWithProperties(cl_uint count, const struct _cl_icd_dispatch *target,
                                 cl_uint *count_ret, const struct _cl_icd_dispatch **dispatch_ret,
                                 const cl_ulong *properties) {
    return clInitLayer(count, target, count_ret, dispatch_ret);
}

cl_int clDeinitLayer(void) { return CL_SUCCESS; }
