#include "analysis/live/live.h"

#include "analysis/live/draft.h"
#include "analysis/live/passages.h"
#include "analysis/live/sweep.h"
#include "model/gpu.h"

#include <inttypes.h>
#include <stdio.h>

#define FEWEST_STEPS 5
#define LONGEST_STEP_NS FLP_SECOND
#define DEFAULT_FORGET_NS (3600 * FLP_SECOND)
#define ENDED_ROWS_STAY_NS (60 * FLP_SECOND) /* so that a scrape sees their last counts */

struct flp_live {
    struct flp_consumer consumer;
    struct flp_catalog *catalog;
    struct flp_live_opts opts;
    int64_t step_ns;

    struct flp_summarizer summarizer;
    struct flp_places places;
    struct flp_passages passages;
    struct flp_period step;             /* the present one */
    FLP_ARRAY(struct flp_period) steps; /* those of the window, oldest first */
    struct flp_ledger ledger;
    int64_t start, due;
    uint64_t losses_seen;
    struct flp_gpu gpus[FLP_MAX_GPUS];
    size_t gpu_count;
    const struct flp_snapshot *snapshot;
};

static bool prepare(struct flp_live *live, int64_t time)
{
    if (!live->summarizer.started) {
        live->start = live->step.start = time;
        live->due = time + live->step_ns;
    }
    return flp_summarizer_prepare(&live->summarizer, time) &&
           flp_array_cover(&live->places, live->catalog->names.count - 1);
}

static bool close_step(struct flp_live *live, int64_t now)
{
    struct flp_summarizer *summarizer = &live->summarizer;
    struct flp_period *step = &live->step;
    const uint64_t losses = summarizer->lost_events + summarizer->gaps;
    step->end = now;
    step->has_losses = losses != live->losses_seen || summarizer->open_gaps.count > 0;
    live->losses_seen = losses;
    if (!flp_period_harvest(step, summarizer, &live->places) ||
        !flp_passages_measure_depths(&live->passages, live->opts.window_ns) ||
        !flp_ledger_enter(&live->ledger, step) ||
        !flp_array_reserve(&live->steps, live->steps.count + 1))
        return false;
    live->steps.at[live->steps.count++] = *step;
    *step = (struct flp_period){ .start = now };
    return true;
}

static void slide(struct flp_live *live, int64_t now)
{
    struct flp_period *steps = live->steps.at;
    while (live->steps.count > 1 && flp_window_is_full(steps[1].start, now, live->opts.window_ns)) {
        flp_period_free(&steps[0]);
        memmove(steps, steps + 1, --live->steps.count * sizeof *steps);
    }
}

/* Nothing that the window still tells of may go, and a late step makes that longer. */
static bool tidy(struct flp_live *live, int64_t now)
{
    const int64_t window_start = live->steps.at[0].start;
    struct flp_patience patience = { .window_ns = now - window_start };
    patience.silent_ns = FLP_MAX(live->opts.forget_ns, patience.window_ns);
    patience.ended_ns =
        FLP_MAX(FLP_MIN(patience.silent_ns, ENDED_ROWS_STAY_NS), patience.window_ns);
    const int64_t long_gone = now - patience.ended_ns;
    flp_sweep_unfinished(&live->summarizer, &live->places,
                         now - FLP_MAX(patience.silent_ns, DEFAULT_FORGET_NS), long_gone);
    flp_passages_sweep(&live->passages);
    return flp_ledger_forget(&live->ledger, now, &patience) &&
           (!live->opts.recycles || flp_sweep_catalog(live->catalog, &live->summarizer.usage,
                                                      &live->places, window_start, long_gone));
}

/* A stage whose calls outlast the window is judged by those that it last finished. */
static struct flp_span_faults find_stuck(struct flp_live *live, const struct flp_period *window)
{
    for (size_t i = 0; i < window->portions.count; i++) {
        const struct flp_portion *portion = &window->portions.at[i];
        if (portion->topic.kind == FLP_TOPIC_STAGE && portion->traffic.frames)
            live->places.at[portion->topic.place].longest_ns =
                flp_figure(portion->traffic.latency.max);
    }
    const struct flp_usage *usage = &live->summarizer.usage;
    struct flp_span_faults faults = { 0 };
    for (size_t i = 0; i < usage->tracks.count; i++) {
        const struct flp_activity *activity = &usage->tracks.at[i].activity;
        const struct flp_span *span = flp_usage_span_in_hand(activity);
        const int64_t ns = window->end - activity->cursor;
        if (span && span->kind == FLP_SPAN_PROCESS && ns > faults.stuck_ns &&
            ns / 2 > live->places.at[span->stage].longest_ns)
            faults = (struct flp_span_faults){ .stuck_stage = span->stage, .stuck_ns = ns };
    }
    return faults;
}

static bool copy_gpus(struct flp_snapshot *out, const struct flp_live *live)
{
    if (!flp_array_reserve(&out->gpus, live->gpu_count))
        return false;
    for (; out->gpus.count < live->gpu_count; out->gpus.count++)
        out->gpus.at[out->gpus.count] = live->gpus[out->gpus.count];
    return true;
}

/* Not the GPUs' own: their last values would outlive a device that is lost. */
static bool copy_counters(struct flp_draft *draft, const struct flp_summarizer *summarizer)
{
    for (size_t i = 0; i < summarizer->counters.count; i++) {
        const struct flp_counter_row *row = &summarizer->counters.at[i];
        uint32_t gpu;
        enum flp_gpu_figure figure;
        if (row->samples == 0 ||
            flp_gpu_counter_parse(summarizer->catalog->names.at[row->key].name, &gpu, &figure))
            continue;
        struct flp_counter_row *copy = flp_array_push(&draft->out->summary.counters);
        if (!copy)
            return false;
        *copy = *row;
        copy->key = flp_draft_name(draft, row->key);
    }
    return true;
}

static bool fill(struct flp_live *live, struct flp_draft *draft)
{
    struct flp_snapshot *out = draft->out;
    if (flp_catalog_init(&out->catalog, NULL) != FLP_OK)
        return false;
    flp_draft_name_rows(draft);
    flp_draft_name_models(draft);
    if (!copy_counters(draft, &live->summarizer) ||
        !flp_draft_judge(draft, find_stuck(live, draft->window)) || draft->failed ||
        flp_labels_make(&out->labels, &out->catalog, NULL) != FLP_OK)
        return false;
    const struct flp_verdict *verdict = &out->summary.verdict;
    out->bottleneck = flp_verdict_has_bottleneck(verdict) ? out->labels.at[verdict->stage] : NULL;
    return flp_draft_add_rows(draft) && flp_draft_add_models(draft) && copy_gpus(out, live) &&
           !draft->failed;
}

static bool take_snapshot(struct flp_live *live, const struct flp_period *window)
{
    struct flp_snapshot *snapshot = malloc(sizeof *snapshot);
    if (!snapshot)
        return false;
    *snapshot = (struct flp_snapshot){
        .serial = live->snapshot ? live->snapshot->serial + 1 : 1,
        .time = window->end,
        .window_ns = window->end - window->start,
        .step_ns = live->step_ns,
        .uptime_ns = window->end - live->start,
        .events = live->summarizer.events,
        .lost_events = live->summarizer.lost_events,
        .holders = 1,
    };
    struct flp_draft draft = { .out = snapshot, .ledger = &live->ledger, .window = window };
    const bool ok = fill(live, &draft);
    flp_map_free(&draft.names);
    flp_map_free(&draft.tracks);
    flp_snapshot_release(ok ? live->snapshot : snapshot);
    live->snapshot = ok ? snapshot : live->snapshot;
    return ok;
}

static bool end_step(struct flp_live *live, int64_t now)
{
    if (!close_step(live, now))
        return false;
    slide(live, now);
    struct flp_period window = { .start = live->steps.at[0].start };
    bool ok = tidy(live, now);
    for (size_t i = 0; ok && i < live->steps.count; i++)
        ok = flp_period_append(&window, &live->steps.at[i]);
    ok = ok && take_snapshot(live, &window);
    flp_period_free(&window);
    /* Steps keep to their beat, unless a late one would leave the next too short to mean much. */
    const bool is_late = now - live->due > live->step_ns / 2;
    live->due = (is_late ? now : live->due) + live->step_ns;
    return ok;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_live *live = (struct flp_live *)self;
    const bool ok = count == 0 || (prepare(live, events[0].time) &&
                                   flp_passages_take(&live->passages, events, count));
    return ok ? FLP_OK : flp_fail_memory(err);
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_live *live = (struct flp_live *)self;
    const bool ok = prepare(live, time) && (time < live->due || end_step(live, time));
    return ok ? FLP_OK : flp_fail_memory(err);
}

bool flp_live_is_due(const struct flp_live *live, int64_t time)
{
    return time >= live->due;
}

/* Two versions of one model are namesakes, told apart by their scope. */
enum flp_status flp_live_take_news(struct flp_live *live, const struct flp_meter_news *news,
                                   struct flp_error *err)
{
    char scope[24];
    snprintf(scope, sizeof scope, "v%" PRIu64, news->version);
    const struct flp_declaration meter = { .kind = FLP_NAME_KEY,
                                           .name = flp_bytes_of(news->model),
                                           .scope = flp_bytes_of(scope) };
    uint32_t key = 0;
    const enum flp_status status = flp_catalog_declare(live->catalog, &meter, &key, err);
    if (status != FLP_OK)
        return status;
    if (!flp_array_cover(&live->places, key) || !flp_period_take_news(&live->step, key, news))
        return flp_fail_memory(err);
    live->places.at[key].version = news->version;
    return FLP_OK;
}

void flp_live_set_gpus(struct flp_live *live, const struct flp_gpu *gpus, size_t count)
{
    for (live->gpu_count = 0; live->gpu_count < count; live->gpu_count++)
        live->gpus[live->gpu_count] = gpus[live->gpu_count];
}

enum flp_status flp_live_flush(struct flp_live *live, struct flp_error *err)
{
    const int64_t now = live->summarizer.now;
    if (!live->summarizer.started || (now == live->step.start && live->steps.count > 0))
        return FLP_OK;
    live->due = now;
    return on_watermark(&live->consumer, now, err);
}

enum flp_status flp_live_new(struct flp_live **out, struct flp_catalog *catalog,
                             const struct flp_live_opts *opts, struct flp_error *err)
{
    *out = NULL;
    if (opts->window_ns &&
        (opts->window_ns < FLP_WINDOW_MIN_NS || opts->window_ns > FLP_LIVE_LONGEST_WINDOW_NS))
        return flp_fail(err, FLP_ERR_ARGUMENT, "the window must be from 1s to 60s long");
    struct flp_live *live = calloc(1, sizeof *live);
    if (!live)
        return flp_fail_memory(err);
    live->consumer = (struct flp_consumer){ on_events, on_watermark, true, true, NULL };
    live->catalog = catalog;
    live->opts = *opts;
    live->opts.window_ns = flp_window_length(opts->window_ns);
    live->opts.forget_ns = opts->forget_ns ? opts->forget_ns : DEFAULT_FORGET_NS;
    const int64_t steps = (live->opts.window_ns + LONGEST_STEP_NS - 1) / LONGEST_STEP_NS;
    live->step_ns = live->opts.window_ns / FLP_MAX(steps, FEWEST_STEPS);
    flp_summarizer_init(&live->summarizer, catalog);
    live->passages = (struct flp_passages){ .summarizer = &live->summarizer,
                                            .places = &live->places,
                                            .step = &live->step };
    live->ledger = (struct flp_ledger){ .catalog = catalog, .places = &live->places };
    if (!take_snapshot(live, &live->step)) {
        flp_live_free(live);
        return flp_fail_memory(err);
    }
    *out = live;
    return FLP_OK;
}

void flp_live_free(struct flp_live *live)
{
    if (!live)
        return;
    for (size_t i = 0; i < live->steps.count; i++)
        flp_period_free(&live->steps.at[i]);
    free(live->steps.at);
    free(live->places.at);
    flp_period_free(&live->step);
    flp_passages_free(&live->passages);
    flp_ledger_free(&live->ledger);
    flp_summarizer_free(&live->summarizer);
    flp_snapshot_release(live->snapshot);
    free(live);
}

struct flp_consumer *flp_live_consumer(struct flp_live *live)
{
    return &live->consumer;
}

const struct flp_snapshot *flp_live_snapshot(const struct flp_live *live)
{
    return live->snapshot;
}
