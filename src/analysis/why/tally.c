#include "analysis/why/tally.h"

#define TAIL_SHARE 0.01

size_t flp_tally_cause(struct flp_tally *tally, struct flp_cause cause)
{
    const uint64_t key = flp_map_pair(cause.kind, cause.stage);
    struct flp_map_entry *entry = flp_map_find(&tally->cause_index, key);
    if (entry)
        return entry->index;
    if (flp_array_reserve(&tally->path.causes, tally->path.causes.count + 1))
        entry = flp_map_insert(&tally->cause_index, key);
    if (!entry)
        return SIZE_MAX;
    entry->index = tally->path.causes.count++;
    tally->path.causes.at[entry->index] =
        (struct flp_cause_row){ .stage = cause.stage, .kind = cause.kind };
    return entry->index;
}

struct flp_sums *flp_tally_bucket(struct flp_tally *tally, uint32_t bucket)
{
    struct flp_sums *sums = flp_keyed_get(&tally->buckets, flp_map_pair(0, bucket));
    if (sums)
        sums->bucket = bucket;
    return sums;
}

bool flp_split_add(struct flp_split *split, uint32_t id, uint64_t ns)
{
    size_t i = 0;
    while (i < split->count && split->at[i].id != id)
        i++;
    if (!flp_array_cover(split, i))
        return false;
    split->at[i] = (struct flp_split_share){ id, flp_add_saturating(split->at[i].ns, ns) };
    return true;
}

bool flp_tally_latency(struct flp_tally *tally, const struct flp_parts *parts, int64_t latency,
                       bool missed)
{
    struct flp_sums *sums = flp_tally_bucket(tally, flp_histogram_bucket((uint64_t)latency));
    if (!sums)
        return false;
    sums->items++;
    tally->missed.items += missed;
    tally->path.items++;
    tally->path.total_ns = flp_add_saturating(tally->path.total_ns, (uint64_t)latency);
    for (size_t i = 0; i < parts->count; i++) {
        const struct flp_part *part = &parts->at[i];
        const size_t index = flp_tally_cause(tally, part->cause);
        const uint64_t ns = (uint64_t)part->ns;
        if (!flp_sums_add(sums, index, ns) || (missed && !flp_sums_add(&tally->missed, index, ns)))
            return false;
        struct flp_cause_row *row = &tally->path.causes.at[index];
        row->total_ns = flp_add_saturating(row->total_ns, ns);
        if ((part->stream && !flp_split_add(&row->streams, part->stream, ns)) ||
            (part->cause.awaited && !flp_split_add(&row->awaited, part->cause.awaited, ns)))
            return false;
    }
    return true;
}

bool flp_tally_lag(struct flp_tally *tally, const struct flp_parts *parts)
{
    tally->lag.items++;
    for (size_t i = 0; i < parts->count; i++)
        if (!flp_sums_add(&tally->lag, flp_tally_cause(tally, parts->at[i].cause),
                          (uint64_t)parts->at[i].ns))
            return false;
    return true;
}

bool flp_id_set_has(const struct flp_id_set *set, uint32_t id)
{
    for (size_t i = set->count; i-- > 0;)
        if (set->at[i] == id)
            return true;
    return false;
}

/* A path served by a new thread for each item has no thread that anything could throttle. */
static bool add_to_set(struct flp_id_set *set, uint32_t id)
{
    enum { MAX_IDS = 64 };
    if (!id || set->count == MAX_IDS || flp_id_set_has(set, id))
        return true;
    return flp_array_add(set, id);
}

bool flp_tally_route(struct flp_tally *tally, const struct flp_leg *trail)
{
    for (const struct flp_leg *leg = trail; leg; leg = leg->previous)
        if (!add_to_set(&tally->tracks, leg->track) || !add_to_set(&tally->streams, leg->stream))
            return false;
    return true;
}

/* Rounds the running sum, not each mean, so that the causes' means add up to the path's. */
static void set_means(struct flp_why_path *path, enum flp_group group, const long double *ns,
                      long double items)
{
    long double sum = 0;
    int64_t assigned = 0;
    for (size_t i = 0; i < path->causes.count; i++) {
        sum += ns[i];
        const int64_t so_far = items > 0 ? llroundl(fminl(sum / items, FLP_TIME_LIMIT)) : 0;
        path->causes.at[i].mean_ns[group] = items > 0 ? so_far - assigned : FLP_UNKNOWN;
        assigned = so_far;
    }
    path->mean_ns[group] = items > 0 ? assigned : FLP_UNKNOWN;
}

/* The means over the items of rank `from` to `to` among `sums`, which are in order. A bucket that
 * straddles either end counts in proportion. */
static void average(struct flp_tally *tally, enum flp_group group, const struct flp_sums *sums,
                    size_t count, long double from, long double to, long double *scratch)
{
    for (size_t i = 0; i < tally->path.causes.count; i++)
        scratch[i] = 0;
    long double rank = 0;
    for (size_t at = 0; at < count; at++) {
        const long double items = (long double)sums[at].items;
        const long double inside = fminl(rank + items, to) - fmaxl(rank, from);
        for (size_t i = 0; inside > 0 && i < sums[at].ns.count; i++)
            scratch[i] += (long double)sums[at].ns.at[i] * (inside / items);
        rank += items;
    }
    set_means(&tally->path, group, scratch, to - from);
}

static int by_bucket(const void *left, const void *right)
{
    return FLP_COMPARE(((const struct flp_sums *)left)->bucket,
                       ((const struct flp_sums *)right)->bucket);
}

void flp_tally_sort_buckets(struct flp_tally *tally)
{
    flp_array_sort(&tally->buckets, by_bucket);
}

static int by_total(const void *left, const void *right)
{
    const struct flp_cause_row *a = left, *b = right;
    if (a->mean_ns[FLP_GROUP_ALL] != b->mean_ns[FLP_GROUP_ALL])
        return FLP_COMPARE(b->mean_ns[FLP_GROUP_ALL], a->mean_ns[FLP_GROUP_ALL]);
    return a->stage != b->stage ? FLP_COMPARE(a->stage, b->stage) : FLP_COMPARE(a->kind, b->kind);
}

static int by_share(const void *left, const void *right)
{
    const struct flp_split_share *a = left, *b = right;
    return a->ns != b->ns ? FLP_COMPARE(b->ns, a->ns) : FLP_COMPARE(a->id, b->id);
}

bool flp_tally_finish(struct flp_tally *tally)
{
    struct flp_why_path *path = &tally->path;
    long double *scratch = calloc(path->causes.count + 1, sizeof *scratch);
    if (!scratch)
        return false;
    flp_tally_sort_buckets(tally);
    const struct flp_sums *buckets = tally->buckets.at;
    const size_t count = tally->buckets.count;
    const long double items = (long double)path->items;
    const long double tail = fminl(items, fmaxl(floorl(items * TAIL_SHARE), 1));
    average(tally, FLP_GROUP_ALL, buckets, count, 0, items, scratch);
    average(tally, FLP_GROUP_TYPICAL, buckets, count, items / 4, items * 3 / 4, scratch);
    average(tally, FLP_GROUP_TAIL, buckets, count, items - tail, items, scratch);
    average(tally, FLP_GROUP_MISSED, &tally->missed, 1, 0, (long double)tally->missed.items,
            scratch);
    average(tally, FLP_GROUP_LAG, &tally->lag, 1, 0, (long double)tally->lag.items, scratch);
    free(scratch);

    path->missed = tally->missed.items;
    flp_array_sort(&path->causes, by_total);
    for (size_t i = 0; i < path->causes.count; i++) {
        flp_array_sort(&path->causes.at[i].streams, by_share);
        flp_array_sort(&path->causes.at[i].awaited, by_share);
    }
    return true;
}

struct flp_why_path flp_tally_take_path(struct flp_tally *tally)
{
    const struct flp_why_path path = tally->path;
    tally->path = (struct flp_why_path){ 0 };
    return path;
}

void flp_tally_free(struct flp_tally *tally)
{
    flp_why_path_free(&tally->path);
    flp_map_free(&tally->cause_index);
    for (size_t i = 0; i < tally->buckets.count; i++)
        free(tally->buckets.at[i].ns.at);
    flp_keyed_free(&tally->buckets);
    free(tally->missed.ns.at);
    free(tally->lag.ns.at);
    free(tally->tracks.at);
    free(tally->streams.at);
}
