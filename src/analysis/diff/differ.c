/* Takes each run's figures down as evidence. */
#include "analysis/diff/differ.h"

#include "analysis/diff/jitter.h"
#include "analysis/diff/metadata.h"
#include "analysis/digest/restore.h"
#include "model/job.h"

/* One run while it is taken in. */
struct intake {
    struct flp_differ *differ;
    enum flp_side side;
    double weight;
    const struct flp_catalog *catalog;
    struct flp_map times; /* from a facet's key, in the run's ids, to its histogram */
    struct flp_error *err;
    enum flp_status status;
};

static void *checked(struct intake *intake, void *memory)
{
    if (!memory)
        intake->status = flp_fail_memory(intake->err);
    return memory;
}

static uint32_t adopt(struct intake *intake, uint32_t id)
{
    uint32_t adopted = 0;
    if (id && intake->status == FLP_OK)
        intake->status =
            flp_catalog_adopt(intake->differ->catalog, intake->catalog, id, &adopted, intake->err);
    return adopted;
}

static struct flp_facet adopt_facet(struct intake *intake, struct flp_facet facet)
{
    facet.name = adopt(intake, facet.name);
    facet.other = adopt(intake, facet.other);
    return facet;
}

/* Counts the run as one that has the facet. NULL after a failure, and for names that were lost to
 * damage, which cannot be matched with another run's. */
static struct flp_evidence *enter(struct intake *intake, struct flp_facet own, uint64_t items)
{
    const struct flp_facet facet = adopt_facet(intake, own);
    if (intake->status != FLP_OK || (own.name && !facet.name) || (own.other && !facet.other))
        return NULL;
    struct flp_evidence *evidence =
        checked(intake, flp_keyed_get(&intake->differ->evidence, flp_facet_key(facet)));
    if (evidence) {
        evidence->facet = facet;
        flp_sample_add(&evidence->items[intake->side], (double)items, intake->weight);
    }
    return evidence;
}

static void note(const struct intake *intake, struct flp_evidence *evidence,
                 enum flp_diff_measure measure, double value)
{
    flp_sample_add(&evidence->figures[measure][intake->side], value, intake->weight);
}

static double real_ns(int64_t ns)
{
    return ns == FLP_UNKNOWN ? (double)NAN : (double)ns;
}

static void note_spread(const struct intake *intake, struct flp_evidence *evidence,
                        const struct flp_spread *spread)
{
    note(intake, evidence, FLP_DIFF_P50, real_ns(spread->p50));
    note(intake, evidence, FLP_DIFF_P99, real_ns(spread->p99));
    note(intake, evidence, FLP_DIFF_MEAN, real_ns(spread->mean));
}

static void take_drops(struct intake *intake, struct flp_facet facet, uint64_t drops,
                       uint64_t births)
{
    struct flp_evidence *evidence = births ? enter(intake, facet, births) : NULL;
    if (!evidence)
        return;
    struct flp_sample *sample = &evidence->figures[FLP_DIFF_DROPS][intake->side];
    flp_sample_add(sample, flp_ratio(drops, births), intake->weight);
    sample->chance += flp_ratio(drops, births) / (double)births;
    if (!drops)
        sample->jitter = FLP_NO_JITTER;
}

static void take_all_drops(struct intake *intake, const struct flp_summary *summary)
{
    uint64_t births = 0, faults = 0;
    for (size_t i = 0; i < summary->sources.count; i++) {
        const struct flp_source_row *row = &summary->sources.at[i];
        births = flp_add_saturating(births, row->items);
        take_drops(intake, (struct flp_facet){ FLP_FACET_SOURCE, .name = row->source },
                   row->fates.count[FLP_FATE_DROPPED], row->items);
    }
    for (size_t i = 0; i < summary->drops.count; i++) {
        const struct flp_drop_row *row = &summary->drops.at[i];
        const struct flp_facet place = { FLP_FACET_PLACE, row->where, .reason = row->reason };
        faults = flp_add_saturating(faults, flp_drop_is_by_design(row->reason) ? 0 : row->items);
        take_drops(intake, place, row->items, births);
    }
    take_drops(intake, (struct flp_facet){ .kind = FLP_FACET_RUN }, faults, births);
}

/* So that a rule may name a queue that dropped nothing. */
static void adopt_streams(struct intake *intake)
{
    for (uint32_t id = 1; id < intake->catalog->names.count; id++)
        if (intake->catalog->names.at[id].kind == FLP_NAME_STREAM)
            adopt(intake, id);
}

static void take_times(struct intake *intake, const struct flp_summary *summary,
                       const struct flp_digest *digest)
{
    const struct flp_facet run = { .kind = FLP_FACET_RUN };
    struct flp_evidence *evidence =
        checked(intake, flp_keyed_get(&intake->differ->evidence, flp_facet_key(run)));
    if (evidence && summary->duration_ns > 0)
        note(intake, evidence, FLP_DIFF_DURATION, (double)summary->duration_ns);
    const struct flp_whole_sums *whole = digest->whole.at;
    if (evidence && !flp_digest_is_empty(digest) && whole->lap_ns)
        note(intake, evidence, FLP_DIFF_STEP, flp_ratio(whole->lap_ns, whole->laps));
}

static void take_causes(struct intake *intake, struct flp_evidence *evidence,
                        const struct flp_why_path *path)
{
    if (path->mean_ns[FLP_GROUP_ALL] == FLP_UNKNOWN || path->causes.count == 0)
        return;
    evidence->explained[intake->side] += intake->weight;
    for (size_t i = 0; i < path->causes.count; i++) {
        const struct flp_cause_row *row = &path->causes.at[i];
        const uint32_t stage = adopt(intake, row->stage);
        struct flp_cause_samples *cause =
            checked(intake, flp_keyed_get(&evidence->causes, flp_map_pair(stage, row->kind)));
        if (!cause)
            return;
        cause->stage = stage;
        cause->kind = row->kind;
        cause->ns[intake->side] += intake->weight * real_ns(row->mean_ns[FLP_GROUP_ALL]);
    }
}

static struct flp_facet path_facet(uint32_t source, uint32_t sink)
{
    return (struct flp_facet){ FLP_FACET_PATH, .name = source, .other = sink };
}

static struct flp_facet stage_facet(uint32_t stage)
{
    return (struct flp_facet){ FLP_FACET_STAGE, .name = stage };
}

/* The silence of the paced source that went on longest, which is only the end of the run. */
static int64_t shutdown_of(const struct flp_summary *summary)
{
    int64_t ns = INT64_MAX;
    for (size_t i = 0; i < summary->sources.count; i++)
        if (flp_source_is_paced(&summary->sources.at[i]))
            ns = FLP_MIN(ns, summary->sources.at[i].silent_ns);
    return ns;
}

/* An outage lowers a rate, and so must one that never ends: a camera that died is not as good as
 * one that ran on. */
static double rate_with_silence(const struct flp_path_row *row, int64_t silent_ns)
{
    const double intervals = (double)row->items - 1;
    return silent_ns > 0 ? intervals / (intervals / row->fps + (double)silent_ns / FLP_SECOND)
                         : row->fps;
}

static void take_paths(struct intake *intake, const struct flp_why *why)
{
    const int64_t shutdown_ns = shutdown_of(&why->summary);
    for (size_t i = 0; i < why->summary.paths.count; i++) {
        const struct flp_path_row *row = &why->summary.paths.at[i];
        struct flp_evidence *path = enter(intake, path_facet(row->source, row->sink), row->items);
        if (!path)
            continue;
        const struct flp_source_row *source = flp_summary_source(&why->summary, row->source);
        const int64_t silent_ns = source ? source->silent_ns : 0;
        path->silent_runs[intake->side] += silent_ns > 0;
        note(intake, path, FLP_DIFF_FPS, rate_with_silence(row, silent_ns - shutdown_ns));
        note_spread(intake, path, &row->latency);
        if (i < why->paths.count)
            take_causes(intake, path, &why->paths.at[i]);
    }
}

static void take_stages(struct intake *intake, const struct flp_summary *summary)
{
    for (size_t i = 0; i < summary->stages.count; i++) {
        const struct flp_stage_row *row = &summary->stages.at[i];
        struct flp_evidence *stage = enter(intake, stage_facet(row->stage), row->calls);
        if (stage)
            note_spread(intake, stage, &row->self);
    }
}

static void index_times(struct intake *intake, struct flp_facet facet,
                        const struct flp_histogram *times)
{
    struct flp_map_entry *entry =
        checked(intake, flp_map_insert(&intake->times, flp_facet_key(facet)));
    if (entry)
        entry->pointer = (void *)times;
}

static void take_series(struct intake *intake, struct flp_block_list blocks)
{
    const struct flp_facet own = blocks.at->facet;
    const struct flp_map_entry *times = flp_map_find(&intake->times, flp_facet_key(own));
    struct flp_evidence *known =
        flp_keyed_find(&intake->differ->evidence, flp_facet_key(adopt_facet(intake, own)));
    for (enum flp_diff_measure measure = 0; known && measure < FLP_DIFF_MEASURES; measure++) {
        struct flp_sample *sample = &known->figures[measure][intake->side];
        if (sample->runs > 0)
            sample->jitter = flp_jitter_of(blocks, measure, times ? times->pointer : NULL);
    }
}

static void take_blocks(struct intake *intake, const struct flp_digest *digest)
{
    for (size_t i = 0; i < digest->paths.count; i++) {
        const struct flp_path_sums *path = &digest->paths.at[i];
        index_times(intake, path_facet(path->source, path->sink), &path->latency);
    }
    for (size_t i = 0; i < digest->stages.count; i++)
        index_times(intake, stage_facet(digest->stages.at[i].stage), &digest->stages.at[i].self);
    const struct flp_block_sums *rows = digest->blocks.at;
    for (size_t first = 0, end = 0; first < digest->blocks.count; first = end) {
        while (end < digest->blocks.count &&
               flp_facet_key(rows[end].facet) == flp_facet_key(rows[first].facet))
            end++;
        take_series(intake, (struct flp_block_list){ rows + first, end - first });
    }
}

static void count_run(struct flp_diff_side *side, const struct flp_run *run,
                      const struct flp_health *health, bool is_damaged)
{
    side->runs++;
    side->weight = flp_add_saturating(side->weight, run->weight);
    side->damaged_runs += is_damaged;
    side->lossy_runs += health->lost_events || health->gap_open;
    side->lost_events = flp_add_saturating(side->lost_events, health->lost_events);
}

enum flp_status flp_differ_add(struct flp_differ *differ, enum flp_side side,
                               const struct flp_run *run, const struct flp_catalog *catalog,
                               const struct flp_digest *digest, bool is_damaged,
                               struct flp_error *err)
{
    struct flp_why why = { 0 };
    struct intake intake = { differ, side, (double)run->weight, catalog, .err = err };
    intake.status = flp_why_of_digest(&why, digest, catalog, 0, err);
    if (intake.status == FLP_OK) {
        take_times(&intake, &why.summary, digest);
        take_stages(&intake, &why.summary);
        /* A job's items are only its launches of kernels, which say nothing of how fast it is. */
        if (!flp_catalog_is_execution(catalog)) {
            take_paths(&intake, &why);
            take_all_drops(&intake, &why.summary);
        }
        if (differ->sides[side].runs == 0) {
            take_blocks(&intake, digest);
            adopt_streams(&intake);
        }
        if (!flp_differ_take_metadata(differ, side, &run->metadata))
            intake.status = flp_fail_memory(err);
        count_run(&differ->sides[side], run, &why.summary.health, is_damaged);
    }
    flp_map_free(&intake.times);
    flp_why_free(&why);
    return intake.status;
}

void flp_differ_free(struct flp_differ *differ)
{
    for (size_t i = 0; i < differ->evidence.count; i++)
        flp_keyed_free(&differ->evidence.at[i].causes);
    flp_keyed_free(&differ->evidence);
    for (size_t i = 0; i < differ->metadata.count; i++)
        flp_diff_key_free(&differ->metadata.at[i]);
    flp_keyed_free(&differ->metadata);
    for (int side = 0; side < FLP_SIDES; side++)
        flp_pairs_free(&differ->sides[side].caveats);
    flp_pairs_free(&differ->first_metadata);
}
