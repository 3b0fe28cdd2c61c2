/* Empty flowprof spans, flat out. Usage: SPANS */
#include "program.h"

#include <flowprof/flowprof.h>

static flp_stage stage;

static FLP_ALWAYS_INLINE void span(void)
{
    flp_begin(stage, 0);
    flp_end();
}

int main(int argc, char **argv)
{
    stage = flp_declare_stage("empty", NULL);
    bench_time_spans(bench_count(argc, argv, 1), span);
    bench_report("recording", flp_recording());
    return 0;
}
