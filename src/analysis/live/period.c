#include "analysis/live/period.h"

struct flp_portion *flp_period_portion(struct flp_period *period, struct flp_topic topic)
{
    struct flp_portion *portion = flp_keyed_get(&period->portions, flp_topic_key(topic));
    if (portion)
        portion->topic = topic;
    return portion;
}

const struct flp_portion *flp_period_find(const struct flp_period *period, struct flp_topic topic)
{
    static const struct flp_portion empty;
    const struct flp_map_entry *entry = flp_map_find(&period->portions.index, flp_topic_key(topic));
    return entry ? &period->portions.at[entry->index] : &empty;
}

bool flp_period_count(struct flp_period *period, struct flp_topic topic, int64_t time, int64_t ns)
{
    struct flp_portion *portion = flp_period_portion(period, topic);
    if (!portion)
        return false;
    flp_traffic_count(&portion->traffic, 1, time, time);
    return flp_histogram_add(&portion->traffic.latency, (uint64_t)FLP_MAX(ns, 0));
}

static bool add_news(struct flp_period *period, struct flp_topic topic,
                     const struct flp_meter_news *news)
{
    struct flp_portion *portion = flp_period_portion(period, topic);
    if (!portion)
        return false;
    const struct flp_traffic *gained = &news->gained;
    flp_traffic_count(&portion->traffic, gained->frames, gained->first, gained->last);
    portion->traffic.frames -= news->is_history ? gained->frames : 0;
    return news->is_history || flp_histogram_merge(&portion->traffic.latency, &gained->latency);
}

bool flp_period_take_news(struct flp_period *period, uint32_t key,
                          const struct flp_meter_news *news)
{
    return add_news(period, (struct flp_topic){ FLP_TOPIC_METER, key, 0 }, news) &&
           add_news(period, (struct flp_topic){ FLP_TOPIC_METER_FEED, key, news->source }, news);
}

static bool harvest_stage(struct flp_period *period, uint32_t id, struct flp_stage_usage *stage,
                          struct flp_place_notes *notes)
{
    struct flp_portion *portion =
        flp_period_portion(period, (struct flp_topic){ FLP_TOPIC_STAGE, id, 0 });
    if (!portion)
        return false;
    const int64_t first = notes->first ? notes->first : period->start;
    flp_traffic_count(&portion->traffic, stage->self.count, first, FLP_MAX(notes->last, first));
    notes->first = stage->self.count ? 0 : notes->first;
    portion->traffic.latency = flp_histogram_take(&stage->self);
    portion->total_ns = stage->total_ns;
    if (stage->async.open)
        flp_occupancy_settle(&stage->async, period->end);
    portion->async = stage->async;
    stage->total_ns = stage->async.ns = 0;
    return true;
}

static bool harvest_stages(struct flp_period *period, struct flp_usage *usage,
                           struct flp_places *places)
{
    for (uint32_t id = 0; id < usage->stages.count; id++) {
        struct flp_stage_usage *stage = &usage->stages.at[id];
        if ((stage->self.count || stage->async.open) &&
            !harvest_stage(period, id, stage, &places->at[id]))
            return false;
    }
    return true;
}

static bool harvest_threads(struct flp_period *period, struct flp_usage *usage)
{
    static const uint64_t none[FLP_USES];
    for (uint32_t id = 0; id < usage->tracks.count; id++) {
        struct flp_track_usage *track = &usage->tracks.at[id];
        const struct flp_span *span = flp_activity_top(&track->activity);
        /* Setting up counts as work until it ends, so that time stays until then. */
        if (memcmp(track->ns, none, sizeof none) == 0 || (span && span->kind == FLP_SPAN_OPEN))
            continue;
        struct flp_thread_portion *portion = flp_array_push(&period->threads);
        if (!portion)
            return false;
        *portion = (struct flp_thread_portion){ .track = id,
                                                .handles_items = track->handles_items,
                                                .gives_birth = track->gives_birth };
        memcpy(portion->ns, track->ns, sizeof none);
        memset(track->ns, 0, sizeof none);
    }
    for (size_t i = 0; i < usage->shares.count; i++)
        usage->stages.at[usage->shares.at[i].place].recent_track = 0;
    period->shares.at = usage->shares.at;
    period->shares.count = period->shares.capacity = usage->shares.count;
    flp_map_free(&usage->shares.index);
    memset(&usage->shares, 0, sizeof usage->shares);
    return true;
}

static struct flp_portion *add_ticks(struct flp_period *period, struct flp_topic topic,
                                     const struct flp_rate *rate)
{
    struct flp_portion *portion = flp_period_portion(period, topic);
    if (portion) {
        flp_traffic_count(&portion->traffic, rate->ticks, rate->last - (int64_t)rate->ns,
                          rate->last);
        portion->rate = *rate;
    }
    return portion;
}

static bool harvest_source(struct flp_period *period, struct flp_source_flow *source)
{
    struct flp_topic topic = { FLP_TOPIC_SOURCE, source->source, 0 };
    if (!add_ticks(period, topic, &source->births))
        return false;
    if (source->lag.count == 0)
        return true;
    topic.kind = FLP_TOPIC_LAG;
    struct flp_portion *lag = flp_period_portion(period, topic);
    if (!lag)
        return false;
    lag->traffic.latency = flp_histogram_take(&source->lag);
    lag->trend = source->lag_trend;
    lag->level = source->last_lag;
    return true;
}

static bool harvest_path(struct flp_period *period, struct flp_path_flow *path)
{
    struct flp_portion *source =
        flp_period_portion(period, (struct flp_topic){ FLP_TOPIC_SOURCE, path->source, 0 });
    if (!source || !flp_histogram_merge(&source->traffic.latency, &path->latency))
        return false;
    const struct flp_topic topic = { FLP_TOPIC_PATH, path->source, path->sink };
    struct flp_portion *portion = add_ticks(period, topic, &path->arrivals);
    if (!portion)
        return false;
    portion->traffic.latency = flp_histogram_take(&path->latency);
    portion->trend = path->latency_trend;
    return true;
}

static bool harvest_drop(struct flp_period *period, const struct flp_drop_flow *drop)
{
    struct flp_portion *portion =
        flp_period_portion(period, (struct flp_topic){ FLP_TOPIC_DROP, drop->where, drop->reason });
    if (portion)
        flp_traffic_count(&portion->traffic, drop->items, period->end, period->end);
    return portion != NULL;
}

/* Items that were born at a mere stage are untraced, and join no path. */
static bool harvest_flow(struct flp_period *period, struct flp_flow *flow)
{
    bool ok = true;
    for (size_t i = 0; ok && i < flow->sources.count; i++)
        ok = !flp_catalog_is_source(flow->catalog, flow->sources.at[i].source) ||
             harvest_source(period, &flow->sources.at[i]);
    for (size_t i = 0; ok && i < flow->paths.count; i++)
        ok = !flp_catalog_is_source(flow->catalog, flow->paths.at[i].source) ||
             harvest_path(period, &flow->paths.at[i]);
    for (size_t i = 0; ok && i < flow->drops.count; i++)
        ok = harvest_drop(period, &flow->drops.at[i]);
    flp_flow_forget_counts(flow);
    return ok;
}

bool flp_period_harvest(struct flp_period *period, struct flp_summarizer *summarizer,
                        struct flp_places *places)
{
    return harvest_flow(period, &summarizer->flow) &&
           harvest_stages(period, &summarizer->usage, places) &&
           harvest_threads(period, &summarizer->usage);
}

static bool append_portion(struct flp_period *period, const struct flp_portion *next)
{
    struct flp_portion *portion = flp_period_portion(period, next->topic);
    if (!portion)
        return false;
    flp_traffic_count(&portion->traffic, next->traffic.frames, next->traffic.first,
                      next->traffic.last);
    flp_rate_append(&portion->rate, &next->rate);
    flp_trend_merge(&portion->trend, &next->trend);
    portion->level = next->level;
    portion->total_ns = flp_add_saturating(portion->total_ns, next->total_ns);
    portion->async.ns += next->async.ns;
    portion->async.most_open = next->async.most_open;
    return flp_histogram_merge(&portion->traffic.latency, &next->traffic.latency);
}

bool flp_period_append(struct flp_period *period, const struct flp_period *next)
{
    if (!flp_array_reserve(&period->threads, period->threads.count + next->threads.count) ||
        !flp_array_reserve(&period->shares, period->shares.count + next->shares.count))
        return false;
    for (size_t i = 0; i < next->threads.count; i++)
        period->threads.at[period->threads.count++] = next->threads.at[i];
    for (size_t i = 0; i < next->shares.count; i++)
        period->shares.at[period->shares.count++] = next->shares.at[i];
    period->end = next->end;
    period->has_losses |= next->has_losses;
    for (size_t i = 0; i < next->portions.count; i++)
        if (!append_portion(period, &next->portions.at[i]))
            return false;
    return true;
}

void flp_period_free(struct flp_period *period)
{
    for (size_t i = 0; i < period->portions.count; i++)
        flp_histogram_free(&period->portions.at[i].traffic.latency);
    flp_keyed_free(&period->portions);
    free(period->threads.at);
    free(period->shares.at);
    *period = (struct flp_period){ 0 };
}
