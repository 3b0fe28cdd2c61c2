/* A stand-in for NVML. STANDIN_GPUS has a letter for each device:
 *   w  works: 20% and 60% busy by turns, and 1 GiB fuller each time
 *   m  has no utilisation, as under MIG      n  succeeds with "not available" for every figure
 *   p  may not be used                       l  is lost after its first sample
 *   h  hangs
 * Without the variable the driver is not loaded. With REAL_HEADER the compiler holds each call to
 * NVIDIA's own declaration, and the structs are NVIDIA's. */
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef REAL_HEADER
#include <nvml.h>
#else
typedef int nvmlReturn_t;
typedef struct nvmlDevice_st *nvmlDevice_t;
typedef struct {
    unsigned gpu, memory;
} nvmlUtilization_t;
typedef struct {
    unsigned long long total, free, used;
} nvmlMemory_t;
typedef struct {
    unsigned version;
    unsigned long long total, reserved, free, used;
} nvmlMemory_v2_t;
#define nvmlMemory_v2 0x02000028U
enum {
    NVML_SUCCESS = 0,
    NVML_ERROR_NOT_SUPPORTED = 3,
    NVML_ERROR_NO_PERMISSION = 4,
    NVML_ERROR_DRIVER_NOT_LOADED = 9,
    NVML_ERROR_GPU_IS_LOST = 15,
    NVML_ERROR_ARGUMENT_VERSION_MISMATCH = 25,
};
#endif

#define GIB (1ULL << 30)
#define RESERVED (GIB / 4)

static const char *letters;
static struct nvmlDevice_st {
    char kind;
    unsigned index;
    atomic_uint samples;
} devices[100];

nvmlReturn_t nvmlInit_v2(void)
{
    letters = getenv("STANDIN_GPUS");
    return letters ? NVML_SUCCESS : NVML_ERROR_DRIVER_NOT_LOADED;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = (unsigned)strlen(letters);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned index, nvmlDevice_t *device)
{
    devices[index].kind = letters[index];
    devices[index].index = index;
    *device = &devices[index];
    return letters[index] == 'p' ? NVML_ERROR_NO_PERMISSION : NVML_SUCCESS;
}

static nvmlReturn_t health(nvmlDevice_t device)
{
    return device->kind == 'l' && device->samples > 1 ? NVML_ERROR_GPU_IS_LOST : NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned length)
{
    snprintf(name, length, "Stand-in \"%c\"\033", device->kind);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *utilization)
{
    if (device->kind == 'h')
        sleep(1000);
    utilization->gpu = device->samples++ % 2 ? 60 : 20;
    utilization->memory = 99;
    if (device->kind == 'n')
        utilization->gpu = UINT_MAX;
    return device->kind == 'm' ? NVML_ERROR_NOT_SUPPORTED : health(device);
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory)
{
    memory->total = device->kind == 'n' ? ULLONG_MAX : 16 * GIB;
    memory->used = device->samples * GIB + RESERVED;
    memory->free = memory->total - memory->used;
    return health(device);
}

#ifndef OLD_DRIVER
nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned length)
{
    snprintf(uuid, length, "GPU-%u", device->index);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory)
{
    if (memory->version != nvmlMemory_v2)
        return NVML_ERROR_ARGUMENT_VERSION_MISMATCH;
    memory->total = device->kind == 'n' ? ULLONG_MAX : 16 * GIB;
    memory->reserved = RESERVED;
    memory->used = device->samples * GIB;
    memory->free = memory->total - memory->used - RESERVED;
    return health(device);
}

nvmlReturn_t nvmlDeviceGetDecoderUtilization(nvmlDevice_t device, unsigned *percent,
                                             unsigned *period_us)
{
    *percent = device->kind == 'n' ? UINT_MAX : 7;
    *period_us = 100;
    return health(device);
}

nvmlReturn_t nvmlDeviceGetEncoderUtilization(nvmlDevice_t device, unsigned *percent,
                                             unsigned *period_us)
{
    *percent = device->kind == 'n' ? UINT_MAX : 0;
    *period_us = 100;
    return health(device);
}
#endif
