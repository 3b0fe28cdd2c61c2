#include "analysis/summary/flow.h"

static bool take_birth(struct flp_flow *flow, const struct flp_event *event)
{
    struct flp_source_flow *source = flp_keyed_get(&flow->sources, flp_map_pair(0, event->subject));
    const struct flp_live_item *item = source ? flp_lineage_born(&flow->lineage, event) : NULL;
    if (!item)
        return false;
    struct flp_origin *origin = item->strands[0].origin;
    origin->number = source->births.ticks;
    source->source = event->subject;
    const bool follows_on = source->lag.count > 0 && source->births.era == flow->era;
    flp_rate_tick(&source->births, event->time, flow->era);
    if (flow->blocks)
        flow->blocks->births++;
    if (origin->lag < 0)
        return true;
    const int64_t due = event->time - FLP_MIN(origin->lag, event->time);
    if (follows_on)
        source->longest_lull_ns = FLP_MAX(source->longest_lull_ns, due - source->last_due);
    source->last_due = due;
    source->last_lag = (uint64_t)origin->lag;
    flp_trend_add(&source->lag_trend, event->time, origin->lag);
    return flp_histogram_add(&source->lag, source->last_lag);
}

static void take_sending(struct flp_flow *flow, const struct flp_event *event)
{
    if (!(flow->catalog->names.at[event->subject].traits.flags & FLP_NAME_BACK_EDGE))
        return;
    struct flp_live_item *item = flp_lineage_find(&flow->lineage, event->item);
    if (item)
        item->back_edge = event->subject;
}

static bool take_arrival(struct flp_flow *flow, const struct flp_strand *strand, uint32_t sink,
                         int64_t time)
{
    struct flp_origin *origin = strand->origin;
    bool first_time;
    if (!flp_origin_reach(origin, sink, &first_time))
        return false;
    if (!first_time)
        return true;
    struct flp_path_flow *path = flp_keyed_get(&flow->paths, flp_map_pair(origin->source, sink));
    if (!path)
        return false;
    path->source = origin->source;
    path->sink = sink;
    flp_rate_tick(&path->arrivals, time, flow->era);
    flp_trend_add(&path->latency_trend, time, time - origin->born);
    if (flow->blocks && !flp_blocks_arrival(flow->blocks, origin->source, sink,
                                            (uint64_t)(time - origin->born), &path->arrivals))
        return false;
    return flp_histogram_add(&path->latency, (uint64_t)(time - origin->born)) &&
           (!flow->listener || flow->listener->arrived(flow->listener, strand, sink, time));
}

/* Branches of a fork that rejoin as parents far apart leave a strand each. The later one tells why.
 */
static const struct flp_strand *latest_of_origin(const struct flp_live_item *item, uint32_t first)
{
    const struct flp_strand *latest = &item->strands[first];
    for (uint32_t i = first + 1; latest->origin->descendants > 1 && i < item->strand_count; i++)
        if (item->strands[i].origin == latest->origin && item->strands[i].ready > latest->ready)
            latest = &item->strands[i];
    return latest;
}

static bool take_done(struct flp_flow *flow, const struct flp_live_item *item,
                      const struct flp_event *event, const struct flp_activity *track)
{
    flow->orphans += !item || item->strand_count == 0;
    const int64_t arrival = flp_activity_arrival(track, event);
    for (uint32_t i = 0; item && i < item->strand_count; i++) {
        const struct flp_origin *origin = item->strands[i].origin;
        /* A sink's span that names no item may have begun before this one was born. */
        const int64_t time = arrival >= origin->born ? arrival : FLP_MAX(event->time, origin->born);
        if (!take_arrival(flow, flow->listener ? latest_of_origin(item, i) : &item->strands[i],
                          event->subject, time))
            return false;
    }
    return true;
}

bool flp_flow_counts_drop(const struct flp_flow *flow, const struct flp_event *drop)
{
    if (!flow->catalog->is_excerpt || !drop->item)
        return true;
    const struct flp_live_item *item = flp_lineage_find(&flow->lineage, drop->item);
    return item && item->strand_count > 0;
}

static bool take_drop(struct flp_flow *flow, const struct flp_live_item *item,
                      const struct flp_event *event)
{
    if (!flp_flow_counts_drop(flow, event))
        return true;
    const uint32_t reason = flp_catalog_drop_reason(flow->catalog, event);
    struct flp_drop_flow *drop = flp_keyed_get(&flow->drops, flp_map_pair(event->subject, reason));
    if (drop)
        *drop = (struct flp_drop_flow){ event->subject, reason, drop->items + 1 };
    if (!drop || !flow->blocks)
        return drop != NULL;
    bool ok = flp_blocks_drop(flow->blocks, event->subject, reason);
    for (uint32_t i = 0; ok && item && i < item->strand_count; i++)
        ok = flp_blocks_loss(flow->blocks, item->strands[i].origin->source);
    return ok;
}

static bool take_ending(struct flp_flow *flow, const struct flp_event *event,
                        const struct flp_activity *track)
{
    struct flp_live_item *item = flp_lineage_find(&flow->lineage, event->item);
    if (event->kind == FLP_EVENT_DONE && !take_done(flow, item, event, track))
        return false;
    if (event->kind == FLP_EVENT_DROPPED && !take_drop(flow, item, event))
        return false;
    if (item)
        flp_lineage_end(&flow->lineage, item, flp_fate_of(event));
    return true;
}

bool flp_flow_take(struct flp_flow *flow, const struct flp_event *event,
                   const struct flp_activity *track)
{
    switch (event->kind) {
    case FLP_EVENT_BORN:
        return !event->item || take_birth(flow, event);
    case FLP_EVENT_DERIVED:
    case FLP_EVENT_JOINED:
    case FLP_EVENT_PARTED:
        return !event->item || flp_lineage_derive(&flow->lineage, event);
    case FLP_EVENT_SENT:
        take_sending(flow, event);
        return true;
    case FLP_EVENT_DONE:
    case FLP_EVENT_DROPPED:
    case FLP_EVENT_RELEASED:
        return take_ending(flow, event, track);
    case FLP_EVENT_GAP_END:
    case FLP_EVENT_BREAK:
        flow->era++;
        return true;
    default:
        return true;
    }
}

void flp_flow_forget_counts(struct flp_flow *flow)
{
    for (size_t i = 0; i < flow->sources.count; i++)
        flp_histogram_free(&flow->sources.at[i].lag);
    for (size_t i = 0; i < flow->paths.count; i++)
        flp_histogram_free(&flow->paths.at[i].latency);
    flp_keyed_free(&flow->sources);
    flp_keyed_free(&flow->paths);
    flp_keyed_free(&flow->drops);
}

void flp_flow_free(struct flp_flow *flow)
{
    flp_flow_forget_counts(flow);
    flp_lineage_free(&flow->lineage);
}
