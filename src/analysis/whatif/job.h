/* Forecasts for an execution trace, by replaying its graph across all ranks. Each point comes as
 * long after the last thing that it waits for as it did in the trace. An exchange keeps only its
 * transfer time, which starts when its last member is ready. */
#ifndef FLP_ANALYSIS_WHATIF_JOB_H
#define FLP_ANALYSIS_WHATIF_JOB_H

#include "analysis/job/world.h"
#include "analysis/whatif/forecast.h"

/* Free the forecast even after a failure. */
enum flp_status flp_forecast_job(struct flp_forecast *out, const struct flp_world *world,
                                 struct flp_stretch stretch, struct flp_changes changes,
                                 flp_progress *progress, struct flp_error *err);

#endif
