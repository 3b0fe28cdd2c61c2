#include "collect/gpu_sampler.h"

#include "base/thread.h"
#include "collect/context.h"
#include "model/gpu.h"

#include <math.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>

#define ENV_GPU "FLOWPROF_GPU" /* "off" leaves the driver alone */

#define INTERVAL_NS FLP_SECOND
#define STALE_NS (5 * FLP_SECOND)
#define FAREWELL_NS (200 * FLP_MS)

/* The sampler asks, and the thread answers; `sample` is the thread's in between. */
struct flp_gpu_worker {
    pthread_t thread;
    sem_t request;
    atomic_bool answered, stopping;
    atomic_int owners;
    int64_t asked; /* the sampler's alone */
    bool is_asking;
    struct flp_gpu_sample sample;
};

static void let_go(struct flp_gpu_worker *worker)
{
    if (atomic_fetch_sub(&worker->owners, 1) > 1)
        return;
    sem_destroy(&worker->request);
    free(worker);
}

static void *work(void *argument)
{
    struct flp_gpu_worker *worker = argument;
    struct flp_gpu_sample *sample = &worker->sample;
    (void)pthread_setname_np(pthread_self(), "flowprof-gpu");
    while (!atomic_load(&worker->stopping)) {
        if (sem_wait(&worker->request) != 0 || atomic_load(&worker->stopping))
            continue;
        sample->count = flp_gpu_read(sample->gpus, FLP_MAX_GPUS);
        sample->time = flp_clock_ns(CLOCK_MONOTONIC);
        atomic_store(&worker->answered, true);
    }
    let_go(worker);
    return NULL;
}

/* NULL if there is to be none: the figures are then absent. */
static struct flp_gpu_worker *start_worker(void)
{
    const char *setting = secure_getenv(ENV_GPU);
    if (setting && strcmp(setting, "off") == 0)
        return NULL;
    struct flp_gpu_worker *worker = calloc(1, sizeof *worker);
    if (!worker)
        return NULL;
    worker->owners = 2;
    worker->asked = -INTERVAL_NS;
    if (sem_init(&worker->request, 0, 0) == 0 &&
        flp_thread_start(&worker->thread, work, worker) == 0)
        return worker;
    free(worker);
    return NULL;
}

/* A thread that is stuck in the driver is left to end by itself. */
static void stop_worker(struct flp_gpu_worker *worker)
{
    atomic_store(&worker->stopping, true);
    sem_post(&worker->request);
    const int64_t limit = flp_clock_ns(CLOCK_REALTIME) + FAREWELL_NS;
    const struct timespec deadline = { limit / FLP_SECOND, limit % FLP_SECOND };
    if (pthread_timedjoin_np(worker->thread, NULL, &deadline) != 0)
        pthread_detach(worker->thread);
    let_go(worker);
}

static enum flp_status tell(const struct flp_gpu *gpu, int64_t now, struct flp_catalog *catalog,
                            struct flp_consumer *out, struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    if (gpu->name[0])
        status = flp_catalog_set_metadata(catalog, flp_bytes_of(flp_gpu_name_key(gpu->index).text),
                                          flp_bytes_of(gpu->name), err);
    for (enum flp_gpu_figure figure = 0; status == FLP_OK && figure < FLP_GPU_FIGURES; figure++) {
        const double value = flp_gpu_figure(gpu, figure);
        if (isnan(value))
            continue;
        const struct flp_gpu_key key = flp_gpu_counter(gpu->index, figure);
        const struct flp_declaration name = { .kind = FLP_NAME_KEY,
                                              .name = flp_bytes_of(key.text) };
        struct flp_event event = { .time = now,
                                   .kind = FLP_EVENT_COUNTER,
                                   .value = flp_real_to_bits(value) };
        status = flp_catalog_declare(catalog, &name, &event.subject, err);
        if (status == FLP_OK)
            status = flp_consume(out, &event, 1, err);
    }
    return status == FLP_ERR_LIMIT ? FLP_OK : status; /* the program has used up the names */
}

/* True if it has a new sample. */
static bool take_answer(struct flp_gpu_sampler *sampler, int64_t now)
{
    struct flp_gpu_worker *worker = sampler->worker;
    if (atomic_exchange(&worker->answered, false)) {
        sampler->latest = worker->sample;
        worker->is_asking = false;
        return true;
    }
    if (now - sampler->latest.time > STALE_NS)
        sampler->latest.count = 0;
    if (!worker->is_asking && now - worker->asked >= INTERVAL_NS) {
        worker->asked = now;
        worker->is_asking = sem_post(&worker->request) == 0;
    }
    return false;
}

enum flp_status flp_gpu_sampler_round(struct flp_gpu_sampler *sampler, int64_t now,
                                      struct flp_catalog *catalog, struct flp_consumer *out,
                                      struct flp_error *err)
{
    if (!sampler->started)
        sampler->worker = start_worker();
    sampler->started = true;
    if (!sampler->worker || !take_answer(sampler, now))
        return FLP_OK;
    if (sampler->latest.count == 0)
        flp_gpu_sampler_free(sampler);
    if (!flp_context_note_gpus(catalog, sampler->latest.gpus, sampler->latest.count))
        return flp_fail_memory(err);
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < sampler->latest.count; i++)
        status = tell(&sampler->latest.gpus[i], now, catalog, out, err);
    return status;
}

void flp_gpu_sampler_free(struct flp_gpu_sampler *sampler)
{
    if (sampler->worker)
        stop_worker(sampler->worker);
    sampler->worker = NULL;
}
