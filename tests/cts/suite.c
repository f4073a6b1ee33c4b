/* A stand-in for the Khronos binaries: their protocol, on a real driver, with no test in it.
 * The name of the file chooses the suite, and that of the sub-test what it pretends. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const char *binary, *suite, *name;

static const char *const LISTS[][2] = {
    {"api", "good noisy wrong negative_wrong flaky skips too_new returns_success leaves_out "
            "gives_up leaves_a_type only_half sleepless "
            "last_finish_fails only_in_file usage crashes crashes_late exits leaks hangs forks "
            "other_device other_device_crashes no_device wimpy_anyway a<b a>b"},
    {"conversions", "conversions"},
    {"gl", "redirect_buffers"},
    {"spir", "basic absent broken"},
    {"image_streams", "1D"},
    {"thread_dimensions", "quick_1d full_1d"},
};

static int is(const char *text) { return !strcmp(name, text); }
static int in(const char *text) { return !strcmp(suite, text); }
static int number(const char *variable) { return getenv(variable) ? atoi(getenv(variable)) : 0; }

static int list(void) {
    char names[512] = "first second";
    for (size_t i = 0; i < sizeof LISTS / sizeof *LISTS; i++)
        if (in(LISTS[i][0])) strcpy(names, LISTS[i][1]);
    if (in("old")) return puts("ERROR: The argument '--list' did not match any test names."), 1;
    if (in("gl")) puts("Available 2.x tests:");
    for (char *each = strtok(names, " "); each; each = strtok(NULL, " ")) printf("\t%s\n", each);
    return 0;
}

/* With FOREIGN_PLATFORMS=N, its loader has N more platforms, ahead of the real ones. */
static int name_device(void) {
    cl_platform_id platforms[16];
    cl_device_id devices[16];
    cl_uint count = 0;
    char text[3][512] = {"Other", "Acme", "OpenCL 1.2"};
    const cl_device_info queries[] = {CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_VERSION};
    const char *type = getenv("CL_DEVICE_TYPE");
    int platform = number("CL_PLATFORM_INDEX") - number("FOREIGN_PLATFORMS");
    if (platform >= 0 && !strstr(name, "other_device")) {
        clGetPlatformIDs(16, platforms, &count);
        if (platform >= (int)count) return puts("platform index out of range"), 0;
        cl_device_type bits = type && !strcmp(type, "cpu") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
        if (is("no_device") || clGetDeviceIDs(platforms[platform], bits, 16, devices, &count))
            return puts("ERROR: clGetDeviceIDs failed!"), 0;
        for (int i = 0; i < 3; i++)
            clGetDeviceInfo(devices[number("CL_DEVICE_INDEX")], queries[i], 512, text[i], NULL);
    }
    printf("Compute Device Name = %s, Compute Device Vendor = %s, Compute Device Version = %s, "
           "CL C Version = OpenCL C 1.2\n", text[0], text[1], text[2]);
    puts("sizeof( void*) = 8  (device)");
    return 1;
}

static int save(const char *result, const char *more) {
    const char *path = getenv("CL_CONFORMANCE_RESULTS_FILENAME");
    if (path) {
        FILE *file = fopen(path, "w");
        fprintf(file, "{\n\t\"cmd\": \"%s\",\n\t\"args\": \"\",\n\t\"results\": {\n", binary);
        fprintf(file, "\t\t\"%s\": \"%s\"%s\n\t}\n}\n", name, result, more);
        fclose(file);
        printf("Saving results to %s: success!\n", path);
    }
    return !strcmp(result, "fail");
}

static int end(const char *said, const char *result) {
    if (said) printf("%s %s\n", name, said);
    printf("PASSED sub-test.\n%s test.\n", strcmp(result, "fail") ? "PASSED" : "FAILED");
    return save(result, "");
}

static void leave_a_process(void) {
    pid_t child = fork();
    while (!child) pause();
    printf("processes %d %d\n", getpid(), child);
    FILE *file = getenv("PIDS") ? fopen(getenv("PIDS"), "w") : NULL;
    if (file) fprintf(file, "%d %d\n", getpid(), child), fclose(file);
}

static int convert(void) {
    const char *conversion = name;
    name = "conversions";
    puts("conversions...");
    if (!strcmp(conversion, "int_char"))
        puts("\t\t**** ERROR:  Unable to parse function name int_char.  Skipping....  *****");
    else if (strcmp(conversion, "int_long"))
        printf("Testing... .\t%s\n", getenv("CL_WIMPY_MODE") ? "Wimp pass" : "passed");
    return end("passed", "pass");
}

static int spir(void) {
    if (is("absent")) return puts("cl_khr_spir is not supported on this device. Skipping test."), 0;
    printf("Running tests:\n%s 1 of 1 test suites.\n", is("broken") ? "FAILED" : "PASSED");
    return is("broken");
}

static int sub_test(void) {
    printf("%s...\n", name);
    if (is("wrong") || is("negative_wrong") || (is("flaky") && !remove(getenv("FLAKE") ?: ""))) {
        puts("Original source is: ---\nint expected;\nBuild log for device is: ---");
        printf("ERROR: got %d at %p! (CL_INVALID_VALUE from %s.cpp:%d)\n", getpid(), (void *)&name,
               binary, getpid());
        return end("FAILED", "fail");
    }
    if (is("skips")) return end("test not supported", "skip");
    if (is("too_new")) return end("skipped (requires at least OpenCL version 9.0)", "skip");
    if (is("only_in_file")) return end(NULL, "pass");
    if (is("last_finish_fails")) {
        printf("%s passed\nclFinish failed: CL_OUT_OF_RESOURCES\n", name);
        return end(NULL, "fail");
    }
    if (is("noisy")) printf("ERROR: as it should be \xff\x1b[2J ");
    if (is("leaves_out") || is("gives_up")) puts("float: fine");
    if (is("gives_up")) puts("Failed to obtain two devices. Test can not run.");
    if (is("leaves_out") || is("returns_success")) puts("cl_acme_x is not supported.");
    if (is("leaves_a_type") || is("only_half")) puts("No cl_khr_fp16; skipping half tests.");
    if (is("sleepless")) puts("*** ResumeSleep() is not implemented here.");
    if (is("crashes") || is("other_device_crashes")) puts("last words"), *(volatile int *)0 = 0;
    if (is("exits")) exit(0);
    if (is("hangs") || is("forks")) leave_a_process();
    while (is("hangs")) pause();
    int code = end("passed", "pass");
    if (is("crashes_late")) abort();
    return is("leaks") ? 23 : code;
}

int main(int argc, char **argv) {
    binary = argv[0];
    suite = strrchr(binary, '/') + sizeof "/test_" - 1;
    name = argv[argc - 1];
    if (is("--list")) return list();
    for (int i = 1; i < argc; i++) printf("%s%s", argv[i], i + 1 < argc ? " " : "\n");
    if (in("non_uniform_work_group") && argc < 3) abort(); /* the real one would run them all */
    if (is("usage")) return printf("Usage: %s [<test name>*]\n", binary), 0;
    if (in("gl")) return puts("Test not run because GL-CL interop is not supported."), 0;
    if (getenv("CL_WIMPY_MODE") || is("wimpy_anyway")) puts("*** Wimpy mode enabled ***");
    if (!name_device()) return 1;
    if (is("no_such_test")) return puts("ERROR: The argument did not match any test names."), 1;
    if (in("cl_khr_command_buffer")) {
        if (is("first"))
            puts("cl_khr_command_buffer version 0.9.8 is required to run the test, skipping.");
        save("skip", ",\n\t\t\"another\": \"skip\"");
        return puts("Test skipped while initialization\nSKIPPED 2 of 2 tests."), 0;
    }
    return in("conversions") ? convert() : in("spir") ? spir() : sub_test();
}
