#include "analysis/why/explainer.h"

#include "analysis/why/throttle.h"
#include "model/labels.h"

/* The timelines reach back to the oldest item in flight, within this limit of 64 MiB or so. Time
 * before that is `unknown`. */
#define MAX_MOMENTS ((size_t)1 << 20)
#define MIN_MOMENTS_TO_TRIM ((size_t)1 << 14)
/* Routes change seldom, so only a path's first items and a sample of the rest are looked at. */
#define ROUTE_SAMPLING 64
#define NOTABLE_REPEATS 0.1

/* It borrows the parts that were worked out last. */
static struct flp_journey journey_of(const struct flp_explainer *explainer,
                                     const struct flp_origin *origin, const struct flp_leg *last)
{
    return (struct flp_journey){
        .id = origin->id,
        .number = origin->number,
        .source = origin->source,
        .end = last->stage,
        .born = origin->born - explainer->trace_start,
        .latency = last->start - origin->born,
        .lag = origin->lag < 0 ? FLP_UNKNOWN : origin->lag,
        .parts = explainer->parts.at,
        .part_count = explainer->parts.count,
    };
}

static bool add_journey(const struct flp_explainer *explainer, struct flp_journey_list *list,
                        const struct flp_origin *origin, const struct flp_leg *last)
{
    const struct flp_journey journey = journey_of(explainer, origin, last);
    struct flp_journey *kept = flp_array_push(list);
    return kept && flp_journey_copy(kept, &journey);
}

static bool tell_listener(const struct flp_explainer *explainer, const struct flp_origin *origin,
                          const struct flp_leg *last)
{
    struct flp_journey_listener *listener = explainer->request.listener;
    if (!listener)
        return true;
    const struct flp_journey journey = journey_of(explainer, origin, last);
    return listener->arrived(listener, &journey);
}

static void keep_slowest(struct flp_journey_list *list, size_t count)
{
    flp_array_sort(list, flp_journey_compare);
    flp_journeys_truncate(list, count);
}

/* The list grows to twice what is wanted before it is sorted and cut, which keeps the cost linear.
 * In between, its entry `wanted - 1` is the one to beat. */
static bool offer_as_slowest(const struct flp_explainer *explainer, struct flp_journey_list *list,
                             const struct flp_origin *origin, const struct flp_leg *last)
{
    const size_t wanted = explainer->request.slowest;
    if (wanted == 0 ||
        (list->count >= wanted && last->start - origin->born <= list->at[wanted - 1].latency))
        return true;
    if (!add_journey(explainer, list, origin, last))
        return false;
    if (list->count == wanted || list->count == 2 * wanted)
        keep_slowest(list, wanted);
    return true;
}

/* Any thread's gap may have swallowed a move of any item in flight. */
static bool can_explain(const struct flp_explainer *explainer, const struct flp_strand *strand)
{
    return strand->trail && explainer->summarizer.open_gaps.count == 0 &&
           strand->origin->born > explainer->last_gap_end;
}

static bool explain(struct flp_explainer *explainer, struct flp_tally *tally,
                    const struct flp_strand *strand, const struct flp_leg *last)
{
    const struct flp_origin *origin = strand->origin;
    const int64_t latency = last->start - origin->born, deadline = explainer->request.deadline;
    const uint64_t seen = tally->path.items;
    struct flp_parts *parts = &explainer->parts;
    return flp_blame_latency(&explainer->blame, strand->trail, last, parts) &&
           flp_tally_latency(tally, parts, latency, deadline && latency > deadline) &&
           ((seen >= ROUTE_SAMPLING && seen % ROUTE_SAMPLING) ||
            flp_tally_route(tally, strand->trail)) &&
           tell_listener(explainer, origin, last) &&
           offer_as_slowest(explainer, &tally->path.slowest, origin, last) &&
           (!origin->wanted || add_journey(explainer, &explainer->wanted, origin, last)) &&
           (origin->lag < 0 || (flp_blame_lag(&explainer->blame, strand, last->stage, parts) &&
                                flp_tally_lag(tally, parts)));
}

static bool on_arrival(struct flp_arrival_listener *self, const struct flp_strand *strand,
                       uint32_t sink, int64_t time)
{
    struct flp_explainer *explainer = FLP_CONTAINER(self, struct flp_explainer, listener);
    struct flp_tally *tally =
        flp_keyed_get(&explainer->tallies, flp_map_pair(strand->origin->source, sink));
    if (!tally)
        return false;
    tally->path.source = strand->origin->source;
    tally->path.sink = sink;
    struct flp_leg last = explainer->journeys.next;
    last.start = time;
    last.stage = sink;
    if (can_explain(explainer, strand))
        return explain(explainer, tally, strand, &last);
    tally->path.left_out++;
    explainer->parts.count = 0;
    return tell_listener(explainer, strand->origin, &last);
}

static bool explain_drop(struct flp_explainer *explainer, const struct flp_strand *strand,
                         const struct flp_event *event)
{
    struct flp_leg last = explainer->journeys.next;
    last.stage = last.stage ? last.stage : event->subject;
    if (!flp_blame_latency(&explainer->blame, strand->trail, &last, &explainer->parts) ||
        !add_journey(explainer, &explainer->wanted, strand->origin, &last))
        return false;
    struct flp_journey *journey = &explainer->wanted.at[explainer->wanted.count - 1];
    journey->end = event->subject;
    journey->dropped = true;
    journey->drop_reason = flp_catalog_drop_reason(explainer->summarizer.catalog, event);
    return true;
}

static bool explain_drop_if_wanted(struct flp_explainer *explainer, const struct flp_event *event)
{
    const struct flp_live_item *item = flp_lineage_find(explainer->journeys.lineage, event->item);
    for (uint32_t i = 0; item && i < item->strand_count; i++) {
        const struct flp_strand *strand = &item->strands[i];
        if (strand->origin->wanted && can_explain(explainer, strand) &&
            !explain_drop(explainer, strand, event))
            return false;
    }
    return true;
}

static void mark_if_wanted(struct flp_explainer *explainer, const struct flp_event *event)
{
    const struct flp_why_request *request = &explainer->request;
    const struct flp_live_item *item = flp_lineage_find(explainer->journeys.lineage, event->item);
    for (uint32_t i = 0; item && i < item->strand_count; i++) {
        struct flp_origin *origin = item->strands[i].origin;
        const struct flp_name *source = &explainer->summarizer.catalog->names.at[origin->source];
        origin->wanted |=
            request->item_source
                ? origin->number == request->item_number &&
                      flp_name_answers_to(source, request->item_source)
                : origin->number == request->item_number || item->id == request->item_number;
    }
}

static void note_interruption(struct flp_explainer *explainer, const struct flp_event *event)
{
    explainer->last_gap_end = event->time;
    if (event->kind == FLP_EVENT_GAP_END)
        return;
    /* Time may start again after a break, so births before it cannot be told by their time. */
    flp_lineage_drop_trails(explainer->journeys.lineage);
    flp_timelines_clear(&explainer->timelines);
    flp_blame_forget(&explainer->blame);
    explainer->timelines.known_from = event->time;
    explainer->last_gap_end = -1;
}

static bool take_rare(struct flp_explainer *explainer, const struct flp_event *event)
{
    if ((event->kind == FLP_EVENT_GAP_END && event->value) || event->kind == FLP_EVENT_BREAK)
        note_interruption(explainer, event);
    return (event->kind != FLP_EVENT_CPU && event->kind != FLP_EVENT_SCHEDULED) ||
           flp_cpu_take(&explainer->cpu, event);
}

static bool take(struct flp_explainer *explainer, const struct flp_event *event)
{
    const bool wants_item = explainer->request.wants_item;
    if (!flp_journeys_before(&explainer->journeys, event) ||
        (wants_item && event->kind == FLP_EVENT_DROPPED &&
         !explain_drop_if_wanted(explainer, event)) ||
        !flp_summarizer_take(&explainer->summarizer, event, 1) ||
        !flp_journeys_after(&explainer->journeys, event))
        return false;
    if (wants_item && (event->kind == FLP_EVENT_BORN || flp_event_is_derivation(event)))
        mark_if_wanted(explainer, event);
    return event->kind < FLP_EVENT_CPU || take_rare(explainer, event);
}

/* What the next items' lag will look back on is kept too: about as far as the last ones'. */
static int64_t oldest_time_needed(const struct flp_explainer *explainer, int64_t now)
{
    const struct flp_flow *flow = &explainer->summarizer.flow;
    int64_t oldest = flp_lineage_oldest_due(&flow->lineage, now);
    for (size_t i = 0; i < flow->sources.count; i++) {
        const struct flp_source_flow *source = &flow->sources.at[i];
        if (source->lag.count)
            oldest = FLP_MIN(oldest, source->births.last - (int64_t)source->last_lag);
    }
    return FLP_MAX(oldest, explainer->timelines.known_from);
}

static void trim(struct flp_explainer *explainer, int64_t now)
{
    struct flp_timelines *timelines = &explainer->timelines;
    int64_t from = oldest_time_needed(explainer, now);
    flp_timelines_trim(timelines, from);
    while (timelines->moment_count > MAX_MOMENTS && from < now) {
        from += (now - from + 7) / 8;
        flp_timelines_trim(timelines, from);
    }
    flp_blame_forget(&explainer->blame);
    /* Far enough off that the walks above cost a fixed amount per event. */
    explainer->trim_at = 2 * timelines->moment_count + timelines->tracks.count +
                         timelines->stages.count + explainer->journeys.lineage->items.capacity +
                         MIN_MOMENTS_TO_TRIM;
}

static bool prepare(struct flp_explainer *explainer, int64_t time)
{
    const struct flp_catalog *catalog = explainer->summarizer.catalog;
    if (explainer->trace_start < 0)
        explainer->trace_start = explainer->timelines.known_from = time;
    return flp_summarizer_prepare(&explainer->summarizer, time) &&
           flp_array_cover(&explainer->timelines.tracks, catalog->tracks.count - 1) &&
           flp_array_cover(&explainer->timelines.takers, catalog->names.count - 1) &&
           (!catalog->has_pooled_stages ||
            flp_array_cover(&explainer->timelines.stages, catalog->names.count - 1)) &&
           flp_array_cover(&explainer->journeys.intakes, catalog->names.count - 1) &&
           flp_array_cover(&explainer->journeys.hands, catalog->tracks.count - 1);
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_explainer *explainer = (struct flp_explainer *)self;
    bool ok = count == 0 || prepare(explainer, events[0].time);
    for (size_t i = 0; ok && i < count; i++)
        ok = take(explainer, &events[i]);
    if (ok && explainer->timelines.moment_count >= explainer->trim_at)
        trim(explainer, explainer->summarizer.now);
    return ok ? FLP_OK : flp_fail_memory(err);
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    return prepare((struct flp_explainer *)self, time) ? FLP_OK : flp_fail_memory(err);
}

void flp_explainer_init(struct flp_explainer *explainer, const struct flp_catalog *catalog,
                        const struct flp_why_request *request)
{
    struct flp_summarizer *summarizer = &explainer->summarizer;
    struct flp_timelines *timelines = &explainer->timelines;
    *explainer = (struct flp_explainer){
        .consumer = { .events = on_events, .watermark = on_watermark, .ignores_attributes = true },
        .listener = { on_arrival },
        .request = *request,
        .journeys = { catalog, &summarizer->usage, &summarizer->flow.lineage,
                      .timelines = timelines },
        .blame = { catalog, &summarizer->usage, .timelines = timelines },
        .cpu = { &summarizer->usage, .timelines = timelines },
        .trace_start = -1,
        .last_gap_end = -1,
        .trim_at = MIN_MOMENTS_TO_TRIM,
    };
    flp_summarizer_init(summarizer, catalog);
    summarizer->usage.timelines = timelines;
    summarizer->flow.listener = &explainer->listener;
}

/* The summary says which paths there are: it leaves out items that have no source. */
static bool move_paths(struct flp_explainer *explainer, struct flp_why *why)
{
    for (size_t i = 0; i < why->summary.paths.count; i++) {
        const struct flp_path_row *row = &why->summary.paths.at[i];
        struct flp_tally *tally =
            flp_keyed_get(&explainer->tallies, flp_map_pair(row->source, row->sink));
        if (!tally || !flp_tally_finish(tally) ||
            !flp_find_throttle(why, tally, &explainer->timelines) ||
            !flp_array_cover(&why->paths, i))
            return false;
        keep_slowest(&tally->path.slowest, explainer->request.slowest);
        why->paths.at[i] = flp_tally_take_path(tally);
    }
    return true;
}

static bool is_in_trouble(const struct flp_summary *summary, uint32_t source)
{
    const struct flp_source_row *row = flp_summary_source(summary, source);
    return row && (row->falls_behind || row->silent_ns || row->outage_ns ||
                   (summary->verdict.falling_behind && row->fates.count[FLP_FATE_DROPPED] > 0));
}

/* Then the join is short of time, not of items, and that is why they are dropped. */
static bool queues_for_join(const struct flp_why *why, const struct flp_catalog *catalog,
                            const struct flp_repeat_row *repeats)
{
    for (size_t i = 0; i < why->paths.count; i++) {
        const struct flp_why_path *path = &why->paths.at[i];
        const struct flp_cause_row *cause =
            path->source == repeats->source ? flp_main_cause(path, FLP_GROUP_ALL) : NULL;
        if (cause && cause->kind == FLP_CAUSE_QUEUE && cause->streams.count && repeats->stage &&
            catalog->names.at[cause->streams.at[0].id].traits.to == repeats->stage)
            return true;
    }
    return false;
}

static bool copy_repeats(const struct flp_journeys *journeys, struct flp_why *why)
{
    for (size_t i = 0; i < journeys->reuse.count; i++) {
        if (journeys->reuse.at[i].repeats == 0)
            continue;
        struct flp_repeat_row *row = flp_array_push(&why->repeats);
        if (!row)
            return false;
        *row = journeys->reuse.at[i];
        row->starved = flp_ratio(row->repeats, row->uses) >= NOTABLE_REPEATS &&
                       is_in_trouble(&why->summary, row->source) &&
                       !queues_for_join(why, journeys->catalog, row);
    }
    return true;
}

enum flp_status flp_explainer_finish(struct flp_explainer *explainer, struct flp_why *out,
                                     struct flp_error *err)
{
    *out = (struct flp_why){ .deadline = explainer->request.deadline, .wanted = explainer->wanted };
    explainer->wanted = (struct flp_journey_list){ 0 };
    const enum flp_status status =
        flp_summarizer_finish(&explainer->summarizer, &out->summary, err);
    if (status != FLP_OK)
        return status;
    const bool ok = move_paths(explainer, out) && copy_repeats(&explainer->journeys, out) &&
                    flp_cpu_finish(&explainer->cpu, out);
    return ok ? FLP_OK : flp_fail_memory(err);
}

void flp_explainer_free(struct flp_explainer *explainer)
{
    for (size_t i = 0; i < explainer->tallies.count; i++)
        flp_tally_free(&explainer->tallies.at[i]);
    flp_keyed_free(&explainer->tallies);
    flp_journeys_truncate(&explainer->wanted, 0);
    free(explainer->wanted.at);
    free(explainer->parts.at);
    flp_cpu_free(&explainer->cpu);
    flp_blame_forget(&explainer->blame);
    flp_journeys_free(&explainer->journeys);
    flp_timelines_free(&explainer->timelines);
    flp_summarizer_free(&explainer->summarizer);
}
