#include "jobs/devices.h"

bool job_open_device(job *work, const char *kernels) {
    bool is_named = json_get(work->params, "device");
    if (!wants_opencl(work->params))
        return !is_named ||
               mmk_fail(work->task, MMK_BAD_INPUT, "device is only for the backend opencl");
    work->device =
        mmk_device_open(work->task, is_named ? job_integer(work, "device") : -1, kernels);
    if (work->device && !is_named) {
        mmk_device_list list;
        mmk_list_devices(&list);
        json_set(work->params, "device", cJSON_CreateNumber(list.preferred));
    }
    return work->device;
}

void job_report_device(job *work, int repeats) {
    if (!work->device)
        return;
    mmk_device_times times = mmk_device_times_of(work->device);
    cJSON_AddStringToObject(work->summary, "device", mmk_device_about(work->device)->name);
    cJSON_AddNumberToObject(work->summary, "transfer_s", times.transfer / repeats);
    cJSON_AddNumberToObject(work->summary, "kernel_s", times.kernel / repeats);
    cJSON_AddNumberToObject(work->summary, "compile_s", times.compile);
}

cJSON *describe_devices(const mmk_device_list *list) {
    cJSON *items = cJSON_CreateArray();
    for (int i = 0; i < list->count; i++) {
        const mmk_device_info *info = &list->items[i];
        cJSON *item = cJSON_CreateObject();
        cJSON_AddNumberToObject(item, "index", i);
        cJSON_AddStringToObject(item, "name", info->name);
        cJSON_AddStringToObject(item, "type", info->type);
        cJSON_AddStringToObject(item, "platform", info->platform);
        cJSON_AddStringToObject(item, "driver", info->driver);
        cJSON_AddNumberToObject(item, "compute_units", info->compute_units);
        cJSON_AddNumberToObject(item, "memory_bytes", (double)info->memory_bytes);
        cJSON_AddBoolToObject(item, "usable", info->usable);
        cJSON_AddBoolToObject(item, "default", i == list->preferred);
        cJSON_AddItemToArray(items, item);
    }
    return items;
}
