#include "analysis/report/history.h"

#define MAX_PATHS 1024
/* A rate over less than this is mostly jitter. */
#define LEAST_INTERVALS 10
#define LEAST_BINS 3
#define SILENCE_IN_PAUSES 5

static void join_bins(struct flp_history_bin *into, struct flp_history_bin *next)
{
    if (into->arrivals.ticks == 0) {
        *into = *next;
    } else if (next->arrivals.ticks) {
        const bool is_slower = next->slowest.latency > into->slowest.latency;
        free(is_slower ? into->slowest.parts : next->slowest.parts);
        into->slowest = is_slower ? next->slowest : into->slowest;
        into->first = FLP_MIN(into->first, next->first);
        into->least_ns = FLP_MIN(into->least_ns, next->least_ns);
        into->total_ns = flp_add_saturating(into->total_ns, next->total_ns);
        flp_rate_append(&into->arrivals, &next->arrivals);
    }
    *next = (struct flp_history_bin){ 0 };
}

static void widen(struct flp_path_history *history)
{
    for (size_t i = 1; i < history->bins.count; i++)
        join_bins(&history->bins.at[i / 2], &history->bins.at[i]);
    history->bins.count = (history->bins.count + 1) / 2;
    history->bin_ns *= 2;
}

static bool add_to_bin(struct flp_history_bin *bin, const struct flp_journey *journey, uint64_t era)
{
    const bool is_first = bin->arrivals.ticks == 0;
    const int64_t arrival = flp_journey_arrival(journey);
    flp_rate_tick(&bin->arrivals, arrival, era);
    bin->first = is_first ? arrival : FLP_MIN(bin->first, arrival);
    bin->least_ns = is_first ? journey->latency : FLP_MIN(bin->least_ns, journey->latency);
    bin->total_ns = flp_add_saturating(bin->total_ns, (uint64_t)journey->latency);
    if (!is_first && journey->latency <= bin->slowest.latency)
        return true;
    free(bin->slowest.parts);
    return flp_journey_copy(&bin->slowest, journey);
}

bool flp_histories_add(struct flp_histories *histories, const struct flp_journey *journey,
                       uint64_t era)
{
    if (histories->of_paths.count >= MAX_PATHS &&
        !flp_history_of(histories, journey->source, journey->end))
        return true;
    struct flp_path_history *history =
        flp_keyed_get(&histories->of_paths, flp_map_pair(journey->source, journey->end));
    if (!history)
        return false;
    const int64_t arrival = flp_journey_arrival(journey);
    if (history->bin_ns == 0) {
        history->start = history->end = arrival;
        history->bin_ns = 1;
    }
    history->end = FLP_MAX(history->end, arrival);
    while ((history->end - history->start) / history->bin_ns >= FLP_HISTORY_BINS)
        widen(history);
    /* Arrivals on several threads may come slightly out of order. */
    const size_t index = (size_t)(FLP_MAX(arrival - history->start, 0) / history->bin_ns);
    struct flp_history_bin *bin = flp_array_slot(&history->bins, index);
    return bin && add_to_bin(bin, journey, era);
}

/* The median time from one bin's last arrival to the next one's first. Unlike the mean interval,
 * it does not take the rest between two batches for a stall. */
static int64_t usual_pause(const struct flp_path_history *history)
{
    int64_t pauses[FLP_HISTORY_BINS];
    size_t count = 0;
    const struct flp_history_bin *previous = history->bins.at;
    for (size_t i = 1; i < history->bins.count; i++) {
        const struct flp_history_bin *bin = &history->bins.at[i];
        if (bin->arrivals.ticks) {
            pauses[count++] = FLP_MAX(bin->first - previous->arrivals.last, 0);
            previous = bin;
        }
    }
    qsort(pauses, count, sizeof *pauses, flp_compare_ns);
    return count ? pauses[(count - 1) / 2] : 0;
}

/* The arrivals that will give the next rate. */
struct window {
    struct flp_rate arrivals;
    int64_t since;
    size_t first_bin;
    bool follows_silence;
};

/* The next starts from this one's last arrival, so that no interval is left out. */
static void close_window(struct window *window, struct flp_path_history *history, size_t last_bin)
{
    struct flp_history_bin *bin = &history->bins.at[last_bin];
    bin->fps = flp_rate_per_second(&window->arrivals);
    bin->fps_since = window->since;
    *window = (struct window){
        .arrivals = { .ticks = 1, .last = bin->arrivals.last, .era = bin->arrivals.era },
        .since = bin->arrivals.last,
        .first_bin = last_bin + 1,
    };
}

/* The burst that ends a stall is spread over some time, or its rate would dwarf all others. */
static bool is_full(const struct window *window, size_t last_bin, int64_t pause)
{
    return window->arrivals.intervals >= LEAST_INTERVALS &&
           last_bin + 1 - window->first_bin >= LEAST_BINS &&
           (!window->follows_silence || (int64_t)window->arrivals.ns / LEAST_INTERVALS >= pause);
}

static void close_early(struct window *window, struct flp_path_history *history, size_t last_bin,
                        int64_t pause)
{
    if (window->arrivals.intervals &&
        (int64_t)window->arrivals.ns / LEAST_BINS >= FLP_MAX(pause, history->bin_ns))
        close_window(window, history, last_bin);
}

/* No window spans a silence, since the burst after it could make up for it and hide it. */
static void find_rates(struct flp_path_history *history)
{
    const int64_t pause = usual_pause(history);
    struct flp_history_bin *bins = history->bins.at;
    struct window window = { .since = history->start };
    size_t previous = 0;
    for (size_t i = 0; i < history->bins.count; i++) {
        struct flp_history_bin *bin = &bins[i];
        bin->fps = NAN;
        if (bin->arrivals.ticks == 0)
            continue;
        const int64_t quiet = bin->first - bins[previous].arrivals.last;
        if (quiet / SILENCE_IN_PAUSES > pause && quiet / LEAST_BINS > history->bin_ns) {
            bin->silent_ns = quiet;
            bin->follows_loss = bin->arrivals.era != bins[previous].arrivals.era;
            close_early(&window, history, previous, pause);
            window =
                (struct window){ .since = bin->first, .first_bin = i, .follows_silence = true };
        }
        flp_rate_append(&window.arrivals, &bin->arrivals);
        if (is_full(&window, i, pause))
            close_window(&window, history, i);
        previous = i;
    }
    if (window.first_bin == 0 && bins)
        close_window(&window, history, previous);
    else
        close_early(&window, history, previous, pause);
}

void flp_histories_finish(struct flp_histories *histories)
{
    for (size_t i = 0; i < histories->of_paths.count; i++)
        find_rates(&histories->of_paths.at[i]);
}

const struct flp_path_history *flp_history_of(const struct flp_histories *histories,
                                              uint32_t source, uint32_t sink)
{
    return flp_keyed_find(&histories->of_paths, flp_map_pair(source, sink));
}

void flp_histories_free(struct flp_histories *histories)
{
    for (size_t i = 0; i < histories->of_paths.count; i++) {
        struct flp_path_history *history = &histories->of_paths.at[i];
        for (size_t bin = 0; bin < history->bins.count; bin++)
            free(history->bins.at[bin].slowest.parts);
        free(history->bins.at);
    }
    flp_keyed_free(&histories->of_paths);
}
