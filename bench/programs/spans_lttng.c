/* Empty LTTng-UST spans, flat out. Usage: SPANS */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "lttng_events.h"
#include "program.h"

static FLP_ALWAYS_INLINE void span(void)
{
    lttng_ust_tracepoint(bench, begin, 1);
    lttng_ust_tracepoint(bench, end);
}

int main(int argc, char **argv)
{
    bench_time_spans(bench_count(argc, argv, 1), span);
    return 0;
}
