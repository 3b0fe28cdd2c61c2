#include "analysis/live/reading.h"

#include <string.h>

#define US(count) ((count) * (uint64_t)FLP_US)
#define MS(count) ((count) * (uint64_t)FLP_MS)

/* Closest where frames are late: from 1 ms to 1 s, no bound is over twice the one before. */
const uint64_t flp_total_bounds_ns[FLP_TOTAL_BOUNDS] = {
    US(10),  US(30),  US(100), US(300),  MS(1),    MS(2),    MS(3),    MS(5),     US(7500),
    MS(10),  MS(15),  MS(20),  MS(30),   MS(50),   MS(75),   MS(100),  MS(150),   MS(200),
    MS(300), MS(500), MS(750), MS(1000), MS(2000), MS(3000), MS(5000), MS(10000),
};

const char *flp_live_state_name(enum flp_live_state state)
{
    return state == FLP_LIVE_ENDED ? "ended" : flp_meter_state_name((enum flp_meter_state)state);
}

void flp_totals_add(struct flp_totals *totals, uint64_t items, const struct flp_histogram *times)
{
    totals->items += items;
    totals->samples += times->count;
    totals->ns = flp_add_saturating(totals->ns, times->sum);
    for (size_t i = 0; times->count && i < FLP_TOTAL_BOUNDS; i++)
        totals->within[i] += flp_histogram_count_within(times, flp_total_bounds_ns[i]);
}

void flp_history_clear(struct flp_history *history)
{
    for (size_t i = 0; i < FLP_HISTORY_POINTS; i++)
        history->fps[i] = history->level[i] = NAN;
}

static void shift_in(float *points, double value)
{
    memmove(points, points + 1, (FLP_HISTORY_POINTS - 1) * sizeof *points);
    points[FLP_HISTORY_POINTS - 1] = (float)value;
}

void flp_history_add(struct flp_history *history, double fps, double level)
{
    shift_in(history->fps, fps);
    shift_in(history->level, level);
}

void flp_reading_set_window(struct flp_reading *reading, const struct flp_meter_reading *window)
{
    reading->state = (enum flp_live_state)window->state;
    reading->items = window->frames;
    reading->fps = window->fps;
    reading->time = (struct flp_spread){ window->latency_mean_ns, window->latency_p50_ns,
                                         window->latency_p99_ns, window->latency_max_ns };
    reading->silent_ns = window->silent_ns;
}
