#include "analysis/digest/pool.h"

#include "analysis/digest/adder.h"
#include "base/keyed.h"
#include "model/digest_schema.h"
#include "model/features.h"

#include <stdio.h>

/* More threads than this with one name and one main stage share a row, so that a program which
 * starts a thread for each item has a small digest too. */
#define MAX_THREADS_ALIKE 64

struct alike {
    uint32_t tracks[MAX_THREADS_ALIKE]; /* busiest first; 0 where there is none yet */
    size_t run, taken;                  /* by the run that was added last */
};

struct flp_pool {
    struct flp_catalog *out;
    struct flp_catalog gathered; /* with its ids in the order in which the runs brought them */
    struct flp_digest_adder adder;
    FLP_KEYED(struct alike) threads;
    FLP_ARRAY(uint32_t) names, tracks; /* what the present run's ids stand for */
    struct flp_pairs shared, of_any;
    size_t runs;
};

struct flp_pool *flp_pool_new(struct flp_catalog *catalog)
{
    struct flp_pool *pool = calloc(1, sizeof *pool);
    if (!pool || flp_catalog_init(&pool->gathered, NULL) != FLP_OK) {
        free(pool);
        return NULL;
    }
    pool->out = catalog;
    pool->adder.digest = &pool->gathered.digest;
    return pool;
}

/* What is true of the sum if it is true of any part. */
static bool is_contagious(const char *key)
{
    return flp_is_caveat(key) || strcmp(key, FLP_FEATURE_WAITS) == 0 ||
           strcmp(key, FLP_FEATURE_LOSSES) == 0 || strcmp(key, FLP_FEATURE_NAMES_REFUSED) == 0;
}

static bool note_clash(struct flp_pool *pool, const struct flp_pairs *metadata)
{
    const char *reason = flp_features_clash(&pool->shared, metadata);
    char sentence[256];
    (void)snprintf(sentence, sizeof sentence, "These runs do not mix well, as %s.",
                   reason ? reason : "");
    return !reason || flp_pairs_get(&pool->of_any, FLP_FEATURE_MIXED) ||
           flp_pairs_put(&pool->of_any, FLP_FEATURE_MIXED, sentence);
}

static bool add_metadata(struct flp_pool *pool, const struct flp_pairs *metadata)
{
    bool ok = pool->runs ? note_clash(pool, metadata) : flp_pairs_put_all(&pool->shared, metadata);
    for (size_t i = 0; ok && i < metadata->count; i++) {
        const struct flp_pair *pair = &metadata->at[i];
        if (!is_contagious(pair->key))
            continue;
        const char *known = flp_pairs_get(&pool->of_any, pair->key);
        if (!known || strcmp(pair->value, known) < 0)
            ok = flp_pairs_put(&pool->of_any, pair->key, pair->value);
    }
    struct flp_pairs kept = { 0 };
    for (size_t i = 0; ok && i < pool->shared.count; i++) {
        const struct flp_pair *pair = &pool->shared.at[i];
        const char *value = flp_pairs_get(metadata, pair->key);
        ok = !value || strcmp(value, pair->value) != 0 || flp_pairs_put(&kept, pair->key, value);
    }
    flp_pairs_free(&pool->shared);
    pool->shared = kept;
    return ok;
}

/* Ids of the process and the thread are kept only while they are those of one thread. */
static enum flp_status adopt_track(struct flp_catalog *catalog, const struct flp_track *track,
                                   uint32_t *id, struct flp_error *err)
{
    if (*id) {
        struct flp_track *known = &catalog->tracks.at[*id];
        known->pid = known->pid == track->pid ? track->pid : 0;
        known->tid = known->tid == track->tid ? track->tid : 0;
        return FLP_OK;
    }
    const enum flp_status status =
        flp_catalog_set_track(catalog, id, track->pid, track->tid, flp_bytes_of(track->name),
                              flp_bytes_of(track->process), err);
    if (status == FLP_OK)
        flp_catalog_place_track(catalog, *id, track->rank, track->flags);
    return status;
}

static enum flp_status adopt_thread(struct flp_pool *pool, const struct flp_track *track,
                                    const struct flp_thread_sums *row, struct flp_error *err)
{
    const uint64_t seed = FLP_HASH_SEED + flp_map_pair(track->rank, pool->names.at[row->top_stage]);
    const uint64_t hash =
        flp_hash(flp_hash(seed, flp_bytes_of(track->process)) + 1, flp_bytes_of(track->name));
    struct alike *alike = flp_keyed_get(&pool->threads, hash | 1);
    if (!alike)
        return flp_fail_memory(err);
    alike->taken = alike->run == pool->runs ? alike->taken : 0;
    alike->run = pool->runs;
    uint32_t *id = &alike->tracks[FLP_MIN(alike->taken, MAX_THREADS_ALIKE - 1)];
    alike->taken++;
    const enum flp_status status = adopt_track(&pool->gathered, track, id, err);
    pool->tracks.at[row->track] = *id;
    return status;
}

static enum flp_status adopt_ids(struct flp_pool *pool, const struct flp_catalog *catalog,
                                 const struct flp_digest *digest, struct flp_error *err)
{
    if (!flp_array_cover(&pool->names, catalog->names.count) ||
        !flp_array_cover(&pool->tracks, catalog->tracks.count))
        return flp_fail_memory(err);
    enum flp_status status = FLP_OK;
    for (uint32_t id = 1; status == FLP_OK && id < catalog->names.count; id++)
        status = flp_catalog_adopt(&pool->gathered, catalog, id, &pool->names.at[id], err);
    for (size_t i = 0; status == FLP_OK && i < digest->threads.count; i++) {
        const struct flp_thread_sums *row = &digest->threads.at[i];
        status = adopt_thread(pool, &catalog->tracks.at[row->track], row, err);
    }
    return status;
}

enum flp_status flp_pool_add(struct flp_pool *pool, const struct flp_run *run,
                             const struct flp_catalog *catalog, const struct flp_digest *digest,
                             struct flp_error *err)
{
    const enum flp_status status = adopt_ids(pool, catalog, digest, err);
    if (status != FLP_OK)
        return status;
    const struct flp_id_map ids = { pool->names.at, pool->tracks.at };
    if (!flp_digest_add(&pool->adder, digest, ids, run->weight, pool->runs == 0) ||
        !add_metadata(pool, &run->metadata))
        return flp_fail_memory(err);
    pool->runs++;
    return FLP_OK;
}

static int by_name(const void *left, const void *right, void *names)
{
    const struct flp_name *a = (struct flp_name *)names + *(const uint32_t *)left;
    const struct flp_name *b = (struct flp_name *)names + *(const uint32_t *)right;
    if (a->kind != b->kind)
        return FLP_COMPARE(a->kind, b->kind);
    const int order = strverscmp(a->name, b->name);
    return order ? order : strverscmp(a->scope, b->scope);
}

/* Ties between rows, and the rounding of means, follow the ids. */
static enum flp_status hand_over_names(struct flp_pool *pool, struct flp_error *err)
{
    const struct flp_catalog *gathered = &pool->gathered;
    const size_t count = gathered->names.count;
    uint32_t *order = calloc(count, sizeof *order);
    enum flp_status status =
        order && flp_array_cover(&pool->names, count) ? FLP_OK : flp_fail_memory(err);
    for (uint32_t id = 0; status == FLP_OK && id < count; id++)
        order[id] = id;
    if (status == FLP_OK && pool->runs > 1)
        qsort_r(order, count, sizeof *order, by_name, gathered->names.at);
    for (size_t i = 0; status == FLP_OK && i < count; i++)
        status = flp_catalog_adopt(pool->out, gathered, order[i], &pool->names.at[order[i]], err);
    free(order);
    return status;
}

static enum flp_status hand_over_tracks(struct flp_pool *pool, struct flp_error *err)
{
    const struct flp_catalog *gathered = &pool->gathered;
    enum flp_status status =
        flp_array_cover(&pool->tracks, gathered->tracks.count) ? FLP_OK : flp_fail_memory(err);
    for (size_t id = 1; status == FLP_OK && id < gathered->tracks.count; id++) {
        pool->tracks.at[id] = 0;
        status = adopt_track(pool->out, &gathered->tracks.at[id], &pool->tracks.at[id], err);
    }
    return status;
}

static bool hand_over_sums(struct flp_pool *pool)
{
    struct flp_digest *digest = &pool->out->digest;
    struct flp_digest_adder adder = { .digest = digest };
    const struct flp_id_map ids = { pool->names.at, pool->tracks.at };
    const bool ok = flp_digest_add(&adder, &pool->gathered.digest, ids, 1, pool->runs == 1);
    flp_digest_adder_free(&adder);
    if (pool->runs > 1)
        flp_digest_sort(digest);
    return ok && (flp_digest_largest_sum(digest) < INT64_MAX ||
                  flp_pairs_put(&pool->of_any, FLP_FEATURE_SATURATED,
                                "Some weighted sums saturate: they are too low, and figures that "
                                "follow from them are unknown. Use smaller weights."));
}

enum flp_status flp_pool_finish(struct flp_pool *pool, struct flp_error *err)
{
    enum flp_status status = hand_over_names(pool, err);
    if (status == FLP_OK)
        status = hand_over_tracks(pool, err);
    if (status == FLP_OK &&
        !(hand_over_sums(pool) && flp_pairs_put_all(&pool->shared, &pool->of_any)))
        status = flp_fail_memory(err);
    return status == FLP_OK ? flp_catalog_set_pairs(pool->out, &pool->shared, err) : status;
}

void flp_pool_free(struct flp_pool *pool)
{
    if (!pool)
        return;
    flp_catalog_free(&pool->gathered);
    flp_digest_adder_free(&pool->adder);
    flp_keyed_free(&pool->threads);
    free(pool->names.at);
    free(pool->tracks.at);
    flp_pairs_free(&pool->shared);
    flp_pairs_free(&pool->of_any);
    free(pool);
}
