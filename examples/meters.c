/* A model that serves three cameras with four batches in flight, and reports once a second. Camera
 * 2 goes silent. It needs no profiler: run it by itself, or under `flowprof top`. Usage: [SECONDS]
 */
#include <flowprof/gpu.h>
#include <flowprof/meter.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CAMERAS = 3, IN_FLIGHT = 4, BATCHES_A_SECOND = 25, SECOND = 1000000000 };

static void print_reading(const char *what, struct flp_meter_reading reading)
{
    if (reading.state == FLP_METER_STALLED)
        printf("%-9s silent for %.1f s\n", what, (double)reading.silent_ns / 1e9);
    else if (reading.state == FLP_METER_FLOWING && reading.samples)
        printf("%-9s %4.1f fps, latency %.0f ms, p99 %.0f ms\n", what, reading.fps,
               (double)reading.latency_mean_ns / 1e6, (double)reading.latency_p99_ns / 1e6);
}

static void report(flp_meter detect)
{
    print_reading("detect", flp_meter_read(detect, FLP_ALL_SOURCES));
    for (uint32_t camera = 0; camera < CAMERAS; camera++) {
        char what[16];
        snprintf(what, sizeof what, "camera %u", (unsigned)camera);
        print_reading(what, flp_meter_read(detect, camera));
    }
    putchar('\n');
}

int main(int argc, char **argv)
{
    const uint64_t seconds = argc > 1 ? strtoull(argv[1], NULL, 10) : 4;
    const struct flp_meter_opts opts = { .size = sizeof opts, .window_ns = SECOND };
    const flp_meter detect = flp_declare_meter("detect", &opts);

    for (uint64_t batch = 0; batch < seconds * BATCHES_A_SECOND; batch++) {
        flp_meter_in(detect, batch, FLP_NOW);
        const uint32_t cameras = batch < BATCHES_A_SECOND ? CAMERAS : CAMERAS - 1;
        for (uint32_t camera = 0; batch >= IN_FLIGHT && camera < cameras; camera++)
            flp_meter_out(detect, batch - IN_FLIGHT, camera, FLP_NOW);
        if (flp_meter_tick(detect, FLP_NOW))
            report(detect);
        nanosleep(&(struct timespec){ .tv_nsec = SECOND / BATCHES_A_SECOND }, NULL);
    }

    struct flp_gpu gpu;
    if (flp_gpu_read(&gpu, 1) && !isnan(gpu.utilization_pct))
        printf("%s is %.0f%% busy\n", gpu.name, gpu.utilization_pct);
    return 0;
}
