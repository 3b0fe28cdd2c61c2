#include "analysis/live/ledger.h"

static struct flp_ledger_row *note_news(struct flp_ledger *ledger, struct flp_topic topic,
                                        int64_t now)
{
    struct flp_ledger_row *row = flp_keyed_get(&ledger->rows, flp_topic_key(topic));
    if (!row)
        return NULL;
    if (!row->topic.kind)
        flp_history_clear(&row->history);
    row->topic = topic;
    row->active = now;
    ledger->places->at[topic.place].active = now;
    ledger->places->at[flp_topic_partner(topic)].active = now;
    return row;
}

/* A source has a row before it gives anything: its silence may be the news. */
static bool notice_sources(struct flp_ledger *ledger, int64_t now)
{
    struct flp_places *places = ledger->places;
    for (uint32_t id = 0; id < places->count; id++) {
        struct flp_place_notes *notes = &places->at[id];
        if (notes->is_noticed || !flp_catalog_is_source(ledger->catalog, id))
            continue;
        notes->is_noticed = true;
        notes->number = notes->has_pad ? notes->number : places->sources_noticed;
        places->sources_noticed++;
        if (!note_news(ledger, (struct flp_topic){ FLP_TOPIC_SOURCE, id, 0 }, now))
            return false;
    }
    return true;
}

static bool enter_portion(struct flp_ledger *ledger, const struct flp_portion *portion, int64_t now)
{
    const struct flp_traffic *traffic = &portion->traffic;
    struct flp_ledger_row *row = note_news(ledger, portion->topic, now);
    if (!row)
        return false;
    if (traffic->total) {
        row->first = row->totals.items ? row->first : traffic->first;
        row->last = traffic->last;
    }
    flp_totals_add(&row->totals, traffic->total, &traffic->latency);
    return true;
}

/* An item counts as sent while its sender still waits for room. */
static int64_t depth_of(const struct flp_ledger *ledger, const struct flp_portion *stream)
{
    const uint64_t capacity = ledger->catalog->names.at[stream->topic.place].traits.capacity;
    return flp_figure(capacity ? FLP_MIN(stream->level, capacity) : stream->level);
}

/* Meters lose nothing. */
static bool misses_items(const struct flp_period *period, const struct flp_ledger_row *row)
{
    return period->has_losses && !flp_topic_is_metered(row->topic);
}

static void extend_history(const struct flp_ledger *ledger, struct flp_ledger_row *row,
                           const struct flp_period *step)
{
    const struct flp_portion *portion = flp_period_find(step, row->topic);
    const struct flp_histogram *times = &portion->traffic.latency;
    const uint64_t ns = misses_items(step, row) ? 0 : (uint64_t)(step->end - step->start);
    double level = times->count ? (double)times->max : (double)NAN;
    if (row->topic.kind == FLP_TOPIC_STAGE)
        level = flp_ratio(times->sum, ns);
    if (row->topic.kind == FLP_TOPIC_STREAM) {
        row->depth = depth_of(ledger, portion);
        level = step->has_losses ? (double)NAN : (double)row->depth;
    }
    /* The step of its first item was only partly its own. */
    const bool has_rate =
        row->topic.kind == FLP_TOPIC_DROP || row->totals.items > portion->traffic.frames;
    flp_history_add(&row->history,
                    has_rate ? flp_ratio(portion->traffic.frames, ns) * FLP_SECOND : (double)NAN,
                    level);
}

bool flp_ledger_enter(struct flp_ledger *ledger, const struct flp_period *step)
{
    if (!notice_sources(ledger, step->end))
        return false;
    for (size_t i = 0; i < step->portions.count; i++)
        if (step->portions.at[i].topic.kind != FLP_TOPIC_LAG &&
            !enter_portion(ledger, &step->portions.at[i], step->end))
            return false;
    for (size_t i = 0; i < step->shares.count; i++)
        ledger->places->at[step->shares.at[i].place].active = step->end;
    for (size_t i = 0; i < ledger->rows.count; i++)
        extend_history(ledger, &ledger->rows.at[i], step);
    return true;
}

/* Every step has news of each meter that runs, and of each source that it has not cleared. */
static bool has_ended(const struct flp_ledger *ledger, const struct flp_ledger_row *row,
                      int64_t now)
{
    if (flp_topic_is_metered(row->topic))
        return row->active < now;
    const struct flp_name *names = ledger->catalog->names.at;
    return names[row->topic.place].is_abandoned ||
           names[flp_topic_partner(row->topic)].is_abandoned;
}

/* Drops are rare, and their count lasts as long as their place does. */
static int64_t silence_of(const struct flp_ledger *ledger, const struct flp_ledger_row *row,
                          int64_t now)
{
    return now - (row->topic.kind == FLP_TOPIC_DROP ? ledger->places->at[row->topic.place].active
                                                    : row->active);
}

static size_t count_silent(const struct flp_ledger *ledger, int64_t now, int64_t from_ns,
                           int64_t to_ns)
{
    size_t count = 0;
    for (size_t i = 0; i < ledger->rows.count; i++) {
        const int64_t ns = silence_of(ledger, &ledger->rows.at[i], now);
        count += ns > from_ns && ns <= to_ns;
    }
    return count;
}

static bool index_rows(struct flp_ledger *ledger)
{
    flp_map_free(&ledger->rows.index);
    for (size_t i = 0; i < ledger->rows.count; i++) {
        struct flp_map_entry *entry =
            flp_map_insert(&ledger->rows.index, flp_topic_key(ledger->rows.at[i].topic));
        if (!entry)
            return false;
        entry->index = i;
    }
    return true;
}

bool flp_ledger_forget(struct flp_ledger *ledger, int64_t now, const struct flp_patience *patience)
{
    int64_t limit_ns = patience->silent_ns;
    while (count_silent(ledger, now, patience->window_ns, limit_ns) > FLP_MAX_SILENT_ROWS)
        limit_ns -= (limit_ns - patience->window_ns + 7) / 8;
    const size_t before = ledger->rows.count;
    ledger->rows.count = 0;
    for (size_t i = 0; i < before; i++) {
        const struct flp_ledger_row *row = &ledger->rows.at[i];
        const int64_t ns = silence_of(ledger, row, now);
        if (ns > limit_ns || (ns > patience->ended_ns && has_ended(ledger, row, now)))
            continue;
        if (ledger->rows.count++ != i)
            ledger->rows.at[ledger->rows.count - 1] = *row;
    }
    if (ledger->rows.count == before)
        return true;
    memset(&ledger->rows.at[ledger->rows.count], 0,
           (before - ledger->rows.count) * sizeof *ledger->rows.at);
    return index_rows(ledger);
}

void flp_ledger_read(const struct flp_ledger *ledger, const struct flp_ledger_row *row,
                     const struct flp_period *window, struct flp_reading *out)
{
    const struct flp_portion *portion = flp_period_find(window, row->topic);
    const struct flp_traffic traffic = {
        /* The first drop is no start of anything, so their rate is always over the whole window. */
        .total = row->totals.items + (row->topic.kind == FLP_TOPIC_DROP),
        .first = row->first,
        .last = row->last,
        .frames = portion->traffic.frames,
        .latency = portion->traffic.latency,
    };
    const struct flp_meter_reading figures = flp_traffic_read(&traffic, window->start, window->end);
    flp_reading_set_window(out, &figures);
    out->totals = row->totals;
    out->history = row->history;
    /* A count over a gap would be too low. The intervals between items on either side are sound. */
    if (misses_items(window, row)) {
        out->fps = flp_rate_per_second(&portion->rate);
        out->state = out->items ? out->state : FLP_LIVE_UNKNOWN;
    }
    if (has_ended(ledger, row, window->end))
        out->state = FLP_LIVE_ENDED;
}

void flp_ledger_free(struct flp_ledger *ledger)
{
    flp_keyed_free(&ledger->rows);
}
