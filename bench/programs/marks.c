/* Frames through a meter flat out, from sources in turn, with four batches in flight. The times are
 * made up, so no clock read is counted; latencies scatter over 20 to 37 ms.
 * Usage: FRAMES SOURCES BATCH_SIZE */
#include "program.h"

#include <flowprof/meter.h>

#define IN_FLIGHT 4
#define BATCH_PERIOD_NS (5 * FLP_MS)

static int64_t time_of(uint64_t number)
{
    return (int64_t)number * BATCH_PERIOD_NS;
}

/* Returns the next batch. */
static uint64_t mark(flp_meter meter, uint64_t batch, int64_t batches, int64_t batch_size,
                     uint32_t sources)
{
    uint32_t source = 0;
    for (int64_t i = 0; i < batches; i++, batch++) {
        const int64_t now = time_of(batch + IN_FLIGHT);
        const int64_t scatter = (int64_t)(batch * batch * UINT64_C(0x9e3779b97f4a7c15) >> 40);
        flp_meter_in(meter, batch + IN_FLIGHT, now);
        for (int64_t frame = 0; frame < batch_size; frame++) {
            flp_meter_out(meter, batch, source, now + scatter);
            source = source + 1 < sources ? source + 1 : 0;
        }
    }
    return batch;
}

int main(int argc, char **argv)
{
    const int64_t frames = bench_count(argc, argv, 1), batch_size = bench_count(argc, argv, 3);
    const uint32_t sources = (uint32_t)bench_count(argc, argv, 2);
    const flp_meter meter = flp_declare_meter("model", NULL);
    uint64_t batch = mark(meter, 0, 100000, batch_size, sources); /* each page is paid for once */
    flp_meter_tick(meter, time_of(batch));

    const int64_t start = flp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    batch = mark(meter, batch, frames / batch_size, batch_size, sources);
    const int64_t marked = flp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    flp_meter_tick(meter, time_of(batch));
    bench_report("tick_ns", flp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - marked);
    bench_report("thread_ns", marked - start);
    bench_report("samples", (int64_t)flp_meter_read(meter, FLP_ALL_SOURCES).samples);
    return 0;
}
