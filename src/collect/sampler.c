#include "collect/sampler.h"

#include "model/features.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define MIN_INTERVAL_NS (100 * FLP_MS)

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_sampler *sampler = (struct flp_sampler *)self;
    if (!flp_array_cover(&sampler->latest, sampler->catalog->tracks.count - 1))
        return flp_fail_memory(err);
    const struct flp_scheduler_sample *latest = sampler->latest.at;
    for (size_t i = 0; i < count; i++) {
        const uint32_t track = events[i].track;
        if (i > 0 && track == events[i - 1].track)
            continue;
        if (!sampler->stalest || (track && latest[track].time < latest[sampler->stalest].time))
            sampler->stalest = track;
    }
    return flp_consume(sampler->next, events, count, err);
}

/* Reads the two numbers that a small file begins with. Either is 0 if it is not there. */
static void read_pair(const char *path, uint64_t *first, uint64_t *second)
{
    char text[96] = "", *rest;
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0 && read(fd, text, sizeof text - 1) < 0)
        text[0] = '\0';
    if (fd >= 0)
        close(fd);
    *first = strtoull(text, &rest, 10);
    *second = strtoull(rest, NULL, 10);
}

/* Not known if the thread has gone, or the kernel keeps no such figures. */
static struct flp_scheduler_sample read_sample(const struct flp_track *track, int64_t time)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/task/%" PRIu64 "/schedstat", track->pid,
             track->tid);
    struct flp_scheduler_sample sample = { .time = time };
    read_pair(path, &sample.running_ns, &sample.ready_ns);
    sample.known = sample.running_ns > 0;
    return sample;
}

/* A thread in another pid namespace gives an id that means some other thread here. */
static bool is_visible(const struct flp_track *track)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/task/%" PRIu64, track->pid, track->tid);
    return access(path, F_OK) == 0;
}

/* A container may have less CPU time than its cores would give. */
static enum flp_status note_cores(struct flp_sampler *sampler, const struct flp_track *track,
                                  struct flp_error *err)
{
    cpu_set_t allowed;
    const int before = CPU_COUNT(&sampler->cores);
    if (!is_visible(track) || sched_getaffinity((pid_t)track->tid, sizeof allowed, &allowed) != 0)
        return FLP_OK;
    CPU_OR(&sampler->cores, &sampler->cores, &allowed);
    uint64_t cores = (uint64_t)CPU_COUNT(&sampler->cores), quota, period;
    if (cores == (uint64_t)before)
        return FLP_OK;
    read_pair("/sys/fs/cgroup/cpu.max", &quota, &period);
    if (quota && period)
        cores = FLP_MIN(cores, (quota + period - 1) / period);
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, cores);
    return flp_catalog_set_metadata(sampler->catalog, flp_bytes_of(FLP_FEATURE_CORES),
                                    flp_bytes_of(text), err);
}

static enum flp_status sample_track(struct flp_sampler *sampler, uint32_t track, int64_t time,
                                    struct flp_error *err)
{
    const struct flp_scheduler_sample before = sampler->latest.at[track];
    const struct flp_scheduler_sample now = read_sample(&sampler->catalog->tracks.at[track], time);
    sampler->latest.at[track] = now;
    const enum flp_status status =
        before.time ? FLP_OK : note_cores(sampler, &sampler->catalog->tracks.at[track], err);
    if (status != FLP_OK || !now.known)
        return status;
    struct flp_event event = { .time = time, .track = track, .kind = FLP_EVENT_SCHEDULED };
    if (before.known && now.running_ns >= before.running_ns && now.ready_ns >= before.ready_ns) {
        event.value = now.ready_ns - before.ready_ns;
        event.detail = (uint32_t)FLP_MIN((now.running_ns - before.running_ns) / FLP_US, UINT32_MAX);
    }
    return flp_consume(sampler->next, &event, 1, err);
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_sampler *sampler = (struct flp_sampler *)self;
    const uint32_t track = sampler->stalest;
    sampler->stalest = 0;
    const bool is_due = track && time - sampler->latest.at[track].time >= MIN_INTERVAL_NS;
    enum flp_status status = is_due ? sample_track(sampler, track, time, err) : FLP_OK;
    if (status == FLP_OK)
        status = flp_gpu_sampler_round(&sampler->gpus, time, sampler->catalog, sampler->next, err);
    return status == FLP_OK ? flp_consume_watermark(sampler->next, time, err) : status;
}

void flp_sampler_init(struct flp_sampler *sampler, struct flp_catalog *catalog,
                      struct flp_consumer *next)
{
    *sampler = (struct flp_sampler){ .consumer = { .events = on_events, .watermark = on_watermark },
                                     .next = next,
                                     .catalog = catalog };
}

void flp_sampler_free(struct flp_sampler *sampler)
{
    flp_gpu_sampler_free(&sampler->gpus);
    free(sampler->latest.at);
}
