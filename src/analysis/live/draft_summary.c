/* The summary of a window: its counts go back into the form that a summarizer gathers, so that its
 * rows and its verdict come from the code that makes a stored trace's. */
#include "analysis/live/draft.h"
#include "analysis/summary/rows.h"
#include "analysis/summary/verdict.h"

/* The histograms in it are the window's, and only lent. */
struct gathered {
    struct flp_usage usage;
    struct flp_flow flow;
};

static bool gather_stage(struct gathered *all, uint32_t id, const struct flp_portion *portion)
{
    struct flp_stage_usage *stage = flp_array_slot(&all->usage.stages, id);
    if (!stage)
        return false;
    stage->self = portion->traffic.latency;
    stage->total_ns = portion->total_ns;
    stage->async = portion->async;
    all->usage.spans += stage->self.count;
    return true;
}

static bool gather_source(struct gathered *all, uint32_t id, const struct flp_portion *portion)
{
    struct flp_source_flow *source = flp_keyed_get(&all->flow.sources, flp_map_pair(0, id));
    if (source && portion->topic.kind == FLP_TOPIC_SOURCE)
        source->births = portion->rate;
    else if (source)
        *source = (struct flp_source_flow){ .source = id,
                                            .births = source->births,
                                            .lag = portion->traffic.latency,
                                            .last_lag = portion->level,
                                            .lag_trend = portion->trend };
    return source != NULL;
}

static bool gather_portion(struct flp_draft *draft, struct gathered *all,
                           const struct flp_portion *portion)
{
    const uint32_t id = flp_draft_name(draft, portion->topic.place);
    const uint32_t other = portion->topic.other;
    switch (portion->topic.kind) {
    case FLP_TOPIC_STAGE:
        return gather_stage(all, id, portion);
    case FLP_TOPIC_SOURCE:
    case FLP_TOPIC_LAG:
        return gather_source(all, id, portion);
    case FLP_TOPIC_PATH: {
        struct flp_path_flow *path = flp_array_push(&all->flow.paths);
        if (path)
            *path = (struct flp_path_flow){ id, flp_draft_name(draft, other), portion->rate,
                                            portion->traffic.latency, portion->trend };
        return path != NULL;
    }
    case FLP_TOPIC_DROP: {
        struct flp_drop_flow *drop = flp_array_push(&all->flow.drops);
        if (drop)
            *drop = (struct flp_drop_flow){ id, other, portion->traffic.frames };
        return drop != NULL;
    }
    default:
        return true;
    }
}

static bool gather_thread(struct flp_draft *draft, struct flp_usage *usage,
                          const struct flp_thread_portion *portion)
{
    const uint32_t id = flp_draft_track(draft, portion->track);
    struct flp_track_usage *track = flp_array_slot(&usage->tracks, id);
    if (!track)
        return false;
    for (int use = 0; use < FLP_USES; use++)
        track->ns[use] += portion->ns[use];
    track->handles_items = portion->handles_items;
    track->gives_birth = portion->gives_birth;
    return true;
}

static bool gather_share(struct flp_draft *draft, struct flp_usage *usage,
                         const struct flp_share *part)
{
    const uint32_t track = flp_draft_track(draft, part->track);
    const uint32_t place = flp_draft_name(draft, part->place);
    struct flp_share *share = flp_keyed_get(&usage->shares, flp_map_pair(track, place));
    if (share)
        *share = (struct flp_share){ track, place, share->busy_ns + part->busy_ns,
                                     share->blocked_ns + part->blocked_ns };
    return share && flp_array_cover(&usage->tracks, track);
}

/* Time is counted when it ends, so some may be from before the window. And what turns out to have
 * been setting up is taken off again, though it may have been counted before the window. */
static void confine(uint64_t *ns, int64_t window_ns)
{
    *ns = (uint64_t)FLP_MIN(FLP_MAX((int64_t)*ns, 0), window_ns);
}

static void confine_threads(struct flp_usage *usage, int64_t window_ns)
{
    for (size_t i = 0; i < usage->tracks.count; i++)
        for (int use = 0; use < FLP_USES; use++)
            confine(&usage->tracks.at[i].ns[use], window_ns);
    for (size_t i = 0; i < usage->shares.count; i++) {
        confine(&usage->shares.at[i].busy_ns, window_ns);
        confine(&usage->shares.at[i].blocked_ns, window_ns);
    }
}

static bool gather(struct flp_draft *draft, struct gathered *all)
{
    const struct flp_period *window = draft->window;
    bool ok = true;
    for (size_t i = 0; ok && i < window->portions.count; i++)
        ok = gather_portion(draft, all, &window->portions.at[i]);
    for (size_t i = 0; ok && i < window->threads.count; i++)
        ok = gather_thread(draft, &all->usage, &window->threads.at[i]);
    for (size_t i = 0; ok && i < window->shares.count; i++)
        ok = gather_share(draft, &all->usage, &window->shares.at[i]);
    confine_threads(&all->usage, window->end - window->start);
    return ok && !draft->failed;
}

static void free_gathered(struct gathered *all)
{
    free(all->usage.stages.at);
    free(all->usage.tracks.at);
    flp_keyed_free(&all->usage.shares);
    flp_keyed_free(&all->flow.sources);
    free(all->flow.paths.at);
    free(all->flow.drops.at);
}

static int by_source(const void *id, const void *row)
{
    return FLP_COMPARE(*(const uint32_t *)id, ((const struct flp_source_row *)row)->source);
}

/* Only the ledger knows of a silence that began before the window. The summary's sources are still
 * in the order of their ids. */
static void add_silences(struct flp_draft *draft)
{
    const struct flp_summary *summary = &draft->out->summary;
    for (size_t i = 0; summary->sources.count && i < draft->ledger->rows.count; i++) {
        const struct flp_ledger_row *row = &draft->ledger->rows.at[i];
        if (row->topic.kind != FLP_TOPIC_SOURCE || row->last > draft->window->start)
            continue;
        struct flp_reading reading;
        flp_ledger_read(draft->ledger, row, draft->window, &reading);
        const uint32_t id = flp_draft_name(draft, row->topic.place);
        struct flp_source_row *source =
            bsearch(&id, summary->sources.at, summary->sources.count, sizeof *source, by_source);
        if (source && reading.state == FLP_LIVE_STALLED)
            source->silent_ns = reading.silent_ns;
    }
}

bool flp_draft_judge(struct flp_draft *draft, struct flp_span_faults faults)
{
    struct flp_summary *summary = &draft->out->summary;
    const struct flp_catalog *catalog = &draft->out->catalog;
    struct gathered all = { 0 };
    faults.stuck_stage = flp_draft_name(draft, faults.stuck_stage);
    summary->duration_ns = draft->window->end - draft->window->start;
    summary->end = draft->window->end;
    summary->health.spans = faults;
    const bool ok = gather(draft, &all) && flp_rows_of_usage(summary, &all.usage, catalog) &&
                    flp_rows_of_flow(summary, &all.flow, catalog);
    summary->spans = all.usage.spans;
    if (ok) {
        add_silences(draft);
        flp_rows_order(summary, catalog);
        summary->verdict = flp_verdict_of(summary);
    }
    free_gathered(&all);
    return ok;
}
