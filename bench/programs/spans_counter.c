/* The floor under any recorder: two reads of the CPU's counter. Usage: SPANS */
#include "program.h"
#include "record/shared.h"

static volatile uint64_t stamp;

static FLP_ALWAYS_INLINE void span(void)
{
    stamp = flp_read_counter();
    stamp = flp_read_counter();
}

int main(int argc, char **argv)
{
    bench_time_spans(bench_count(argc, argv, 1), span);
    return 0;
}
