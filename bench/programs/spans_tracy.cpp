/* Empty Tracy zones, flat out, through its C++ API, which is its fastest. Usage: SPANS */
#include "program.h"

#include <tracy/Tracy.hpp>
#include <unistd.h>

static FLP_ALWAYS_INLINE void span()
{
    ZoneScopedN("empty");
}

int main(int argc, char **argv)
{
    while (!TracyIsConnected)
        usleep(1000);
    bench_time_spans(bench_count(argc, argv, 1), span);
    return 0;
}
