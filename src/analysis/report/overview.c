#include "analysis/report/overview.h"

#include <string.h>

static void widen(struct flp_overview *overview)
{
    for (size_t lane = 0; lane < overview->lanes.count; lane++) {
        int64_t *bins = overview->lanes.at[lane].busy_ns;
        for (size_t i = 0; i < FLP_OVERVIEW_BINS / 2; i++)
            bins[i] = bins[2 * i] + bins[2 * i + 1];
        memset(bins + FLP_OVERVIEW_BINS / 2, 0, FLP_OVERVIEW_BINS / 2 * sizeof *bins);
    }
    overview->bin_shift++;
}

void flp_overview_reach(struct flp_overview *overview, int64_t time)
{
    while (time >> overview->bin_shift >= FLP_OVERVIEW_BINS)
        widen(overview);
}

void flp_overview_add(struct flp_overview *overview, uint32_t lane, int64_t start, int64_t end,
                      int sign)
{
    flp_overview_reach(overview, end);
    while (start < end) {
        const int64_t bin = start >> overview->bin_shift;
        const int64_t until = FLP_MIN(end, (bin + 1) << overview->bin_shift);
        overview->lanes.at[lane].busy_ns[bin] += sign * (until - start);
        start = until;
    }
}

double flp_overview_use(const struct flp_overview *overview, uint32_t lane, size_t bin, int64_t end)
{
    const int64_t width = INT64_C(1) << overview->bin_shift;
    const int64_t length = FLP_MIN(width, end - (int64_t)bin * width);
    const int64_t busy = overview->lanes.at[lane].busy_ns[bin];
    return length > 0 && busy > 0 ? (double)FLP_MIN(busy, length) / (double)length : 0;
}
