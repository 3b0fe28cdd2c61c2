/* Metadata keys under which flowprof itself says how a trace was made. */
#ifndef FLP_MODEL_FEATURES_H
#define FLP_MODEL_FEATURES_H

#define FLP_FEATURE_VERSION "flowprof.version"
#define FLP_FEATURE_CLOCK "flowprof.clock"                 /* "counter" or "monotonic" */
#define FLP_FEATURE_CORES "flowprof.cores"                 /* how many its threads were allowed */
#define FLP_FEATURE_NAMES_REFUSED "flowprof.names_refused" /* for want of room in the table */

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

#endif
