#include "model/catalog.h"

#include "base/text.h"

#include <stdio.h>
#include <stdlib.h>

/* The indices map a hash to an entry. On a collision the next odd key is tried. */
#define NEXT_KEY 2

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
    for (*key = flp_hash(scope_hash + wanted->scope.size, wanted->name) | 1;; *key += NEXT_KEY) {
        const struct flp_map_entry *entry = flp_map_find(&catalog->name_index, *key);
        if (!entry)
            return 0;
        const struct flp_name *name = &catalog->names.at[entry->index];
        if (name->kind == wanted->kind && flp_text_equals(name->name, wanted->name) &&
            flp_text_equals(name->scope, wanted->scope))
            return (uint32_t)entry->index;
    }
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
        flp_map_find(&catalog->name_index, key + NEXT_KEY))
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
    uint32_t *slot = flp_array_push(&catalog->retired_tracks);
    if (slot)
        *slot = id;
    return slot != NULL;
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

/* Returns NULL if the key is new, and then `*index_key` is where to index it. */
static struct flp_pair *find_pair(const struct flp_catalog *catalog, struct flp_bytes key,
                                  uint64_t *index_key)
{
    for (*index_key = flp_hash(FLP_HASH_SEED, key) | 1;; *index_key += NEXT_KEY) {
        const struct flp_map_entry *entry = flp_map_find(&catalog->key_index, *index_key);
        if (!entry)
            return NULL;
        if (flp_text_equals(catalog->metadata.at[entry->index].key, key))
            return &catalog->metadata.at[entry->index];
    }
}

static struct flp_pair *add_pair(struct flp_catalog *catalog, struct flp_bytes key,
                                 uint64_t index_key)
{
    const struct flp_pair pair = { flp_text_copy(key), flp_text_copy(no_text),
                                   ++catalog->revision };
    struct flp_map_entry *entry = NULL;
    if (pair.key && pair.value &&
        flp_array_reserve(&catalog->metadata, catalog->metadata.count + 1))
        entry = flp_map_insert(&catalog->key_index, index_key);
    if (!entry) {
        free(pair.key);
        free(pair.value);
        return NULL;
    }
    entry->index = catalog->metadata.count++;
    catalog->metadata.at[entry->index] = pair;
    return &catalog->metadata.at[entry->index];
}

enum flp_status flp_catalog_set_metadata(struct flp_catalog *catalog, struct flp_bytes key,
                                         struct flp_bytes value, struct flp_error *err)
{
    uint64_t index_key;
    struct flp_pair *pair = find_pair(catalog, key, &index_key);
    if (!pair)
        pair = add_pair(catalog, key, index_key);
    bool changed = false;
    if (!pair || !set_text(&pair->value, value, &changed))
        return flp_fail_memory(err);
    if (changed)
        pair->revision = ++catalog->revision;
    return FLP_OK;
}

const char *flp_catalog_metadata(const struct flp_catalog *catalog, const char *key)
{
    uint64_t index_key;
    const struct flp_pair *pair = find_pair(catalog, flp_bytes_of(key), &index_key);
    return pair ? pair->value : NULL;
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
    for (size_t i = 0; i < catalog->metadata.count; i++) {
        free(catalog->metadata.at[i].key);
        free(catalog->metadata.at[i].value);
    }
    for (size_t i = 0; i < catalog->histograms.count; i++)
        free(catalog->histograms.at[i].buckets.at);
    free(catalog->histograms.at);
    free(catalog->retired_names.at);
    free(catalog->retired_tracks.at);
    free(catalog->names.at);
    free(catalog->tracks.at);
    free(catalog->metadata.at);
    flp_map_free(&catalog->name_index);
    flp_map_free(&catalog->key_index);
    *catalog = (struct flp_catalog){ 0 };
}
