#include "collect/meters.h"

#include "base/array.h"
#include "record/shared.h"

#include <stdlib.h>

struct place {
    bool is_known; /* the sink has heard of its source, and not of a clearing since */
    struct flp_counts_bookmark bookmark;
};

struct flp_meter_reader {
    FLP_ARRAY(struct place *) places; /* by counter */
    struct flp_counts_gain gain;
};

/* One reading of one process. */
struct visit {
    struct flp_meter_reader *reader;
    const struct flp_meter_table *table;
    struct flp_meter_sink *sink;
    int64_t since, now;
    bool is_first;
    struct flp_meter_news news;
};

static int64_t within(int64_t time, int64_t low, int64_t high)
{
    return FLP_MIN(FLP_MAX(time, low), high);
}

/* Times are held to what the readings allow, since a program may use any clock. */
static void date(struct visit *visit)
{
    struct flp_traffic *gained = &visit->news.gained;
    visit->news.is_history =
        gained->frames && visit->is_first && (!visit->since || gained->first < visit->since);
    const int64_t earliest = visit->news.is_history ? 0 : visit->since;
    gained->first = within(gained->first, earliest, visit->now);
    gained->last = within(gained->last, gained->first, visit->now);
}

static enum flp_status tell(struct visit *visit, uint32_t source, uint32_t counter,
                            struct flp_error *err)
{
    struct flp_meter_reader *reader = visit->reader;
    struct place **place = flp_array_slot(&reader->places, counter);
    if (place && !*place)
        *place = calloc(1, sizeof **place);
    if (!place || !*place)
        return flp_fail_memory(err);

    const struct flp_counts *counts = &visit->table->counters[counter];
    struct flp_meter_news *news = &visit->news;
    flp_counts_take(counts, &(*place)->bookmark, &reader->gain);
    news->source = source;
    news->gained = reader->gain.traffic;
    date(visit);
    const bool was_known = (*place)->is_known || news->gained.frames;
    (*place)->is_known = was_known && flp_counts_first(counts) != FLP_UNKNOWN;
    news->is_cleared = was_known && !(*place)->is_known;
    return was_known || source == FLP_ALL_SOURCES ? visit->sink->take(visit->sink, news, err)
                                                  : FLP_OK;
}

static enum flp_status read_meter(struct visit *visit, uint32_t index, struct flp_error *err)
{
    const struct flp_meter_entry *entry = &visit->table->meters[index];
    char name[FLP_METER_NAME_BYTES] = "";
    memcpy(name, entry->name, sizeof name - 1);
    visit->news.model = name;
    visit->news.version = entry->version;
    visit->news.window_ns = flp_window_length(FLP_ACQUIRE(entry->window_ns));
    enum flp_status status = tell(visit, FLP_ALL_SOURCES, index, err);
    for (uint32_t source = 0; status == FLP_OK && source < FLP_METER_SOURCES; source++) {
        const uint32_t counter = FLP_ACQUIRE(entry->counter_of[source]);
        if (counter >= FLP_MAX_METERS && counter < FLP_METER_COUNTERS)
            status = tell(visit, source, counter, err);
    }
    visit->news.model = NULL;
    return status;
}

enum flp_status flp_meters_read(struct flp_meter_reader **reader, struct flp_control *control,
                                pid_t pid, int64_t since, int64_t now, struct flp_meter_sink *sink,
                                struct flp_error *err)
{
    const uint32_t claimed = FLP_ACQUIRE(control->meter_count);
    if (claimed == 0)
        return FLP_OK;
    const bool is_first = !*reader;
    if (is_first)
        *reader = calloc(1, sizeof **reader);
    if (!*reader)
        return flp_fail_memory(err);
    struct visit visit = { .reader = *reader,
                           .table = flp_shared_meters(control),
                           .sink = sink,
                           .since = since,
                           .now = now,
                           .is_first = is_first,
                           .news.pid = pid };
    enum flp_status status = FLP_OK;
    for (uint32_t i = 0; status == FLP_OK && i < FLP_MIN(claimed, FLP_MAX_METERS); i++)
        status = read_meter(&visit, i, err);
    return status;
}

void flp_meter_reader_free(struct flp_meter_reader *reader)
{
    if (!reader)
        return;
    for (size_t i = 0; i < reader->places.count; i++)
        free(reader->places.at[i]);
    free(reader->places.at);
    free(reader);
}
