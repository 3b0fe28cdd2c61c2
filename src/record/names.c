/* Declarations and metadata. They go in the shared table, never in the lossy ring, so that a
 * collector that comes late still sees them all. */
#include "record/names.h"

#include "base/options.h"
#include "base/text.h"
#include "record/copies.h"
#include "record/process.h"

#include <flowprof/flowprof.h>

#include <errno.h>

#define MAX_NAME_BYTES 1023
#define MAX_VALUE_BYTES 65535

_Static_assert(FLP_NAMES_BYTES / sizeof(struct flp_entry) < FLP_RECORD_ID_LIMIT,
               "every id must fit in a record");

struct declaration {
    struct flp_entry entry;
    struct flp_bytes name, scope, text;
};

/* Under the process lock. A chain link is an entry's offset plus one. */
static uint32_t newest_in_chain[4096];
static uint32_t last_id;

/* Declaring a stage as a source changes the stage; it does not make a second one. */
static uint16_t family(uint16_t kind)
{
    return kind == FLP_ENTRY_SOURCE ? FLP_ENTRY_STAGE : kind;
}

static bool same_identity(const struct flp_entry *entry, const struct declaration *wanted)
{
    const uint8_t *name = (const uint8_t *)(entry + 1);
    return family(entry->kind) == family(wanted->entry.kind) &&
           entry->name_size == wanted->name.size && entry->scope_size == wanted->scope.size &&
           memcmp(name, wanted->name.data, wanted->name.size) == 0 &&
           memcmp(name + entry->name_size, wanted->scope.data, wanted->scope.size) == 0;
}

static bool same_options(const struct flp_entry *entry, const struct declaration *wanted)
{
    const size_t skip = offsetof(struct flp_entry, capacity);
    const uint8_t *text = (const uint8_t *)(entry + 1) + entry->name_size + entry->scope_size;
    return memcmp((const char *)entry + skip, (const char *)&wanted->entry + skip,
                  sizeof *entry - skip) == 0 &&
           memcmp(text, wanted->text.data, wanted->text.size) == 0;
}

static const struct flp_entry *find(const uint8_t *table, uint32_t link,
                                    const struct declaration *wanted)
{
    while (link) {
        const struct flp_entry *entry = (const void *)(table + link - 1);
        if (same_identity(entry, wanted))
            return entry;
        link = entry->older;
    }
    return NULL;
}

static bool append(struct flp_control *control, uint32_t *chain, const struct declaration *wanted)
{
    const uint32_t used = atomic_load(&control->names_used);
    const size_t size = flp_entry_size(&wanted->entry);
    if (size > FLP_NAMES_BYTES - used) {
        atomic_fetch_add(&control->names_refused, 1);
        return false;
    }
    struct flp_entry *entry = (void *)(flp_shared_names(control) + used);
    *entry = wanted->entry;
    entry->older = *chain;
    uint8_t *at = mempcpy(entry + 1, wanted->name.data, wanted->name.size);
    at = mempcpy(at, wanted->scope.data, wanted->scope.size);
    memcpy(at, wanted->text.data, wanted->text.size);
    *chain = used + 1;
    atomic_store(&control->names_used, used + (uint32_t)size);
    return true;
}

static uint32_t find_or_append(struct flp_control *control, struct declaration *wanted,
                               bool has_options)
{
    const uint64_t hash = flp_hash(flp_hash(FLP_HASH_SEED, wanted->scope), wanted->name);
    uint32_t *chain = &newest_in_chain[hash % FLP_COUNT(newest_in_chain)];
    const struct flp_entry *known = find(flp_shared_names(control), *chain, wanted);
    if (!known) {
        wanted->entry.id = last_id + 1;
        return append(control, chain, wanted) ? ++last_id : 0;
    }
    if (known->kind == FLP_ENTRY_SOURCE)
        wanted->entry.kind = FLP_ENTRY_SOURCE;
    wanted->entry.id = known->id;
    if (has_options ? !same_options(known, wanted) : known->kind != wanted->entry.kind)
        (void)append(control, chain, wanted);
    return known->id;
}

uint32_t flp_names_declare(struct flp_entry entry, const char *name, const char *scope,
                           const char *text, bool has_options)
{
    struct declaration wanted = {
        .entry = entry,
        .name = flp_text_prefix(name && *name ? name : "(unnamed)", MAX_NAME_BYTES),
        .scope = flp_text_prefix(scope, MAX_NAME_BYTES),
        .text = flp_text_prefix(text, entry.kind == FLP_ENTRY_METADATA ? MAX_VALUE_BYTES
                                                                       : MAX_NAME_BYTES),
    };
    wanted.entry.name_size = (uint16_t)wanted.name.size;
    wanted.entry.scope_size = (uint16_t)wanted.scope.size;
    wanted.entry.text_size = (uint16_t)wanted.text.size;

    const int saved_errno = errno;
    struct flp_control *control = flp_process_control();
    uint32_t id = 0;
    if (flp_leader) {
        id = flp_leader->declare(entry, name, scope, text, has_options);
    } else if (control) {
        flp_process_lock();
        id = find_or_append(control, &wanted, has_options);
        flp_process_unlock();
    }
    errno = saved_errno;
    return id;
}

/* Options that this release cannot read cost the host only those options, never the handle. */
static flp_stage declare_stage(enum flp_entry_kind kind, const char *name,
                               const struct flp_stage_opts *given)
{
    struct flp_stage_opts opts;
    (void)flp_options_copy(&opts, sizeof opts, given);
    const struct flp_entry entry = { .kind = (uint16_t)kind };
    return flp_names_declare(entry, name, opts.scope, opts.type, given != NULL);
}

flp_stage flp_record_declare_stage(const char *name, const struct flp_stage_opts *opts)
{
    return declare_stage(FLP_ENTRY_STAGE, name, opts);
}

flp_stage flp_record_declare_source(const char *name, const struct flp_stage_opts *opts)
{
    return declare_stage(FLP_ENTRY_SOURCE, name, opts);
}

flp_stream flp_record_declare_stream(const char *name, const struct flp_stream_opts *opts)
{
    struct flp_stream_opts known;
    (void)flp_options_copy(&known, sizeof known, opts);
    const struct flp_entry entry = {
        .kind = FLP_ENTRY_STREAM,
        .from = known.from,
        .to = known.to,
        .capacity = known.capacity,
        .capacity_bytes = known.capacity_bytes,
        .capacity_ns = known.capacity_ns,
        .when_full = known.when_full,
        .back_edge = known.back_edge,
    };
    return flp_names_declare(entry, name, known.scope, NULL, opts != NULL);
}

flp_key flp_record_declare_key(const char *name)
{
    return flp_names_declare((struct flp_entry){ .kind = FLP_ENTRY_KEY }, name, NULL, NULL, false);
}

void flp_record_metadata(const char *key, const char *value)
{
    (void)flp_names_declare((struct flp_entry){ .kind = FLP_ENTRY_METADATA }, key, NULL, value,
                            true);
}
