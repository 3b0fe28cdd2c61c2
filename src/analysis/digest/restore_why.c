#include "analysis/digest/restore.h"
#include "analysis/why/tally.h"

/* One for each of the summary's paths, and a last one that takes the rows of no path. */
struct tallies {
    FLP_KEYED(struct flp_tally) of_paths;
    struct flp_tally spare;
};

static struct flp_tally *tally_of(struct tallies *tallies, uint32_t source, uint32_t sink)
{
    struct flp_tally *tally = flp_keyed_find(&tallies->of_paths, flp_map_pair(source, sink));
    return tally && tally->path.items ? tally : &tallies->spare;
}

/* Saturated sums give no means, so their items count as left out. */
static bool begin_path(struct tallies *tallies, const struct flp_path_sums *sums)
{
    struct flp_tally *tally =
        flp_keyed_get(&tallies->of_paths, flp_map_pair(sums->source, sums->sink));
    const bool is_whole = sums->explained < UINT64_MAX && sums->explained_ns < UINT64_MAX;
    if (tally)
        tally->path = (struct flp_why_path){ .source = sums->source,
                                             .sink = sums->sink,
                                             .items = is_whole ? sums->explained : 0,
                                             .left_out = is_whole ? sums->left_out : sums->items,
                                             .total_ns = is_whole ? sums->explained_ns : 0,
                                             .is_saturated = !is_whole };
    return tally != NULL;
}

static bool load(struct tallies *tallies, const struct flp_digest *digest)
{
    bool ok = true;
    for (size_t i = 0; ok && i < digest->paths.count; i++)
        ok = begin_path(tallies, &digest->paths.at[i]);
    for (size_t i = 0; ok && i < digest->bands.count; i++) {
        const struct flp_band_sums *row = &digest->bands.at[i];
        ok = flp_tally_load_band(tally_of(tallies, row->source, row->sink), row);
    }
    for (size_t i = 0; ok && i < digest->causes.count; i++) {
        const struct flp_cause_sums *row = &digest->causes.at[i];
        ok = flp_tally_load_cause(tally_of(tallies, row->source, row->sink), row);
    }
    for (size_t i = 0; ok && i < digest->splits.count; i++) {
        const struct flp_split_sums *row = &digest->splits.at[i];
        ok = flp_tally_load_split(tally_of(tallies, row->source, row->sink), row);
    }
    return ok;
}

static bool restore_paths(struct flp_why *out, const struct flp_digest *digest)
{
    struct tallies tallies = { 0 };
    bool ok = load(&tallies, digest) && flp_array_reserve(&out->paths, out->summary.paths.count);
    for (size_t i = 0; ok && i < out->summary.paths.count; i++) {
        const struct flp_path_row *row = &out->summary.paths.at[i];
        struct flp_tally *tally =
            flp_keyed_get(&tallies.of_paths, flp_map_pair(row->source, row->sink));
        ok = tally && flp_tally_finish(tally);
        if (ok)
            out->paths.at[out->paths.count++] = flp_tally_take_path(tally);
    }
    for (size_t i = 0; i < tallies.of_paths.count; i++)
        flp_tally_free(&tallies.of_paths.at[i]);
    flp_keyed_free(&tallies.of_paths);
    flp_tally_free(&tallies.spare);
    return ok;
}

static struct flp_cpu_row cpu_row(const struct flp_cpu_sums *sums)
{
    const uint64_t all = sums->measured_ns < UINT64_MAX ? sums->measured_ns : 0;
    const double running = flp_ratio(sums->running_ns, all);
    const double ready = flp_ratio(sums->ready_ns, sums->ready_is_unknown ? 0 : all);
    const double rest = 1 - running - ready;
    return (struct flp_cpu_row){ sums->stage, running, ready, rest < 0 ? 0 : rest, (double)all };
}

static bool restore_remarks(struct flp_why *out, const struct flp_digest *digest)
{
    if (!flp_array_reserve(&out->throttles, digest->throttles.count) ||
        !flp_array_reserve(&out->repeats, digest->repeats.count) ||
        !flp_array_reserve(&out->cpu, digest->cpu.count))
        return false;
    for (size_t i = 0; i < digest->throttles.count; i++) {
        const struct flp_throttle_sums *sums = &digest->throttles.at[i];
        out->throttles.at[out->throttles.count++] =
            (struct flp_throttle_row){ sums->source, sums->sink, sums->stream, sums->stage,
                                       flp_mean_share(sums->blocked, sums->runs) };
    }
    for (size_t i = 0; i < digest->repeats.count; i++) {
        const struct flp_repeat_sums *sums = &digest->repeats.at[i];
        out->repeats.at[out->repeats.count++] =
            (struct flp_repeat_row){ sums->source, sums->stage, sums->uses, sums->repeats,
                                     sums->starved != 0 };
    }
    for (size_t i = 0; i < digest->cpu.count; i++)
        out->cpu.at[out->cpu.count++] = cpu_row(&digest->cpu.at[i]);
    return true;
}

enum flp_status flp_why_of_digest(struct flp_why *out, const struct flp_digest *digest,
                                  const struct flp_catalog *catalog, int64_t deadline,
                                  struct flp_error *err)
{
    *out = (struct flp_why){ .deadline = deadline };
    const enum flp_status status = flp_summary_of_digest(&out->summary, digest, catalog, err);
    if (status != FLP_OK)
        return status;
    return restore_paths(out, digest) && restore_remarks(out, digest) ? FLP_OK
                                                                      : flp_fail_memory(err);
}

static bool is_missed(uint32_t band, int64_t deadline)
{
    return band < FLP_HISTOGRAM_BUCKETS && flp_histogram_middle(band) > (uint64_t)deadline;
}

bool flp_digest_set_deadline(struct flp_digest *digest, int64_t deadline)
{
    const size_t bands = digest->bands.count, causes = digest->causes.count;
    if (!flp_array_reserve(&digest->bands, 2 * bands) ||
        !flp_array_reserve(&digest->causes, 2 * causes))
        return false;
    for (size_t i = 0; i < bands; i++)
        if (is_missed(digest->bands.at[i].band, deadline)) {
            digest->bands.at[digest->bands.count] = digest->bands.at[i];
            digest->bands.at[digest->bands.count++].band = FLP_BAND_MISSED;
        }
    for (size_t i = 0; i < causes; i++)
        if (is_missed(digest->causes.at[i].band, deadline)) {
            digest->causes.at[digest->causes.count] = digest->causes.at[i];
            digest->causes.at[digest->causes.count++].band = FLP_BAND_MISSED;
        }
    return true;
}
