/* NVML through dlopen(), so that one binary serves machines with and without a driver. */
#include "base/util.h"
#include "collect/gpu_drivers.h"

#include <dlfcn.h>
#include <pthread.h>
#include <string.h>

#define SUCCESS 0

typedef struct nvml_device *device;

struct utilization {
    unsigned gpu, memory;
};

struct memory {
    unsigned long long total, free, used; /* `used` includes what the driver reserves */
};

struct memory_v2 {
    unsigned version;
    unsigned long long total, reserved, free, used;
};
#define MEMORY_V2 ((unsigned)sizeof(struct memory_v2) | 2U << 24)

typedef int text_call(device, char *, unsigned size);
typedef int codec_call(device, unsigned *percent, unsigned *period_us);

/* Written once. An older driver may lack any of the calls. */
static struct {
    int (*init)(void);
    int (*count)(unsigned *);
    int (*handle)(unsigned, device *);
    text_call *name, *uuid;
    int (*utilization)(device, struct utilization *);
    int (*memory)(device, struct memory *);
    int (*memory_v2)(device, struct memory_v2 *);
    codec_call *decoder, *encoder;

    unsigned device_count;
    struct {
        device handle; /* NULL for one that we may not use */
        char name[96], uuid[96];
    } devices[FLP_MAX_GPUS];
} nvml;

static void find_calls(void *library)
{
    static const struct {
        const char *symbol;
        void *call;
    } calls[] = {
        { "nvmlInit_v2", &nvml.init },
        { "nvmlDeviceGetCount_v2", &nvml.count },
        { "nvmlDeviceGetHandleByIndex_v2", &nvml.handle },
        { "nvmlDeviceGetName", &nvml.name },
        { "nvmlDeviceGetUUID", &nvml.uuid },
        { "nvmlDeviceGetUtilizationRates", &nvml.utilization },
        { "nvmlDeviceGetMemoryInfo", &nvml.memory },
        { "nvmlDeviceGetMemoryInfo_v2", &nvml.memory_v2 },
        { "nvmlDeviceGetDecoderUtilization", &nvml.decoder },
        { "nvmlDeviceGetEncoderUtilization", &nvml.encoder },
    };
    for (size_t i = 0; i < FLP_COUNT(calls); i++) {
        const void *address = dlsym(library, calls[i].symbol);
        memcpy(calls[i].call, &address, sizeof address);
    }
}

static void read_text(text_call *call, device handle, char *text, size_t size)
{
    if (!call || call(handle, text, (unsigned)size) != SUCCESS)
        text[0] = '\0';
    text[size - 1] = '\0';
}

static void load(void)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return;
    find_calls(library);
    unsigned count = 0;
    if (!nvml.init || !nvml.count || !nvml.handle || nvml.init() != SUCCESS ||
        nvml.count(&count) != SUCCESS)
        return;
    nvml.device_count = FLP_MIN(count, FLP_MAX_GPUS);
    for (unsigned i = 0; i < nvml.device_count; i++) {
        device handle;
        if (nvml.handle(i, &handle) != SUCCESS)
            continue;
        nvml.devices[i].handle = handle;
        read_text(nvml.name, handle, nvml.devices[i].name, sizeof nvml.devices[i].name);
        read_text(nvml.uuid, handle, nvml.devices[i].uuid, sizeof nvml.devices[i].uuid);
    }
}

uint32_t flp_nvml_count(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return nvml.device_count;
}

/* Some drivers succeed, and give all ones for "not available". */
static void set_percent(double *figure, unsigned percent)
{
    if (percent <= 100)
        *figure = percent;
}

static void set_memory(struct flp_gpu *gpu, unsigned long long used, unsigned long long total)
{
    if (total == 0 || total > INT64_MAX)
        return;
    gpu->memory_total_bytes = (int64_t)total;
    if (used <= total)
        gpu->memory_used_bytes = (int64_t)used;
}

static void read_codec(codec_call *call, device handle, double *figure)
{
    unsigned percent, period_us;
    if (call && call(handle, &percent, &period_us) == SUCCESS)
        set_percent(figure, percent);
}

/* The newer call gives what nvidia-smi shows. */
static void read_memory(device handle, struct flp_gpu *gpu)
{
    struct memory_v2 newer = { .version = MEMORY_V2 };
    struct memory older;
    if (nvml.memory_v2 && nvml.memory_v2(handle, &newer) == SUCCESS)
        set_memory(gpu, newer.used, newer.total);
    else if (nvml.memory && nvml.memory(handle, &older) == SUCCESS)
        set_memory(gpu, older.used, older.total);
}

void flp_nvml_read(struct flp_gpu *gpu)
{
    device handle = nvml.devices[gpu->index].handle;
    if (!handle)
        return;
    memcpy(gpu->name, nvml.devices[gpu->index].name, sizeof gpu->name);
    memcpy(gpu->uuid, nvml.devices[gpu->index].uuid, sizeof gpu->uuid);
    struct utilization utilization;
    if (nvml.utilization && nvml.utilization(handle, &utilization) == SUCCESS)
        set_percent(&gpu->utilization_pct, utilization.gpu);
    read_codec(nvml.decoder, handle, &gpu->decoder_pct);
    read_codec(nvml.encoder, handle, &gpu->encoder_pct);
    read_memory(handle, gpu);
}
