#include "model/scopes.h"

#include "base/keyed.h"

#include <stdio.h>

/* Processes and programs go by their hashes. */
struct census {
    struct flp_map workers;     /* the processes that made a call or an item */
    FLP_KEYED(uint32_t) places; /* of each process among those of its program, workers first */
    FLP_KEYED(uint32_t) counts; /* of each program's processes */
};

struct process {
    struct flp_bytes whole, program; /* empty if the scope begins with none */
};

static struct process process_of(const char *scope)
{
    const size_t length = strcspn(scope, "/");
    const char *bracket = memrchr(scope, '[', length);
    const size_t digits = bracket ? strspn(bracket + 1, "0123456789") : 0;
    if (digits == 0 || bracket + digits + 2 != scope + length || scope[length - 1] != ']')
        return (struct process){ 0 };
    const uint8_t *start = (const uint8_t *)scope;
    return (struct process){ { start, length }, { start, (size_t)(bracket - scope) } };
}

/* From 1; 0 for want of memory. */
static uint32_t place_of(struct census *census, struct process process)
{
    uint32_t *place = flp_keyed_get(&census->places, flp_hash_key(process.whole));
    uint32_t *count = flp_keyed_get(&census->counts, flp_hash_key(process.program));
    if (place && count && *place == 0)
        *place = ++*count;
    return place && count ? *place : 0;
}

static bool mark_worker(struct census *census, const struct flp_catalog *catalog, uint32_t id)
{
    const struct process process = process_of(catalog->names.at[id].scope);
    return process.whole.size == 0 || flp_map_insert(&census->workers, flp_hash_key(process.whole));
}

/* A helper that only declares names, as one that probes for plugins does, is no worker. */
static bool find_workers(struct census *census, const struct flp_catalog *catalog)
{
    const struct flp_digest *digest = &catalog->digest;
    bool ok = true;
    for (size_t i = 0; ok && i < digest->stages.count; i++)
        ok =
            !digest->stages.at[i].calls || mark_worker(census, catalog, digest->stages.at[i].stage);
    for (size_t i = 0; ok && i < digest->sources.count; i++)
        ok = !digest->sources.at[i].items ||
             mark_worker(census, catalog, digest->sources.at[i].source);
    return ok;
}

static bool is_worker(const struct census *census, struct process process)
{
    return census->workers.count == 0 ||
           flp_map_find(&census->workers, flp_hash_key(process.whole));
}

static bool rename_process(struct census *census, struct flp_name *name, struct process process,
                           bool needs_program)
{
    const char *rest = name->scope + process.whole.size;
    const uint32_t place = place_of(census, process);
    const int program = needs_program ? (int)process.program.size : 0;
    char number[16] = "", *scope;
    if (place > 1)
        (void)snprintf(number, sizeof number, "[#%u]", place);
    rest += !program && !*number && *rest == '/';
    if (place == 0 || asprintf(&scope, "%.*s%s%s", program, name->scope, number, rest) < 0)
        return false;
    free(name->scope);
    name->scope = scope;
    return true;
}

bool flp_scopes_forget_pids(struct flp_catalog *catalog)
{
    struct census census = { 0 };
    bool ok = find_workers(&census, catalog);
    for (size_t id = 1; ok && id < catalog->names.count; id++) {
        const struct process process = process_of(catalog->names.at[id].scope);
        ok = process.whole.size == 0 || !is_worker(&census, process) ||
             place_of(&census, process) != 0;
    }
    const bool has_one_program = census.counts.count == 1;
    for (size_t id = 1; ok && id < catalog->names.count; id++) {
        const struct process process = process_of(catalog->names.at[id].scope);
        ok = process.whole.size == 0 ||
             rename_process(&census, &catalog->names.at[id], process,
                            !has_one_program || !is_worker(&census, process));
    }
    flp_keyed_free(&census.places);
    flp_keyed_free(&census.counts);
    flp_map_free(&census.workers);
    return ok;
}
