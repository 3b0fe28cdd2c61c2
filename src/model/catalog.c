#include "model/catalog.h"

#include "base/text.h"
#include "model/features.h"

#include <stdio.h>
#include <stdlib.h>

#define MAX_PAIRS (UINT32_C(1) << 20)

static const struct flp_bytes no_text;

/* Sets `*changed` if the text differs. */
static bool set_text(char **text, struct flp_bytes value, bool *changed)
{
    if (*text && flp_text_equals(*text, value))
        return true;
    char *copy = flp_text_copy(value);
    if (!copy)
        return false;
    free(*text);
    *text = copy;
    *changed = true;
    return true;
}

static void free_name(struct flp_name *name)
{
    free(name->name);
    free(name->scope);
    free(name->type);
}

static bool fill_name(struct flp_catalog *catalog, struct flp_name *name,
                      const struct flp_declaration *declaration)
{
    struct flp_traits traits = declaration->traits;
    traits.flags |= name->traits.flags & FLP_NAME_SOURCE; /* a source in any process is one */
    bool changed =
        name->kind != declaration->kind || memcmp(&name->traits, &traits, sizeof traits) != 0;
    name->kind = declaration->kind;
    name->traits = traits;
    catalog->has_pooled_stages |= (traits.flags & FLP_NAME_POOLED) != 0;
    const bool copied = set_text(&name->name, declaration->name, &changed) &&
                        set_text(&name->scope, declaration->scope, &changed) &&
                        set_text(&name->type, declaration->type, &changed);
    if (changed)
        name->revision = ++catalog->revision;
    return copied;
}

static enum flp_status add_name(struct flp_catalog *catalog,
                                const struct flp_declaration *declaration, uint32_t *id,
                                struct flp_error *err)
{
    if (catalog->retired_names.count) {
        *id = catalog->retired_names.at[--catalog->retired_names.count];
        return fill_name(catalog, &catalog->names.at[*id], declaration) ? FLP_OK
                                                                        : flp_fail_memory(err);
    }
    if (catalog->names.count >= FLP_MAX_NAMES)
        return flp_fail(err, FLP_ERR_LIMIT, "more than %u names", FLP_MAX_NAMES);
    struct flp_name name = { 0 };
    if (!fill_name(catalog, &name, declaration) ||
        !flp_array_reserve(&catalog->names, catalog->names.count + 1)) {
        free_name(&name);
        return flp_fail_memory(err);
    }
    *id = (uint32_t)catalog->names.count;
    catalog->names.at[catalog->names.count++] = name;
    return FLP_OK;
}

/* Returns 0 if the name is new, and then `*key` is where to index it. */
static uint32_t find_name(const struct flp_catalog *catalog, const struct flp_declaration *wanted,
                          uint64_t *key)
{
    const uint64_t scope_hash = flp_hash(FLP_HASH_SEED + wanted->kind, wanted->scope);
    for (*key = flp_hash(scope_hash + wanted->scope.size, wanted->name) | 1;;
         *key += FLP_MAP_NEXT_HASH) {
        const struct flp_map_entry *entry = flp_map_find(&catalog->name_index, *key);
        if (!entry)
            return 0;
        const struct flp_name *name = &catalog->names.at[entry->index];
        if (name->kind == wanted->kind && flp_text_equals(name->name, wanted->name) &&
            flp_text_equals(name->scope, wanted->scope))
            return (uint32_t)entry->index;
    }
}

uint32_t flp_catalog_find(const struct flp_catalog *catalog, const struct flp_declaration *wanted)
{
    return find_name(catalog, wanted, &(uint64_t){ 0 });
}

enum flp_status flp_catalog_declare(struct flp_catalog *catalog,
                                    const struct flp_declaration *declaration, uint32_t *id,
                                    struct flp_error *err)
{
    uint64_t key;
    const uint32_t known = find_name(catalog, declaration, &key);
    const bool is_placeholder = *id && catalog->names.at[*id].kind == FLP_NAME_UNKNOWN;
    if (!is_placeholder)
        *id = known;
    if (*id == 0) {
        const enum flp_status status = add_name(catalog, declaration, id, err);
        if (status != FLP_OK)
            return status;
    } else if (!fill_name(catalog, &catalog->names.at[*id], declaration)) {
        return flp_fail_memory(err);
    }
    if (known)
        return FLP_OK;
    struct flp_map_entry *entry = flp_map_insert(&catalog->name_index, key);
    if (!entry)
        return flp_fail_memory(err);
    entry->index = *id;
    return FLP_OK;
}

/* A name whose declaration was lost is nobody's namesake, so it becomes "none". */
static enum flp_status adopt_as(struct flp_catalog *catalog, const struct flp_name *name,
                                const struct flp_traits *traits, uint32_t *id,
                                struct flp_error *err)
{
    struct flp_declaration declaration = { .kind = name->kind,
                                           .name = flp_bytes_of(name->name),
                                           .scope = flp_bytes_of(name->scope),
                                           .type = flp_bytes_of(name->type) };
    uint64_t key;
    *id = name->kind == FLP_NAME_UNKNOWN ? 0 : find_name(catalog, &declaration, &key);
    if (name->kind == FLP_NAME_UNKNOWN || (*id && !traits))
        return FLP_OK;
    declaration.traits = traits ? *traits : (struct flp_traits){ .flags = name->traits.flags };
    return flp_catalog_declare(catalog, &declaration, id, err);
}

enum flp_status flp_catalog_adopt(struct flp_catalog *catalog, const struct flp_catalog *other,
                                  uint32_t other_id, uint32_t *id, struct flp_error *err)
{
    const struct flp_name *names = other->names.at, *name = &names[other_id];
    struct flp_traits traits = name->traits;
    enum flp_status status = adopt_as(catalog, &names[traits.from], NULL, &traits.from, err);
    if (status == FLP_OK)
        status = adopt_as(catalog, &names[traits.to], NULL, &traits.to, err);
    return status == FLP_OK ? adopt_as(catalog, name, &traits, id, err) : status;
}

void flp_catalog_hold(struct flp_catalog *catalog, uint32_t id)
{
    catalog->names.at[id].holders++;
    catalog->names.at[id].is_abandoned = false;
}

void flp_catalog_let_go(struct flp_catalog *catalog, uint32_t id)
{
    if (id)
        catalog->names.at[id].is_abandoned = --catalog->names.at[id].holders == 0;
}

bool flp_catalog_retire_name(struct flp_catalog *catalog, uint32_t id)
{
    struct flp_name *name = &catalog->names.at[id];
    const struct flp_declaration known = { .kind = name->kind,
                                           .name = flp_bytes_of(name->name),
                                           .scope = flp_bytes_of(name->scope) };
    uint64_t key;
    /* A name that collided with this one is found only by way of it. */
    if (find_name(catalog, &known, &key) != id ||
        flp_map_find(&catalog->name_index, key + FLP_MAP_NEXT_HASH))
        return true;
    uint32_t *slot = flp_array_push(&catalog->retired_names);
    if (!slot)
        return false;
    *slot = id;
    flp_map_remove(&catalog->name_index, flp_map_find(&catalog->name_index, key));
    *name = (struct flp_name){ .name = name->name, .scope = name->scope, .type = name->type };
    return true;
}

bool flp_catalog_retire_track(struct flp_catalog *catalog, uint32_t id)
{
    return flp_array_add(&catalog->retired_tracks, id);
}

enum flp_status flp_catalog_placeholder(struct flp_catalog *catalog, uint32_t *id,
                                        struct flp_error *err)
{
    char name[32];
    (void)snprintf(name, sizeof name, "(unknown %zu)", catalog->names.count);
    return add_name(catalog, &(struct flp_declaration){ .name = flp_bytes_of(name) }, id, err);
}

enum flp_status flp_catalog_set_track(struct flp_catalog *catalog, uint32_t *id, uint64_t pid,
                                      uint64_t tid, struct flp_bytes name, struct flp_bytes process,
                                      struct flp_error *err)
{
    if (*id == 0 && catalog->retired_tracks.count)
        *id = catalog->retired_tracks.at[--catalog->retired_tracks.count];
    if (*id == 0 && catalog->tracks.count >= FLP_MAX_TRACKS)
        return flp_fail(err, FLP_ERR_LIMIT, "more than %u threads", FLP_MAX_TRACKS);
    struct flp_track fresh = { 0 };
    struct flp_track *track = *id ? &catalog->tracks.at[*id] : &fresh;
    bool changed = track->pid != pid || track->tid != tid;
    track->pid = pid;
    track->tid = tid;
    if (!set_text(&track->name, name, &changed) || !set_text(&track->process, process, &changed) ||
        (*id == 0 && !flp_array_reserve(&catalog->tracks, catalog->tracks.count + 1))) {
        free(fresh.name);
        free(fresh.process);
        return flp_fail_memory(err);
    }
    if (changed)
        track->revision = ++catalog->revision;
    if (*id == 0) {
        *id = (uint32_t)catalog->tracks.count;
        catalog->tracks.at[catalog->tracks.count++] = fresh;
    }
    return FLP_OK;
}

void flp_catalog_place_track(struct flp_catalog *catalog, uint32_t id, uint32_t rank,
                             uint32_t flags)
{
    struct flp_track *track = &catalog->tracks.at[id];
    if (track->rank != rank || track->flags != flags)
        track->revision = ++catalog->revision;
    track->rank = rank;
    track->flags = flags;
}

static bool has_key(const struct flp_catalog *catalog, struct flp_bytes key)
{
    char *text = flp_text_copy(key);
    const bool found = text && flp_catalog_metadata(catalog, text);
    free(text);
    return found;
}

enum flp_status flp_catalog_set_metadata(struct flp_catalog *catalog, struct flp_bytes key,
                                         struct flp_bytes value, struct flp_error *err)
{
    if (catalog->metadata.count >= MAX_PAIRS && !has_key(catalog, key))
        return flp_fail(err, FLP_ERR_LIMIT, "more than %u pairs of metadata", MAX_PAIRS);
    struct flp_pair *pair = flp_pairs_set(&catalog->metadata, key, value);
    if (pair && pair->revision == 0)
        pair->revision = ++catalog->revision;
    return pair ? FLP_OK : flp_fail_memory(err);
}

enum flp_status flp_catalog_set_pairs(struct flp_catalog *catalog, const struct flp_pairs *pairs,
                                      struct flp_error *err)
{
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < pairs->count; i++)
        status = flp_catalog_set_metadata(catalog, flp_bytes_of(pairs->at[i].key),
                                          flp_bytes_of(pairs->at[i].value), err);
    return status;
}

bool flp_catalog_is_profile(const struct flp_catalog *catalog)
{
    return flp_catalog_metadata(catalog, FLP_FEATURE_WAITS) != NULL;
}

bool flp_catalog_is_from_api(const struct flp_catalog *catalog)
{
    const char *how = flp_catalog_metadata(catalog, FLP_FEATURE_INSTRUMENTATION);
    return how && strcmp(how, "api") == 0;
}

bool flp_catalog_is_execution(const struct flp_catalog *catalog)
{
    return flp_catalog_metadata(catalog, FLP_FEATURE_EXECUTION) != NULL;
}

bool flp_catalog_put(struct flp_catalog *catalog, const char *key, const char *value)
{
    return flp_catalog_set_metadata(catalog, flp_bytes_of(key), flp_bytes_of(value), NULL) ==
           FLP_OK;
}

bool flp_catalog_put_all(struct flp_catalog *catalog, const struct flp_pairs *pairs)
{
    return flp_catalog_set_pairs(catalog, pairs, NULL) == FLP_OK;
}

const char *flp_catalog_metadata(const struct flp_catalog *catalog, const char *key)
{
    return flp_pairs_get(&catalog->metadata, key);
}

enum flp_status flp_catalog_add_histogram(struct flp_catalog *catalog, struct flp_binned *histogram,
                                          struct flp_error *err)
{
    struct flp_binned taken = *histogram;
    memset(&histogram->buckets, 0, sizeof histogram->buckets);
    const bool has_room = catalog->histograms.count < FLP_MAX_HISTOGRAMS;
    struct flp_binned *slot =
        has_room && !catalog->is_excerpt ? flp_array_push(&catalog->histograms) : NULL;
    if (slot) {
        taken.revision = ++catalog->revision;
        *slot = taken;
        return FLP_OK;
    }
    free(taken.buckets.at);
    if (!has_room)
        return flp_fail(err, FLP_ERR_LIMIT, "more than %u histograms", FLP_MAX_HISTOGRAMS);
    return catalog->is_excerpt ? FLP_OK : flp_fail_memory(err);
}

enum flp_status flp_catalog_init(struct flp_catalog *catalog, struct flp_error *err)
{
    *catalog = (struct flp_catalog){ 0 };
    const struct flp_declaration none = { .name = flp_bytes_of("(unknown)") };
    uint32_t name = 0, track = 0;
    enum flp_status status = add_name(catalog, &none, &name, err);
    if (status == FLP_OK)
        status = flp_catalog_set_track(catalog, &track, 0, 0, none.name, no_text, err);
    if (status != FLP_OK)
        flp_catalog_free(catalog);
    return status;
}

void flp_catalog_free(struct flp_catalog *catalog)
{
    for (size_t i = 0; i < catalog->names.count; i++)
        free_name(&catalog->names.at[i]);
    for (size_t i = 0; i < catalog->tracks.count; i++) {
        free(catalog->tracks.at[i].name);
        free(catalog->tracks.at[i].process);
    }
    for (size_t i = 0; i < catalog->histograms.count; i++)
        free(catalog->histograms.at[i].buckets.at);
    free(catalog->histograms.at);
    free(catalog->retired_names.at);
    free(catalog->retired_tracks.at);
    free(catalog->names.at);
    free(catalog->tracks.at);
    flp_pairs_free(&catalog->metadata);
    flp_digest_free(&catalog->digest);
    flp_map_free(&catalog->name_index);
    *catalog = (struct flp_catalog){ 0 };
}
