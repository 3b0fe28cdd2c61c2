/* Empty spans from one thread at a steady rate. Usage: SPANS SPANS_PER_SECOND */
#include "program.h"

#include <flowprof/flowprof.h>

enum { SPANS_PER_BURST = 100 };

int main(int argc, char **argv)
{
    const int64_t count = bench_count(argc, argv, 1);
    const double ns_per_span = (double)FLP_SECOND / (double)bench_count(argc, argv, 2);
    const flp_stage stage = flp_declare_stage("empty", NULL);
    const int64_t start = flp_clock_ns(CLOCK_MONOTONIC);
    for (int64_t done = 0; done < count;) {
        for (const int64_t end = FLP_MIN(done + SPANS_PER_BURST, count); done < end; done++) {
            flp_begin(stage, 0);
            flp_end();
        }
        const int64_t due = start + (int64_t)((double)done * ns_per_span);
        while (flp_clock_ns(CLOCK_MONOTONIC) < due)
            continue;
    }
    bench_report("wall_ns", flp_clock_ns(CLOCK_MONOTONIC) - start);
    return 0;
}
