/* Cameras with known rates and latencies, each on its own thread, all through one meter.
 * Usage: [NAME FPS LATENCY_MS]...
 * On its input, `s` stops the first camera and `c` clears that from the meter. At the end of its
 * input it exits with 7. */
#include "base/util.h"

#include <flowprof/meter.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

struct camera {
    pthread_t thread;
    uint32_t number;
    flp_stage source;
    int64_t period_ns, latency_ns;
    atomic_bool stopped;
};

static flp_stage detect, display;
static flp_stream frames;
static flp_meter meter;

static void sleep_until(int64_t time)
{
    const struct timespec until = { time / FLP_SECOND, time % FLP_SECOND };
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
}

static void *run_camera(void *argument)
{
    struct camera *camera = argument;
    for (int64_t due = flp_clock_ns(CLOCK_MONOTONIC); !camera->stopped; due += camera->period_ns) {
        flp_wait(FLP_WAIT_CLOCK, camera->source);
        sleep_until(due);
        flp_resume();
        const flp_item frame = flp_born_due(camera->source, due);
        flp_send(frames, frame);
        flp_begin(detect, frame);
        sleep_until(flp_clock_ns(CLOCK_MONOTONIC) + camera->latency_ns);
        flp_end();
        flp_meter_add(meter, camera->number, camera->latency_ns, FLP_NOW);
        flp_done(display, frame);
        flp_drop(frames, flp_born(detect), FLP_DROP_FILTER);
    }
    return NULL;
}

int main(int argc, char **argv)
{
    static struct camera cameras[8];
    const uint32_t count = FLP_MIN((uint32_t)(argc - 1) / 3, (uint32_t)FLP_COUNT(cameras));
    detect = flp_declare_stage("detect", NULL);
    display = flp_declare_stage("display", NULL);
    frames = flp_declare_stream("frames", NULL);
    meter =
        flp_declare_meter("cars", &(struct flp_meter_opts){ sizeof(struct flp_meter_opts), 0, 2 });
    for (uint32_t i = 0; i < count; i++) {
        char **words = argv + 1 + (size_t)3 * i;
        cameras[i].number = 10 + i;
        cameras[i].source = flp_declare_source(words[0], NULL);
        cameras[i].period_ns = FLP_SECOND / strtoll(words[1], NULL, 10);
        cameras[i].latency_ns = FLP_MS * strtoll(words[2], NULL, 10);
        if (pthread_create(&cameras[i].thread, NULL, run_camera, &cameras[i]) != 0)
            return 2;
    }
    puts("running");
    fflush(stdout);
    for (int order; (order = getchar()) != EOF;) {
        if (order == 's')
            cameras[0].stopped = true;
        else if (order == 'c')
            flp_meter_clear(meter, cameras[0].number);
    }
    for (uint32_t i = 0; i < count; i++) {
        cameras[i].stopped = true;
        pthread_join(cameras[i].thread, NULL);
    }
    return 7;
}
