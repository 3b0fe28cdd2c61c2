/* The context of a run: what ran, when and where. It is never the environment, and passwords are
 * masked. What cannot be found out is left out, so the functions fail only for want of memory. */
#ifndef FLP_COLLECT_CONTEXT_H
#define FLP_COLLECT_CONTEXT_H

#include "model/catalog.h"
#include "model/features.h"

#include <flowprof/gpu.h>

#include <sys/types.h>

/* `start` is on CLOCK_MONOTONIC. */
bool flp_context_add_start(struct flp_pairs *out, int64_t start);

/* The executable and the arguments of a command, which end with NULL, or of a running process. */
bool flp_context_add_command(struct flp_pairs *out, const char *const *argv);
bool flp_context_add_process(struct flp_pairs *out, pid_t pid);

bool flp_context_add_machine(struct flp_pairs *out);

/* A recording that keeps context has its start from the first, and learns the rest as it goes. The
 * two notes leave any other alone. */
static inline bool flp_context_is_kept(const struct flp_catalog *catalog)
{
    return flp_catalog_metadata(catalog, FLP_CONTEXT_START) != NULL;
}

bool flp_context_note_duration(struct flp_catalog *catalog, int64_t ns);
bool flp_context_note_gpus(struct flp_catalog *catalog, const struct flp_gpu *gpus, size_t count);

#endif
