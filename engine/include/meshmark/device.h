// OpenCL devices. The library is loaded by the first of these calls, and need not be installed.
#pragma once

#include <meshmark/task.h>

enum { MMK_MAX_DEVICES = 32 };

typedef struct mmk_device_info {
    char name[128], platform[128], driver[128];
    const char *type; // "gpu", "cpu" or "other"
    unsigned compute_units;
    uint64_t memory_bytes;
    bool usable; // it has a compiler and double precision
} mmk_device_info;

typedef struct mmk_device_list {
    int count;
    int preferred;       // the first usable GPU, or else the first usable device, or else -1
    const char *absence; // why, if it is -1
    mmk_device_info items[MMK_MAX_DEVICES];
} mmk_device_list;

void mmk_list_devices(mmk_device_list *list);

// A device, with one set of kernels ready to run. Close it before its task is destroyed.
typedef struct mmk_device mmk_device;

#define MMK_VOXEL_KERNELS "voxels.cl"
#define MMK_RAY_KERNELS "rays.cl"
#define MMK_RIGID_KERNELS "rigid2d.cl"

// `index` is a place in the list, or -1 for the preferred device.
mmk_device *mmk_device_open(mmk_task *task, int index, const char *kernels);
void mmk_device_close(mmk_device *device);
const mmk_device_info *mmk_device_about(const mmk_device *device);

// Seconds since it was opened; transfers and kernels are by the device's own clock.
typedef struct mmk_device_times {
    double compile, transfer, kernel;
} mmk_device_times;

mmk_device_times mmk_device_times_of(mmk_device *device);
