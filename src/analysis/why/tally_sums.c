/* A tally as rows of a digest, and back. */
#include "analysis/why/tally.h"

static bool store_band(const struct flp_why_path *path, const struct flp_sums *sums, uint32_t band,
                       struct flp_digest *out)
{
    struct flp_band_sums *row = sums->items ? flp_array_push(&out->bands) : NULL;
    if (row)
        *row = (struct flp_band_sums){ path->source, path->sink, band, sums->items };
    return row || !sums->items;
}

static bool store_time(struct flp_cause_sums cause, const struct flp_sums *sums, size_t index,
                       uint32_t band, struct flp_digest *out)
{
    cause.band = band;
    cause.ns = index < sums->ns.count ? sums->ns.at[index] : 0;
    /* Every cause has its row for lag, so that one with no time at all is kept too. */
    if (cause.ns == 0 && band != FLP_BAND_LAG)
        return true;
    return flp_array_add(&out->causes, cause);
}

static bool store_split(const struct flp_cause_sums *cause, const struct flp_split *split,
                        bool is_awaited, struct flp_digest *out)
{
    if (!flp_array_reserve(&out->splits, out->splits.count + split->count))
        return false;
    for (size_t i = 0; i < split->count; i++)
        out->splits.at[out->splits.count++] =
            (struct flp_split_sums){ cause->source, cause->sink,     cause->stage,   cause->kind,
                                     is_awaited,    split->at[i].id, split->at[i].ns };
    return true;
}

static bool store_cause(const struct flp_tally *tally, size_t index, struct flp_digest *out)
{
    const struct flp_cause_row *row = &tally->path.causes.at[index];
    const struct flp_cause_sums cause = { .source = tally->path.source,
                                          .sink = tally->path.sink,
                                          .stage = row->stage,
                                          .kind = row->kind };
    for (size_t i = 0; i < tally->buckets.count; i++)
        if (!store_time(cause, &tally->buckets.at[i], index, tally->buckets.at[i].bucket, out))
            return false;
    return store_time(cause, &tally->lag, index, FLP_BAND_LAG, out) &&
           store_time(cause, &tally->missed, index, FLP_BAND_MISSED, out) &&
           store_split(&cause, &row->streams, false, out) &&
           store_split(&cause, &row->awaited, true, out);
}

bool flp_tally_store(struct flp_tally *tally, struct flp_digest *out)
{
    flp_tally_sort_buckets(tally);
    bool ok = store_band(&tally->path, &tally->lag, FLP_BAND_LAG, out) &&
              store_band(&tally->path, &tally->missed, FLP_BAND_MISSED, out);
    for (size_t i = 0; ok && i < tally->buckets.count; i++)
        ok = store_band(&tally->path, &tally->buckets.at[i], tally->buckets.at[i].bucket, out);
    for (size_t i = 0; ok && i < tally->path.causes.count; i++)
        ok = store_cause(tally, i, out);
    return ok;
}

static struct flp_sums *sums_of(struct flp_tally *tally, uint32_t band)
{
    if (band == FLP_BAND_LAG || band == FLP_BAND_MISSED)
        return band == FLP_BAND_LAG ? &tally->lag : &tally->missed;
    return flp_tally_bucket(tally, FLP_MIN(band, FLP_HISTOGRAM_BUCKETS - 1));
}

/* Kinds from a newer release count as unknown. */
static size_t index_of(struct flp_tally *tally, uint32_t stage, uint32_t kind)
{
    return flp_tally_cause(
        tally, (struct flp_cause){ .kind = FLP_MIN(kind, FLP_CAUSE_UNKNOWN), .stage = stage });
}

bool flp_tally_load_band(struct flp_tally *tally, const struct flp_band_sums *row)
{
    struct flp_sums *sums = sums_of(tally, row->band);
    if (sums)
        sums->items = flp_add_saturating(sums->items, row->items);
    return sums != NULL;
}

bool flp_tally_load_cause(struct flp_tally *tally, const struct flp_cause_sums *row)
{
    const size_t index = index_of(tally, row->stage, row->kind);
    struct flp_sums *sums = sums_of(tally, row->band);
    if (!sums || !flp_sums_add(sums, index, row->ns))
        return false;
    uint64_t *total_ns = &tally->path.causes.at[index].total_ns;
    *total_ns = flp_add_saturating(*total_ns, row->band < FLP_BAND_LAG ? row->ns : 0);
    return true;
}

bool flp_tally_load_split(struct flp_tally *tally, const struct flp_split_sums *row)
{
    const size_t index = index_of(tally, row->stage, row->kind);
    if (index == SIZE_MAX)
        return false;
    struct flp_cause_row *cause = &tally->path.causes.at[index];
    return flp_split_add(row->is_awaited ? &cause->awaited : &cause->streams, row->place, row->ns);
}
