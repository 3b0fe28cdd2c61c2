/* Metadata keys under which flowprof itself says how a trace was made. */
#ifndef FLP_MODEL_FEATURES_H
#define FLP_MODEL_FEATURES_H

#define FLP_FEATURE_VERSION "flowprof.version"
#define FLP_FEATURE_CLOCK "flowprof.clock"                 /* "counter" or "monotonic" */
#define FLP_FEATURE_NAMES_REFUSED "flowprof.names_refused" /* for want of room in the table */

#define FLP_FEATURE_WAITS "flowprof.waits" /* "unmarked" where spans may include waiting */

#define FLP_FEATURE_LOSSES                                                                         \
    "flowprof.losses" /* "unmarked" where events may be missing unnoticed                          \
                       */
/* Each key that begins so holds a sentence that results must show. */
#define FLP_FEATURE_CAVEAT "flowprof.caveat."

#endif
