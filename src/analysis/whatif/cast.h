/* Who and what a script is played with, once the changes are made. */
#ifndef FLP_ANALYSIS_WHATIF_CAST_H
#define FLP_ANALYSIS_WHATIF_CAST_H

#include "analysis/whatif/change.h"
#include "analysis/whatif/script.h"

#define FLP_MAX_CAST (UINT32_C(1) << 20) /* threads, and queues */

/* An actor or a channel that serves only a source with copies has as many itself. */
struct flp_cast_actor {
    uint32_t workers; /* in each copy; 0 if it is not needed */
    uint32_t copies;
};

struct flp_cast_channel {
    uint64_t capacity; /* of each copy; 0 for none */
    uint32_t copies;
    uint32_t feeders; /* the copies of a source that meet in it; each brings its own room */
    bool is_changed;
};

struct flp_cast_stage {
    double slowness;    /* what the lengths of its work are multiplied by */
    double interval_ns; /* of a source's new schedule; 0 to keep the old */
};

struct flp_cast {
    struct flp_cast_actor *actors;
    struct flp_cast_channel *channels;
    struct flp_cast_stage *stages;
    uint32_t cores; /* 0 if each thread has its own */
};

/* FLP_ERR_ARGUMENT for a change that cannot be made. Free the cast even after a failure. */
enum flp_status flp_cast_make(struct flp_cast *cast, const struct flp_script *script,
                              struct flp_changes changes, struct flp_error *err);
void flp_cast_free(struct flp_cast *cast);

#endif
