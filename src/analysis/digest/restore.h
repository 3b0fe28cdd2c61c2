/* Gives a digest the form that an analysis of its events would have had. */
#ifndef FLP_ANALYSIS_DIGEST_RESTORE_H
#define FLP_ANALYSIS_DIGEST_RESTORE_H

#include "analysis/why/why.h"
#include "model/catalog.h"

/* The digest's ids are those of `catalog`. Free the result even after a failure. */
enum flp_status flp_summary_of_digest(struct flp_summary *out, const struct flp_digest *digest,
                                      const struct flp_catalog *catalog, struct flp_error *err);

/* It has no journeys. `deadline` is the one that the digest was made with, or 0. */
enum flp_status flp_why_of_digest(struct flp_why *out, const struct flp_digest *digest,
                                  const struct flp_catalog *catalog, int64_t deadline,
                                  struct flp_error *err);

/* For one that was made with none. An item within 1% of the deadline may count on either side.
 * Fails only for want of memory. */
bool flp_digest_set_deadline(struct flp_digest *digest, int64_t deadline);

#endif
