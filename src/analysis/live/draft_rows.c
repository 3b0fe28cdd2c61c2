/* A snapshot's sources, paths, stages, streams and drops. */
#include "analysis/live/draft.h"
#include "analysis/summary/verdict.h"

static struct flp_live_name name_of(struct flp_draft *draft, uint32_t id)
{
    return flp_draft_label(draft, flp_draft_name(draft, id));
}

static struct flp_reading *add_source(struct flp_draft *draft, struct flp_topic topic)
{
    struct flp_live_source *source = flp_array_push_raw(&draft->out->sources);
    if (!source)
        return NULL;
    const struct flp_portion *lag =
        flp_period_find(draft->window, (struct flp_topic){ FLP_TOPIC_LAG, topic.place, 0 });
    source->source = name_of(draft, topic.place);
    source->number = draft->ledger->places->at[topic.place].number;
    source->has_pad = draft->ledger->places->at[topic.place].has_pad;
    source->delivered_fps = NAN;
    source->lag = flp_spread_of(&lag->traffic.latency);
    source->falls_behind =
        flp_falls_behind(&lag->trend, &flp_period_find(draft->window, topic)->rate,
                         lag->level - lag->traffic.latency.min);
    return &source->reading;
}

static struct flp_reading *add_path(struct flp_draft *draft, struct flp_topic topic)
{
    struct flp_live_path *path = flp_array_push_raw(&draft->out->paths);
    if (!path)
        return NULL;
    path->source = name_of(draft, topic.place);
    path->sink = name_of(draft, topic.other);
    return &path->reading;
}

static struct flp_reading *add_stage(struct flp_draft *draft, struct flp_topic topic)
{
    struct flp_live_stage *stage = flp_array_push_raw(&draft->out->stages);
    if (!stage)
        return NULL;
    const struct flp_period *window = draft->window;
    stage->stage = name_of(draft, topic.place);
    stage->busy = flp_ratio(flp_period_find(window, topic)->traffic.latency.sum,
                            window->has_losses ? 0 : (uint64_t)(window->end - window->start));
    return &stage->reading;
}

static struct flp_reading *add_stream(struct flp_draft *draft, const struct flp_ledger_row *row)
{
    struct flp_live_stream *stream = flp_array_push_raw(&draft->out->streams);
    if (!stream)
        return NULL;
    const uint64_t capacity = draft->ledger->catalog->names.at[row->topic.place].traits.capacity;
    stream->stream = name_of(draft, row->topic.place);
    stream->depth = draft->window->has_losses ? FLP_UNKNOWN : row->depth;
    stream->capacity = capacity ? flp_figure(capacity) : FLP_UNKNOWN;
    return &stream->reading;
}

static struct flp_reading *add_drop(struct flp_draft *draft, struct flp_topic topic)
{
    struct flp_live_drop *drop = flp_array_push_raw(&draft->out->drops);
    if (!drop)
        return NULL;
    drop->where = name_of(draft, topic.place);
    drop->reason = topic.other;
    return &drop->reading;
}

/* Returns the new row's reading, which is yet to be filled in; NULL for want of memory. */
static struct flp_reading *add_row(struct flp_draft *draft, const struct flp_ledger_row *row)
{
    switch (row->topic.kind) {
    case FLP_TOPIC_SOURCE:
        return add_source(draft, row->topic);
    case FLP_TOPIC_PATH:
        return add_path(draft, row->topic);
    case FLP_TOPIC_STAGE:
        return add_stage(draft, row->topic);
    case FLP_TOPIC_STREAM:
        return add_stream(draft, row);
    default:
        return add_drop(draft, row->topic);
    }
}

/* A label's address tells one name from another. */
static bool set_delivered_rates(struct flp_snapshot *snapshot)
{
    struct flp_map sources = { 0 };
    for (size_t i = 0; i < snapshot->sources.count; i++) {
        struct flp_live_source *source = &snapshot->sources.at[i];
        struct flp_map_entry *entry = flp_map_insert(&sources, (uintptr_t)source->source.label);
        if (!entry) {
            flp_map_free(&sources);
            return false;
        }
        entry->pointer = source;
    }
    for (size_t i = 0; i < snapshot->paths.count; i++) {
        const struct flp_live_path *path = &snapshot->paths.at[i];
        const struct flp_map_entry *entry = flp_map_find(&sources, (uintptr_t)path->source.label);
        struct flp_live_source *source = entry ? entry->pointer : NULL;
        if (source)
            source->delivered_fps = fmax(source->delivered_fps, path->reading.fps);
    }
    flp_map_free(&sources);
    return true;
}

void flp_draft_name_rows(struct flp_draft *draft)
{
    for (size_t i = 0; i < draft->ledger->rows.count; i++) {
        const struct flp_topic topic = draft->ledger->rows.at[i].topic;
        flp_draft_name(draft, topic.place);
        flp_draft_name(draft, flp_topic_partner(topic));
    }
}

bool flp_draft_add_rows(struct flp_draft *draft)
{
    for (size_t i = 0; i < draft->ledger->rows.count; i++) {
        const struct flp_ledger_row *row = &draft->ledger->rows.at[i];
        if (flp_topic_is_of_a_model(row->topic))
            continue;
        struct flp_reading *reading = add_row(draft, row);
        if (!reading)
            return false;
        flp_ledger_read(draft->ledger, row, draft->window, reading);
    }
    return set_delivered_rates(draft->out);
}
