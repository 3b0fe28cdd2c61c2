/* Adds up the digests of separate runs. Neither their order nor their grouping changes the sums. */
#ifndef FLP_ANALYSIS_DIGEST_POOL_H
#define FLP_ANALYSIS_DIGEST_POOL_H

#include "model/catalog.h"
#include "model/provenance.h"

struct flp_pool;

/* At the finish the sums go to `catalog->digest`, which is empty, and their names to `catalog`.
 * NULL for want of memory. */
struct flp_pool *flp_pool_new(struct flp_catalog *catalog);

/* The digest's ids are those of `catalog`. It counts `run->weight` times. */
enum flp_status flp_pool_add(struct flp_pool *pool, const struct flp_run *run,
                             const struct flp_catalog *catalog, const struct flp_digest *digest,
                             struct flp_error *err);

/* After the last run. The catalog gets the metadata that all runs share, and a caveat for what was
 * wrong with any. With several runs, names and rows come in the order of the alphabet. */
enum flp_status flp_pool_finish(struct flp_pool *pool, struct flp_error *err);

void flp_pool_free(struct flp_pool *pool);

#endif
