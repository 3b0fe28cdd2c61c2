/* Metadata keys under which flowprof itself says how a trace was made. */
#ifndef FLP_MODEL_FEATURES_H
#define FLP_MODEL_FEATURES_H

#define FLP_FEATURE_VERSION "flowprof.version"
#define FLP_FEATURE_CLOCK "flowprof.clock"                 /* "counter" or "monotonic" */
#define FLP_FEATURE_NAMES_REFUSED "flowprof.names_refused" /* for want of room in the table */

#define FLP_FEATURE_WAITS "flowprof.waits" /* "unmarked" where spans may include waiting */

#endif
