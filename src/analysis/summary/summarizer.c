#include "analysis/summary/summarizer.h"

#include "analysis/summary/rows.h"
#include "analysis/summary/verdict.h"

static void reach(struct flp_summarizer *summarizer, int64_t time)
{
    if (!summarizer->started)
        flp_usage_start(&summarizer->usage, time);
    summarizer->started = true;
    summarizer->now = time;
}

static bool take_counter(struct flp_summarizer *summarizer, const struct flp_event *event)
{
    struct flp_counter_row *row =
        flp_keyed_get(&summarizer->counters, flp_map_pair(0, event->subject));
    if (!row)
        return false;
    const double value = flp_real_from_bits(event->value);
    const bool is_first = row->samples++ == 0;
    row->key = event->subject;
    row->min = is_first ? value : fmin(row->min, value);
    row->max = is_first ? value : fmax(row->max, value);
    row->last = value;
    row->sum += value;
    return true;
}

/* A gap on no track carries the losses of threads that never wrote again. */
static void end_gap(struct flp_summarizer *summarizer, const struct flp_event *event)
{
    struct flp_map *open = &summarizer->open_gaps;
    struct flp_map_entry *entry = flp_map_find(open, flp_map_pair(0, event->track));
    summarizer->gaps += event->value && !entry && (event->track || open->count == 0);
    summarizer->lost_events = flp_add_saturating(summarizer->lost_events, event->value);
    if (entry)
        flp_map_remove(open, entry);
    else if (event->track == 0)
        flp_map_free(open);
}

static void end_activity(struct flp_summarizer *summarizer)
{
    if (summarizer->first_active >= 0)
        summarizer->active_ns = flp_add_saturating(
            summarizer->active_ns, (uint64_t)(summarizer->last_active - summarizer->first_active));
    summarizer->first_active = -1;
}

static bool is_activity(const struct flp_event *event)
{
    return event->kind <= FLP_EVENT_RELEASED;
}

static void note_activity(struct flp_summarizer *summarizer, const struct flp_event *events,
                          size_t count)
{
    while (count && !is_activity(&events[count - 1]))
        count--;
    if (count == 0)
        return;
    for (; !is_activity(events); count--)
        events++;
    if (summarizer->first_active < 0)
        summarizer->first_active = events[0].time;
    summarizer->last_active = events[count - 1].time;
}

static bool take_other(struct flp_summarizer *summarizer, const struct flp_event *event)
{
    /* So that the events written and those lost add up to the program's calls. */
    summarizer->events -= event->kind >= FLP_EVENT_GAP_BEGIN && event->kind <= FLP_EVENT_SCHEDULED;
    switch (event->kind) {
    case FLP_EVENT_COUNTER:
        return take_counter(summarizer, event);
    case FLP_EVENT_GAP_BEGIN:
        summarizer->gaps++;
        return flp_map_insert(&summarizer->open_gaps, flp_map_pair(0, event->track)) != NULL;
    case FLP_EVENT_GAP_END:
        end_gap(summarizer, event);
        break;
    case FLP_EVENT_BREAK:
        end_activity(summarizer);
        break;
    default:
        break;
    }
    return flp_flow_take(&summarizer->flow, event,
                         &summarizer->usage.tracks.at[event->track].activity);
}

bool flp_summarizer_prepare(struct flp_summarizer *summarizer, int64_t time)
{
    reach(summarizer, time);
    return flp_array_cover(&summarizer->usage.stages, summarizer->catalog->names.count - 1) &&
           flp_array_cover(&summarizer->usage.tracks, summarizer->catalog->tracks.count - 1);
}

bool flp_summarizer_take(struct flp_summarizer *summarizer, const struct flp_event *events,
                         size_t count)
{
    summarizer->events += count;
    for (size_t done = 0, taken; done < count; done += taken) {
        taken = flp_usage_take(&summarizer->usage, events + done, count - done);
        if (taken == 0)
            return false;
        note_activity(summarizer, events + done, taken);
        if (!take_other(summarizer, &events[done + taken - 1]))
            return false;
    }
    summarizer->now = events[count - 1].time;
    return true;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_summarizer *summarizer = (struct flp_summarizer *)self;
    const bool ok = count == 0 || (flp_summarizer_prepare(summarizer, events[0].time) &&
                                   flp_summarizer_take(summarizer, events, count));
    return ok ? FLP_OK : flp_fail_memory(err);
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    (void)err;
    reach((struct flp_summarizer *)self, time);
    return FLP_OK;
}

void flp_summarizer_init(struct flp_summarizer *summarizer, const struct flp_catalog *catalog)
{
    *summarizer = (struct flp_summarizer){
        .consumer = { .events = on_events,
                      .watermark = on_watermark,
                      .ignores_attributes = true,
                      .ignores_nodes = true },
        .catalog = catalog,
        .flow.catalog = catalog,
        .first_active = -1,
    };
}

static bool copy_counters(struct flp_summary *out, const struct flp_summarizer *summarizer)
{
    for (size_t i = 0; i < summarizer->counters.count; i++) {
        if (!flp_array_add(&out->counters, summarizer->counters.at[i]))
            return false;
    }
    return true;
}

enum flp_status flp_summarizer_finish(struct flp_summarizer *summarizer, struct flp_summary *out,
                                      struct flp_error *err)
{
    end_activity(summarizer);
    flp_usage_finish(&summarizer->usage, summarizer->now);
    flp_lineage_finish(&summarizer->flow.lineage);
    *out = (struct flp_summary){
        .weight = 1,
        .events = summarizer->events,
        .spans = summarizer->usage.spans,
        .duration_ns = flp_figure(summarizer->active_ns),
        .end = summarizer->last_active,
        .health = {
            .births_not_inherited = summarizer->flow.lineage.not_inherited,
            .lost_events = summarizer->lost_events,
            .gaps = summarizer->gaps,
            .gap_open = summarizer->open_gaps.count > 0,
            .orphans = summarizer->flow.orphans,
            .forgotten_items = summarizer->flow.lineage.forgotten,
            .spans = summarizer->usage.faults,
        },
    };
    if (!flp_rows_of_usage(out, &summarizer->usage, summarizer->catalog) ||
        !flp_rows_of_flow(out, &summarizer->flow, summarizer->catalog) ||
        !copy_counters(out, summarizer))
        return flp_fail_memory(err);
    flp_rows_order(out, summarizer->catalog);
    const bool is_profile = flp_catalog_is_profile(summarizer->catalog);
    if (is_profile)
        flp_rows_put_threads_first(out);
    out->verdict = is_profile ? flp_verdict_of_profile(out) : flp_verdict_of(out);
    return FLP_OK;
}

void flp_summarizer_free(struct flp_summarizer *summarizer)
{
    flp_usage_free(&summarizer->usage);
    flp_flow_free(&summarizer->flow);
    flp_keyed_free(&summarizer->counters);
    flp_map_free(&summarizer->open_gaps);
}
