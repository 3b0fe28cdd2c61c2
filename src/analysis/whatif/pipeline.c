#include "analysis/whatif/pipeline.h"

#include "analysis/whatif/doubts.h"

#include <stdlib.h>

#define MAX_STAGES_RANKED 12
#define LEAST_WORK_RANKED 0.01 /* beside the stage with the most */

/* A replay that waits less than this, beside the recording, does not explain its waiting. */
#define EXPLAINS_WAITING 0.4

struct pipeline {
    struct flp_predictor predictor;
    const struct flp_script *script;
    const struct flp_outcome *replayed;
    struct flp_play_report replay_report;
    bool frees_preempted;
};

void flp_forecaster_init(struct flp_forecaster *forecaster, const struct flp_catalog *catalog)
{
    flp_summarizer_init(&forecaster->summarizer, catalog);
    flp_scribe_init(&forecaster->scribe, catalog);
    flp_tee_init(&forecaster->both, &forecaster->summarizer.consumer, &forecaster->scribe.consumer);
    flp_sequence_init(&forecaster->input, &forecaster->both.consumer);
}

void flp_forecaster_free(struct flp_forecaster *forecaster)
{
    flp_summarizer_free(&forecaster->summarizer);
    flp_scribe_free(&forecaster->scribe);
}

static enum flp_status summarize(struct flp_summarizer *summarizer, struct flp_outcome *out,
                                 uint64_t *lost_events, struct flp_error *err)
{
    struct flp_summary summary = { 0 };
    const enum flp_status status = flp_summarizer_finish(summarizer, &summary, err);
    if (status == FLP_OK)
        flp_outcome_of_summary(out, &summary);
    if (lost_events)
        *lost_events = summary.health.lost_events + summary.health.gap_open;
    flp_summary_free(&summary);
    return status;
}

/* The play's tracks are its workers, so its summarizer gets a catalog with tracks of their own. */
static enum flp_status stage_play(const struct pipeline *pipeline, const struct flp_cast *cast,
                                  struct flp_outcome *out, struct flp_play_report *report,
                                  struct flp_error *err)
{
    const struct flp_script *script = pipeline->script;
    struct flp_catalog catalog = *script->catalog;
    catalog.tracks.count = flp_play_tracks(script, cast);
    catalog.tracks.at = calloc(catalog.tracks.count, sizeof *catalog.tracks.at);
    if (!catalog.tracks.at)
        return flp_fail_memory(err);
    for (size_t i = 0; i < catalog.tracks.count; i++)
        catalog.tracks.at[i] = script->catalog->tracks.at[0];
    struct flp_summarizer summarizer;
    flp_summarizer_init(&summarizer, &catalog);
    enum flp_status status =
        flp_play(script, cast, pipeline->frees_preempted, &summarizer.consumer, report, err);
    if (status == FLP_OK)
        status = summarize(&summarizer, out, NULL, err);
    if (status == FLP_OK && flp_script_knows_cpu(script) && script->work_ns)
        out->cpu_cores = flp_ratio((uint64_t)report->running_ns, (uint64_t)out->duration_ns);
    flp_summarizer_free(&summarizer);
    free(catalog.tracks.at);
    return status;
}

static enum flp_status play_changes(const struct pipeline *pipeline, struct flp_changes changes,
                                    struct flp_outcome *out, struct flp_play_report *report,
                                    struct flp_doubts *doubts, struct flp_error *err)
{
    struct flp_cast cast;
    enum flp_status status = flp_cast_make(&cast, pipeline->script, changes, err);
    if (status == FLP_OK)
        status = stage_play(pipeline, &cast, out, report, err);
    if (status == FLP_OK && doubts)
        flp_doubt_trial(doubts,
                        &(struct flp_trial){ pipeline->script,
                                             &cast,
                                             changes,
                                             { pipeline->replayed, &pipeline->replay_report },
                                             { out, report } });
    flp_cast_free(&cast);
    return status;
}

static enum flp_status predict(const struct flp_predictor *self, struct flp_changes changes,
                               struct flp_outcome *out, struct flp_doubts *doubts,
                               struct flp_error *err)
{
    struct flp_play_report report;
    return play_changes((const struct pipeline *)self, changes, out, &report, doubts, err);
}

/* The recording's waits for a core are its own threads' doing if the replay has them too. If not,
 * something unrecorded had the cores, and is taken to stay. */
static enum flp_status replay(struct pipeline *pipeline, struct flp_forecast *out,
                              struct flp_error *err)
{
    const struct flp_script *script = pipeline->script;
    const double recorded = flp_waiting_for_cores(script, script->ready_ns, script->running_ns);
    struct flp_play_report *report = &pipeline->replay_report;
    pipeline->frees_preempted = recorded >= FLP_SATURATED / 3;
    const enum flp_status status =
        play_changes(pipeline, (struct flp_changes){ 0 }, &out->replayed, report, NULL, err);
    if (status != FLP_OK || !pipeline->frees_preempted ||
        flp_waiting_for_cores(script, report->ready_ns, report->running_ns) >=
            EXPLAINS_WAITING * recorded)
        return status;
    pipeline->frees_preempted = false;
    out->doubts.has_rivals = out->doubts.was_saturated;
    out->doubts.was_saturated = false;
    flp_outcome_free(&out->replayed);
    return play_changes(pipeline, (struct flp_changes){ 0 }, &out->replayed, report, NULL, err);
}

/* The stages with the most work, most first. Returns how many. */
static size_t pick_targets(const struct flp_script *script, struct flp_change *targets)
{
    size_t count = 0;
    for (uint32_t stage = 1; stage < script->stages.count; stage++) {
        const double ns = (double)script->stages.at[stage].work_ns;
        size_t at = count;
        for (; at > 0 && targets[at - 1].value < ns; at--)
            targets[at] = targets[at - 1];
        targets[at] = (struct flp_change){ FLP_CHANGE_SPEEDUP, stage, ns };
        count += count < MAX_STAGES_RANKED && ns > 0;
    }
    while (count > 0 && targets[count - 1].value < LEAST_WORK_RANKED * targets[0].value)
        count--;
    return count;
}

enum flp_status flp_forecaster_finish(struct flp_forecaster *forecaster, struct flp_changes changes,
                                      flp_progress *progress, struct flp_forecast *out,
                                      struct flp_error *err)
{
    *out = (struct flp_forecast){ 0 };
    const struct flp_script *script = &forecaster->scribe.script;
    struct pipeline pipeline = { .predictor = { predict },
                                 .script = script,
                                 .replayed = &out->replayed };
    enum flp_status status =
        summarize(&forecaster->summarizer, &out->recorded, &out->doubts.lost_events, err);
    if (status == FLP_OK)
        status = flp_scribe_finish(&forecaster->scribe, err);
    if (status != FLP_OK)
        return status;
    flp_doubt_script(&out->doubts, script, &out->recorded);
    status = replay(&pipeline, out, err);
    struct flp_change targets[MAX_STAGES_RANKED + 1];
    const size_t count = pick_targets(script, targets);
    return status == FLP_OK
               ? flp_forecast_complete(out, &pipeline.predictor, changes,
                                       (struct flp_changes){ targets, count }, progress, err)
               : status;
}
