#include "model/provenance.h"

#include "model/features.h"

#include <stdio.h>
#include <stdlib.h>

bool flp_run_init(struct flp_run *out, const char *name, const char *format,
                  const struct flp_pairs *metadata)
{
    *out = (struct flp_run){ .name = strdup(name), .format = strdup(format), .weight = 1 };
    return out->name && out->format && flp_pairs_put_all(&out->metadata, metadata);
}

bool flp_run_copy(struct flp_run *out, const struct flp_run *run)
{
    const bool ok = flp_run_init(out, run->name, run->format, &run->metadata);
    out->weight = run->weight;
    out->is_summary = run->is_summary;
    return ok;
}

static bool inherit_pair(struct flp_run *run, const char *name, const struct flp_pair *pair)
{
    const char *own = flp_pairs_get(&run->metadata, pair->key);
    if (!own || strcmp(own, pair->value) == 0)
        return flp_pairs_put(&run->metadata, pair->key, pair->value);
    char *key;
    if (asprintf(&key, "%s/%s", name, pair->key) < 0)
        return false;
    const bool ok = flp_pairs_put(&run->metadata, key, pair->value);
    free(key);
    return ok;
}

/* Features tell how the file was made, and say nothing of its runs. */
bool flp_run_inherit(struct flp_run *run, const char *name, const struct flp_pairs *metadata)
{
    for (size_t i = 0; i < metadata->count; i++)
        if (!flp_is_feature(metadata->at[i].key) && !inherit_pair(run, name, &metadata->at[i]))
            return false;
    return true;
}

bool flp_provenance_take_runs(struct flp_provenance *out, struct flp_provenance *file,
                              const char *name, uint64_t weight)
{
    for (size_t i = 0; i < FLP_MAX(file->runs.count, 1); i++) {
        struct flp_run *run = flp_array_push(&out->runs);
        if (!run)
            return false;
        if (file->runs.count) {
            *run = file->runs.at[i];
            file->runs.at[i] = (struct flp_run){ 0 };
        }
        if (file->runs.count ? !flp_run_inherit(run, name, &file->metadata)
                             : !flp_run_init(run, name, file->format, &file->metadata))
            return false;
        run->weight = flp_multiply_saturating(run->weight, weight);
    }
    return true;
}

void flp_run_free(struct flp_run *run)
{
    free(run->name);
    free(run->format);
    flp_pairs_free(&run->metadata);
    *run = (struct flp_run){ 0 };
}

void flp_provenance_free(struct flp_provenance *provenance)
{
    for (size_t i = 0; i < provenance->runs.count; i++)
        flp_run_free(&provenance->runs.at[i]);
    free(provenance->runs.at);
    flp_pairs_free(&provenance->metadata);
    *provenance = (struct flp_provenance){ 0 };
}
