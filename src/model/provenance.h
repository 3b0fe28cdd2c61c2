/* Where a file came from: its own metadata and, if it was merged, that of the runs in it. */
#ifndef FLP_MODEL_PROVENANCE_H
#define FLP_MODEL_PROVENANCE_H

#include "base/array.h"
#include "model/pairs.h"

/* One execution. A zeroed one has nothing to free. */
struct flp_run {
    char *name;      /* that of its file or folder when it was first merged */
    char *format;    /* that it had then */
    uint64_t weight; /* at least 1 */
    bool is_summary; /* its events were not kept */
    struct flp_pairs metadata;
};

/* A zeroed one is empty. */
struct flp_provenance {
    const char *format;
    struct flp_pairs metadata;
    FLP_ARRAY(struct flp_run) runs; /* none unless the file was merged */
};

/* Makes `out` the run that an input which was never merged is. Free it either way. These fail
 * only for want of memory. */
bool flp_run_init(struct flp_run *out, const char *name, const char *format,
                  const struct flp_pairs *metadata);

bool flp_run_copy(struct flp_run *out, const struct flp_run *run);

/* Takes a run out of the merged file `name`, whose own metadata it inherits. Where the run has
 * another value for a key, the file's is kept as "name/key". */
bool flp_run_inherit(struct flp_run *run, const char *name, const struct flp_pairs *metadata);

/* Moves the runs of the file `name` to the end of `out`'s, or adds the one that it is if it was
 * never merged. Their weights are multiplied, and saturate. Fails only for want of memory. */
bool flp_provenance_take_runs(struct flp_provenance *out, struct flp_provenance *file,
                              const char *name, uint64_t weight);

void flp_run_free(struct flp_run *run);
void flp_provenance_free(struct flp_provenance *provenance);

#endif
