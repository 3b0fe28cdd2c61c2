/* Turns the recorder's stamps into CLOCK_MONOTONIC nanoseconds.
 *
 * Each round reads both clocks together, and stamps are placed on the line between the last two
 * readings. That needs no calibration, follows drift, and can never run backwards. */
#ifndef FLP_COLLECT_CLOCK_H
#define FLP_COLLECT_CLOCK_H

#include "record/shared.h"

#define FLP_ENV_CLOCK "FLOWPROF_CLOCK" /* "monotonic" overrides the choice */

struct flp_clock {
    enum flp_switch_state source;
    struct flp_clock_reading {
        uint64_t stamp;
        int64_t time;
    } earlier, latest;
    double ns_per_tick;
};

/* Picks the CPU's counter where the kernel trusts it too, and takes the first reading. */
void flp_clock_init(struct flp_clock *clock);

void flp_clock_advance(struct flp_clock *clock);

/* A stamp from outside the round moves to its nearer end. An early one belongs to a call that was
 * still under way when the round began, so that moment is as true a time for it. */
static inline int64_t flp_clock_time(const struct flp_clock *clock, uint64_t stamp)
{
    if (FLP_UNLIKELY(stamp <= clock->earlier.stamp))
        return clock->earlier.time;
    if (FLP_UNLIKELY(stamp >= clock->latest.stamp))
        return clock->latest.time;
    const int64_t ticks = (int64_t)(stamp - clock->earlier.stamp);
    return clock->earlier.time + (int64_t)((double)ticks * clock->ns_per_tick);
}

#endif
