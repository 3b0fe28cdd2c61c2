/* Metadata keys under which flowprof itself says how a trace was made, and what ran. */
#ifndef FLP_MODEL_FEATURES_H
#define FLP_MODEL_FEATURES_H

#include "model/pairs.h"

#define FLP_FEATURE_PREFIX "flowprof."

#define FLP_FEATURE_VERSION "flowprof.version"
#define FLP_FEATURE_CLOCK "flowprof.clock"                 /* "counter" or "monotonic" */
#define FLP_FEATURE_CORES "flowprof.cores"                 /* how many its threads were allowed */
#define FLP_FEATURE_NAMES_REFUSED "flowprof.names_refused" /* for want of room in the table */

#define FLP_FEATURE_FORMAT "flowprof.format_version"
#define FLP_FEATURE_INSTRUMENTATION "flowprof.instrumentation" /* "api" or "gstreamer" */
#define FLP_FEATURE_COLLECTOR "flowprof.collector" /* "launched", "attached" or "in-process" */
#define FLP_FEATURE_LOST "flowprof.events_lost"    /* since the recording began */

#define FLP_FEATURE_TRIGGER "flowprof.trigger" /* what made the flight recorder write it */

/* With a GPU's index behind it: its name. */
#define FLP_FEATURE_GPU "flowprof.gpu."

#define FLP_FEATURE_WAITS "flowprof.waits" /* "unmarked" where spans may include waiting */

/* "unmarked" where events may be missing unnoticed. */
#define FLP_FEATURE_LOSSES "flowprof.losses"

/* Marks an execution trace, before its first event, and tells where its times come from:
 * "recorded", "scheduled" from durations and links, or "none". */
#define FLP_FEATURE_EXECUTION "flowprof.execution"
#define FLP_FEATURE_WORLD_SIZE "flowprof.world_size" /* how many ranks the job had */
/* With a group's name behind it: that group's ranks, as "0,1,4,5". */
#define FLP_FEATURE_GROUP "flowprof.group."

/* Each key that begins so holds a sentence that results must show. */
#define FLP_FEATURE_CAVEAT "flowprof.caveat."
#define FLP_FEATURE_CYCLES FLP_FEATURE_CAVEAT "cycles" /* the one that sends users to `check` */
#define FLP_FEATURE_DAMAGE FLP_FEATURE_CAVEAT "damage" /* of a run, before it was merged */
#define FLP_FEATURE_MIXED FLP_FEATURE_CAVEAT "mixed"
#define FLP_FEATURE_SATURATED FLP_FEATURE_CAVEAT "saturated"
#define FLP_FEATURE_DEADLINE FLP_FEATURE_CAVEAT "deadline"

#define FLP_CONTEXT_PREFIX "context."

#define FLP_CONTEXT_START "context.start"
#define FLP_CONTEXT_DURATION "context.duration"
#define FLP_CONTEXT_EXECUTABLE "context.executable"
#define FLP_CONTEXT_MODIFIED "context.executable_modified"
#define FLP_CONTEXT_BUILD_ID "context.build_id"
#define FLP_CONTEXT_ARGUMENTS "context.arguments"
#define FLP_CONTEXT_HOST "context.host"
#define FLP_CONTEXT_UNAME "context.uname"
#define FLP_CONTEXT_CPU "context.cpu"
#define FLP_CONTEXT_CORES "context.cores"
#define FLP_CONTEXT_GPU "context.gpu"
#define FLP_CONTEXT_GSTREAMER "context.gstreamer" /* the tracer sets it */

static inline bool flp_is_context(const char *key)
{
    return strncmp(key, FLP_CONTEXT_PREFIX, strlen(FLP_CONTEXT_PREFIX)) == 0;
}

static inline bool flp_is_feature(const char *key)
{
    return strncmp(key, FLP_FEATURE_PREFIX, strlen(FLP_FEATURE_PREFIX)) == 0;
}

static inline bool flp_is_caveat(const char *key)
{
    return strncmp(key, FLP_FEATURE_CAVEAT, strlen(FLP_FEATURE_CAVEAT)) == 0;
}

/* Why the figures of two runs do not mix, to follow "as"; NULL if they do. */
const char *flp_features_clash(const struct flp_pairs *one, const struct flp_pairs *other);

#endif
