/* Makes a digest from a stream of events.
 *
 * `pool` adds digests up, and `restore` turns a sum back into the structs of `summary` and
 * `why`. */
#ifndef FLP_ANALYSIS_DIGEST_DIGESTER_H
#define FLP_ANALYSIS_DIGEST_DIGESTER_H

#include "analysis/why/explainer.h"
#include "model/fork.h"
#include "model/job.h"
#include "model/tee.h"

struct flp_digest_request {
    bool with_causes; /* and blocks and steps; they take several times as long */
    int64_t deadline; /* 0 for none */
};

/* It points into itself, so it must stay where it was initialised. */
struct flp_digester {
    struct flp_consumer *consumer; /* give it the events */
    struct flp_digest_request request;
    struct flp_explainer explainer;
    struct flp_blocks blocks;
    struct flp_job job; /* the tee feeds it and the explainer, if the fork sees an execution */
    struct flp_tee tee;
    struct flp_fork fork;
};

void flp_digester_init(struct flp_digester *digester, const struct flp_catalog *catalog,
                       const struct flp_digest_request *request);

/* Call it once, after the last event. Free the digest even after a failure. */
enum flp_status flp_digester_finish(struct flp_digester *digester, struct flp_digest *out,
                                    struct flp_error *err);

void flp_digester_free(struct flp_digester *digester);

#endif
