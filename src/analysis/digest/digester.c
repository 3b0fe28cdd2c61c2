#include "analysis/digest/digester.h"

#include "analysis/job/steps.h"

/* Appends a row, given as an initialiser's fields. Fails only for want of memory. */
#define ADD(table, type, ...) flp_array_add(table, (struct type){ __VA_ARGS__ })

void flp_digester_init(struct flp_digester *digester, const struct flp_catalog *catalog,
                       const struct flp_digest_request *request)
{
    struct flp_explainer *explainer = &digester->explainer;
    digester->request = *request;
    flp_explainer_init(explainer, catalog,
                       &(struct flp_why_request){ .deadline = request->deadline });
    digester->blocks = (struct flp_blocks){ 0 };
    if (request->with_causes)
        explainer->summarizer.usage.blocks = explainer->summarizer.flow.blocks = &digester->blocks;
    else
        flp_summarizer_init(&explainer->summarizer, catalog);
    flp_job_init(&digester->job, catalog);
    flp_tee_init(&digester->tee, &explainer->consumer, &digester->job.consumer);
    flp_fork_init(&digester->fork, catalog, &digester->tee.consumer, &explainer->consumer);
    digester->consumer =
        request->with_causes ? &digester->fork.consumer : &explainer->summarizer.consumer;
}

static uint64_t parts_of(double share, double whole)
{
    return share > 0 ? (uint64_t)llround(fmin(share, 1) * whole) : 0;
}

static bool add_whole(struct flp_digest *out, const struct flp_summary *summary)
{
    const struct flp_health *health = &summary->health;
    const struct flp_verdict *verdict = &summary->verdict;
    return ADD(&out->whole, flp_whole_sums, .runs = 1, .events = summary->events,
               .spans = summary->spans, .duration_ns = (uint64_t)summary->duration_ns,
               .lost_events = health->lost_events, .gaps = health->gaps,
               .gap_open = health->gap_open, .untraced_items = health->untraced_items,
               .orphans = health->orphans, .forgotten_items = health->forgotten_items,
               .births_not_inherited = health->births_not_inherited,
               .unfinished_spans = health->spans.unfinished, .stray_ends = health->spans.stray_ends,
               .spans_too_deep = health->spans.too_deep) &&
           ADD(&out->verdicts, flp_verdict_sums, .kind = verdict->kind, .stage = verdict->stage,
               .basis = isnan(verdict->thread_busy) ? FLP_BASIS_NONE
                        : verdict->track            ? FLP_BASIS_THREAD
                                                    : FLP_BASIS_STAGE,
               .runs = 1, .falling_behind = verdict->falling_behind,
               .thread_busy = parts_of(verdict->thread_busy, FLP_DIGEST_WHOLE_SHARE),
               .stage_busy = parts_of(verdict->stage_busy, FLP_DIGEST_WHOLE_SHARE),
               .stage_ns = verdict->stage_ns, .stuck_ns = (uint64_t)health->spans.stuck_ns);
}

static bool add_stage(struct flp_digest *out, const struct flp_stage_row *row,
                      struct flp_usage *usage)
{
    struct flp_histogram none = { 0 };
    struct flp_histogram *self =
        row->stage < usage->stages.count ? &usage->stages.at[row->stage].self : &none;
    return ADD(&out->stages, flp_stage_sums, .stage = row->stage, .calls = row->calls,
               .total_ns = row->total_ns, .self_ns = row->self_ns, .open_ns = row->open_ns,
               .close_ns = row->close_ns, .async_ns = row->async_ns,
               .async_most_open = row->async_most_open, .from_histogram = row->from_histogram,
               .open_is_unknown = row->open_is_unknown, .close_is_unknown = row->close_is_unknown,
               .self = flp_histogram_take(self));
}

static bool add_usage(struct flp_digest *out, const struct flp_summary *summary,
                      struct flp_usage *usage)
{
    bool ok = true;
    for (size_t i = 0; ok && i < summary->stages.count; i++)
        ok = add_stage(out, &summary->stages.at[i], usage);
    for (size_t i = 0; ok && i < summary->latencies.count; i++) {
        const struct flp_latency_row *row = &summary->latencies.at[i];
        ok = ADD(&out->latencies, flp_latency_sums, row->stage, row->stream, row->measure,
                 row->samples, row->total_ns);
    }
    for (size_t i = 0; ok && i < summary->threads.count; i++) {
        const struct flp_thread_row *row = &summary->threads.at[i];
        ok = ADD(&out->threads, flp_thread_sums, row->track, row->top_stage, row->ns[FLP_USE_BUSY],
                 row->ns[FLP_USE_BLOCKED], row->ns[FLP_USE_PACED], row->ns[FLP_USE_IDLE],
                 row->ns[FLP_USE_PAUSED], row->top_stage_ns);
    }
    for (size_t i = 0; ok && i < summary->counters.count; i++) {
        const struct flp_counter_row *row = &summary->counters.at[i];
        ok = ADD(&out->counters, flp_counter_sums, row->key, row->samples, row->min, row->max,
                 row->last, row->sum);
    }
    return ok;
}

/* Ticks that came out of order, or all at once, tell no rate. */
static struct flp_rate if_known(const struct flp_rate *rate)
{
    return isnan(flp_rate_per_second(rate)) ? (struct flp_rate){ 0 } : *rate;
}

static bool add_source(struct flp_digest *out, const struct flp_source_row *row,
                       struct flp_flow *flow)
{
    struct flp_source_flow *source = flp_keyed_get(&flow->sources, flp_map_pair(0, row->source));
    if (!source)
        return false;
    const struct flp_rate rate = if_known(&source->births);
    const uint64_t *fates = row->fates.count;
    return ADD(&out->sources, flp_source_sums, .source = row->source, .items = row->items,
               .intervals = rate.intervals, .interval_ns = rate.ns,
               .lag_gained_ns = (uint64_t)FLP_MAX(row->lag_gained_ns, 0),
               .falls_behind = row->falls_behind, .silent_ns = (uint64_t)row->silent_ns,
               .outage_ns = (uint64_t)row->outage_ns, .absorbed = fates[FLP_FATE_ABSORBED],
               .flushed = fates[FLP_FATE_FLUSHED], .dropped = fates[FLP_FATE_DROPPED],
               .in_flight = fates[FLP_FATE_IN_FLIGHT], .arrived = fates[FLP_FATE_ARRIVED],
               .lag = flp_histogram_take(&source->lag));
}

static bool add_path(struct flp_digest *out, const struct flp_path_row *row,
                     const struct flp_why_path *causes, struct flp_flow *flow)
{
    struct flp_path_flow *path = flp_keyed_get(&flow->paths, flp_map_pair(row->source, row->sink));
    if (!path)
        return false;
    const struct flp_rate rate = if_known(&path->arrivals);
    return ADD(&out->paths, flp_path_sums, .source = row->source, .sink = row->sink,
               .items = row->items, .intervals = rate.intervals, .interval_ns = rate.ns,
               .latency_grows = row->latency_grows, .explained = causes->items,
               .left_out = causes->left_out, .explained_ns = causes->total_ns,
               .latency = flp_histogram_take(&path->latency));
}

static bool add_flow(struct flp_digest *out, const struct flp_why *why, struct flp_flow *flow)
{
    static const struct flp_why_path unexplained;
    const struct flp_summary *summary = &why->summary;
    bool ok = true;
    for (size_t i = 0; ok && i < summary->sources.count; i++)
        ok = add_source(out, &summary->sources.at[i], flow);
    for (size_t i = 0; ok && i < summary->paths.count; i++)
        ok = add_path(out, &summary->paths.at[i],
                      i < why->paths.count ? &why->paths.at[i] : &unexplained, flow);
    for (size_t i = 0; ok && i < summary->drops.count; i++) {
        const struct flp_drop_row *row = &summary->drops.at[i];
        ok = ADD(&out->drops, flp_drop_sums, row->where, row->reason, row->items);
    }
    return ok;
}

static bool add_remarks(struct flp_digest *out, const struct flp_why *why)
{
    bool ok = true;
    for (size_t i = 0; ok && i < why->throttles.count; i++) {
        const struct flp_throttle_row *row = &why->throttles.at[i];
        ok = ADD(&out->throttles, flp_throttle_sums, row->source, row->sink, row->stream,
                 row->stage, 1, parts_of(row->blocked, FLP_DIGEST_WHOLE_SHARE));
    }
    for (size_t i = 0; ok && i < why->repeats.count; i++) {
        const struct flp_repeat_row *row = &why->repeats.at[i];
        ok = ADD(&out->repeats, flp_repeat_sums, row->source, row->stage, row->uses, row->repeats,
                 row->starved);
    }
    for (size_t i = 0; ok && i < why->cpu.count; i++) {
        const struct flp_cpu_row *row = &why->cpu.at[i];
        const double ns = fmin(row->measured_ns, FLP_TIME_LIMIT);
        ok = ADD(&out->cpu, flp_cpu_sums, row->stage, parts_of(1, ns), parts_of(row->running, ns),
                 parts_of(row->ready, ns), (bool)isnan(row->ready));
    }
    return ok;
}

static enum flp_status add_steps(struct flp_whole_sums *whole, struct flp_job *job,
                                 struct flp_error *err)
{
    struct flp_steps steps = { 0 };
    enum flp_status status = flp_job_finish(job, err);
    if (status == FLP_OK && !flp_steps_find(&steps, job))
        status = flp_fail_memory(err);
    for (size_t i = 0; status == FLP_OK && i < steps.laps.count; i++, whole->laps++)
        whole->lap_ns =
            flp_add_saturating(whole->lap_ns, (uint64_t)flp_lap_length(job, &steps.laps.at[i]));
    flp_steps_free(&steps);
    return status;
}

enum flp_status flp_digester_finish(struct flp_digester *digester, struct flp_digest *out,
                                    struct flp_error *err)
{
    struct flp_explainer *explainer = &digester->explainer;
    struct flp_summarizer *summarizer = &explainer->summarizer;
    *out = (struct flp_digest){ 0 };
    for (size_t i = 0; i < explainer->tallies.count; i++)
        if (!flp_tally_store(&explainer->tallies.at[i], out))
            return flp_fail_memory(err);
    struct flp_why why = { 0 };
    enum flp_status status = digester->request.with_causes
                                 ? flp_explainer_finish(explainer, &why, err)
                                 : flp_summarizer_finish(summarizer, &why.summary, err);
    if (status == FLP_OK &&
        !(add_whole(out, &why.summary) && add_usage(out, &why.summary, &summarizer->usage) &&
          add_flow(out, &why, &summarizer->flow) && add_remarks(out, &why) &&
          flp_blocks_store(&digester->blocks, out)))
        status = flp_fail_memory(err);
    flp_why_free(&why);
    return status == FLP_OK && digester->job.nodes.count
               ? add_steps(out->whole.at, &digester->job, err)
               : status;
}

void flp_digester_free(struct flp_digester *digester)
{
    flp_explainer_free(&digester->explainer);
    flp_blocks_free(&digester->blocks);
    flp_job_free(&digester->job);
}
