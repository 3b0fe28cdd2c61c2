#include "analysis/report/gpu_history.h"

#include <math.h>

static void join_bins(struct flp_gpu_bin *into, struct flp_gpu_bin more)
{
    if (into->samples == 0)
        *into = more;
    else if (more.samples)
        *into = (struct flp_gpu_bin){
            .samples = into->samples + more.samples,
            .first = FLP_MIN(into->first, more.first),
            .last = FLP_MAX(into->last, more.last),
            .sum = into->sum + more.sum,
            .least = fmin(into->least, more.least),
            .most = fmax(into->most, more.most),
        };
}

static void widen(struct flp_gpu_history *history)
{
    for (size_t i = 1; i < history->bins.count; i++) {
        join_bins(&history->bins.at[i / 2], history->bins.at[i]);
        history->bins.at[i] = (struct flp_gpu_bin){ 0 };
    }
    history->bins.count = (history->bins.count + 1) / 2;
    history->bin_ns *= 2;
}

static bool add_sample(struct flp_gpu_history *history, int64_t time, double value)
{
    const int64_t since = FLP_MAX(time - history->start, 0);
    while (since / history->bin_ns >= FLP_GPU_BINS)
        widen(history);
    struct flp_gpu_bin *bin = flp_array_slot(&history->bins, (size_t)(since / history->bin_ns));
    if (bin)
        join_bins(bin, (struct flp_gpu_bin){ 1, time, time, value, value, value });
    return bin != NULL;
}

static bool take_counter(struct flp_gpu_histories *histories, const struct flp_catalog *catalog,
                         const struct flp_event *event, int64_t time)
{
    struct flp_gpu_history *history =
        flp_keyed_get(&histories->of_counters, flp_map_pair(0, event->subject));
    if (!history)
        return false;
    if (history->bin_ns == 0) {
        *history = (struct flp_gpu_history){ .start = time, .bin_ns = 1 };
        history->is_of_gpu = flp_gpu_counter_parse(catalog->names.at[event->subject].name,
                                                   &history->gpu, &history->figure);
    }
    const double value = flp_real_from_bits(event->value);
    if (!history->is_of_gpu || !isfinite(value))
        return true;
    histories->end = FLP_MAX(histories->end, time);
    return add_sample(history, time, value);
}

bool flp_gpu_histories_add(struct flp_gpu_histories *histories, const struct flp_catalog *catalog,
                           const struct flp_event *events, size_t count, int64_t trace_start)
{
    for (const struct flp_event *event = events; event < events + count; event++)
        if (event->kind == FLP_EVENT_COUNTER &&
            !take_counter(histories, catalog, event, event->time - trace_start))
            return false;
    return true;
}

const struct flp_gpu_history *flp_gpu_history_of(const struct flp_gpu_histories *histories,
                                                 uint32_t gpu, enum flp_gpu_figure figure)
{
    for (size_t i = 0; i < histories->of_counters.count; i++) {
        const struct flp_gpu_history *history = &histories->of_counters.at[i];
        if (history->bins.count && history->gpu == gpu && history->figure == figure)
            return history;
    }
    return NULL;
}

void flp_gpu_histories_free(struct flp_gpu_histories *histories)
{
    for (size_t i = 0; i < histories->of_counters.count; i++)
        free(histories->of_counters.at[i].bins.at);
    flp_keyed_free(&histories->of_counters);
}
