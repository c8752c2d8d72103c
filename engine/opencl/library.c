#include "opencl/library.h"

#include "core/task.h"

#include <stdio.h>
#include <string.h>

#ifdef __SANITIZE_ADDRESS__
// PoCL and its compiler keep what they allocate.
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:libpocl\nleak:libLLVM\nleak:libclang\nleak:libOpenCL\nleak:libhwloc\n";
}
__attribute__((visibility("default"))) const char *__lsan_default_options(void);
const char *__lsan_default_options(void) {
    return "print_suppressions=0";
}
// LLVM puts a signal stack of its own in place of the one that the sanitizer would free. And the
// sanitizer now and then misjudges the size of a loaded library's thread-local storage, and crashes
// when it looks there for pointers.
__attribute__((visibility("default"))) const char *__asan_default_options(void);
const char *__asan_default_options(void) {
    return "use_sigaltstack=0:intercept_tls_get_addr=0";
}
#endif

static void copy_text(const mmk_opencl *cl, cl_device_id id, cl_device_info what, char out[128]) {
    char text[1024] = "";
    cl->clGetDeviceInfo(id, what, sizeof text - 1, text, NULL);
    snprintf(out, 128, "%.127s", text);
}

static mmk_device_info describe(const mmk_opencl *cl, cl_platform_id platform, cl_device_id id) {
    mmk_device_info info = {0};
    cl_device_type type = 0;
    cl_device_fp_config doubles = 0;
    cl_bool compiles = false;
    copy_text(cl, id, CL_DEVICE_NAME, info.name);
    copy_text(cl, id, CL_DRIVER_VERSION, info.driver);
    cl->clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof info.platform - 1, info.platform,
                          NULL);
    cl->clGetDeviceInfo(id, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    cl->clGetDeviceInfo(id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
    cl->clGetDeviceInfo(id, CL_DEVICE_COMPILER_AVAILABLE, sizeof compiles, &compiles, NULL);
    cl->clGetDeviceInfo(id, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof(cl_uint), &info.compute_units,
                        NULL);
    cl->clGetDeviceInfo(id, CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &info.memory_bytes, NULL);
    info.type = type & CL_DEVICE_TYPE_GPU ? "gpu" : type & CL_DEVICE_TYPE_CPU ? "cpu" : "other";
    info.usable = doubles && compiles;
    return info;
}

static void find_devices(mmk_opencl *cl) {
    mmk_device_list *list = &cl->devices;
    cl_platform_id platforms[MMK_MAX_DEVICES];
    cl_uint platform_count = 0;
    if (cl->clGetPlatformIDs(MMK_MAX_DEVICES, platforms, &platform_count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < MMK_MIN(platform_count, MMK_MAX_DEVICES); i++) {
        cl_uint room = MMK_MAX_DEVICES - list->count, count = 0;
        if (cl->clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, cl->ids + list->count,
                               &count) != CL_SUCCESS)
            continue;
        for (cl_uint k = 0; k < MMK_MIN(count, room); k++, list->count++)
            list->items[list->count] = describe(cl, platforms[i], cl->ids[list->count]);
    }
}

static int preferred_device(const mmk_device_list *list) {
    int first = -1;
    for (int i = 0; i < list->count; i++) {
        if (list->items[i].usable && strcmp(list->items[i].type, "gpu") == 0)
            return i;
        if (list->items[i].usable && first < 0)
            first = i;
    }
    return first;
}

void mmk_load_opencl(mmk_opencl *cl) {
    // Drivers set themselves up on the first call, and not all of them can on two threads at once.
    static pthread_mutex_t first_call = PTHREAD_MUTEX_INITIALIZER;
    mmk_device_list *list = memset(&cl->devices, 0, sizeof cl->devices);
    pthread_mutex_lock(&first_call);
    bool is_loaded = LOAD_LIBRARY(cl, "libOpenCL.so.1", OPENCL_FUNCTIONS);
    if (is_loaded)
        find_devices(cl);
    pthread_mutex_unlock(&first_call);
    list->preferred = preferred_device(list);
    if (list->preferred < 0)
        list->absence = !is_loaded    ? "libOpenCL.so.1 is not installed"
                        : list->count ? "no device has a compiler and double precision"
                                      : "no driver offers a device; PoCL is one for the CPU";
}

void mmk_list_devices(mmk_device_list *list) {
    mmk_opencl cl;
    mmk_load_opencl(&cl);
    *list = cl.devices;
}
