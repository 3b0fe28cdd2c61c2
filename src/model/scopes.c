#include "model/scopes.h"

#include "base/keyed.h"

#include <stdio.h>

/* Processes, by hash: each one's place among those of its program, and how many each program has.
 */
struct census {
    FLP_KEYED(uint32_t) places, counts;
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
    uint32_t *place = flp_keyed_get(&census->places, flp_hash(FLP_HASH_SEED, process.whole) | 1);
    uint32_t *count = flp_keyed_get(&census->counts, flp_hash(FLP_HASH_SEED, process.program) | 1);
    if (place && count && *place == 0)
        *place = ++*count;
    return place && count ? *place : 0;
}

static bool rename_process(struct census *census, struct flp_name *name, struct process process)
{
    const char *rest = name->scope + process.whole.size;
    const uint32_t place = place_of(census, process);
    char number[16] = "", *scope;
    if (place > 1)
        (void)snprintf(number, sizeof number, "[#%u]", place);
    const int length =
        census->places.count == 1
            ? asprintf(&scope, "%s", rest + (*rest == '/'))
            : asprintf(&scope, "%.*s%s%s", (int)process.program.size, name->scope, number, rest);
    if (length < 0)
        return false;
    free(name->scope);
    name->scope = scope;
    return true;
}

bool flp_scopes_forget_pids(struct flp_catalog *catalog)
{
    struct census census = { 0 };
    bool ok = true;
    for (size_t id = 1; ok && id < catalog->names.count; id++) {
        const struct process process = process_of(catalog->names.at[id].scope);
        ok = process.whole.size == 0 || place_of(&census, process) != 0;
    }
    for (size_t id = 1; ok && id < catalog->names.count; id++) {
        const struct process process = process_of(catalog->names.at[id].scope);
        ok = process.whole.size == 0 || rename_process(&census, &catalog->names.at[id], process);
    }
    flp_keyed_free(&census.places);
    flp_keyed_free(&census.counts);
    return ok;
}
