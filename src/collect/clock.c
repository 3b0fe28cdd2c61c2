#include "collect/clock.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define READING_ATTEMPTS 3

/* The kernel takes "tsc" off this list when it finds the counter unsteady or the cores apart. */
static bool kernel_offers(const char *wanted)
{
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/available_clocksource", "re");
    if (!file)
        return false;
    bool found = false;
    for (char name[64]; !found && fscanf(file, "%63s", name) == 1;)
        found = strcmp(name, wanted) == 0;
    fclose(file);
    return found;
}

static bool counter_is_trustworthy(void)
{
#if defined(__aarch64__)
    return kernel_offers("arch_sys_counter");
#elif defined(__x86_64__)
    return kernel_offers("tsc");
#else
    return false;
#endif
}

/* Keeps the attempt that was disturbed least. */
static struct flp_clock_reading read_both(enum flp_switch_state source)
{
    struct flp_clock_reading best = { .time = flp_clock_ns(CLOCK_MONOTONIC) };
    best.stamp = (uint64_t)best.time;
    uint64_t narrowest = UINT64_MAX;
    for (int i = 0; source == FLP_SWITCH_COUNTER && i < READING_ATTEMPTS; i++) {
        const uint64_t before = flp_read_counter();
        const int64_t time = flp_clock_ns(CLOCK_MONOTONIC);
        const uint64_t width = flp_read_counter() - before;
        if (width <= narrowest) {
            narrowest = width;
            best = (struct flp_clock_reading){ before + width / 2, time };
        }
    }
    return best;
}

void flp_clock_init(struct flp_clock *clock)
{
    const char *wish = getenv(FLP_ENV_CLOCK);
    const bool counter = !(wish && strcmp(wish, "monotonic") == 0) && counter_is_trustworthy();
    *clock = (struct flp_clock){ .source = counter ? FLP_SWITCH_COUNTER : FLP_SWITCH_MONOTONIC };
    clock->earlier = clock->latest = read_both(clock->source);
}

void flp_clock_advance(struct flp_clock *clock)
{
    clock->earlier = clock->latest;
    clock->latest = read_both(clock->source);
    const int64_t ticks = (int64_t)(clock->latest.stamp - clock->earlier.stamp);
    const int64_t ns = clock->latest.time - clock->earlier.time;
    clock->ns_per_tick = ticks > 0 ? (double)ns / (double)ticks : 0;
}
