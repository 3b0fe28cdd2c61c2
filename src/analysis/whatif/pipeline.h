/* Forecasts for a pipeline. The simulation's events go through the same summarizer as the
 * recording's, so the figures of both mean the same.
 *
 * `scribe` takes the events down as a `script` of turns, `cast` applies the changes to its threads
 * and queues, and `play` acts it out as new events. */
#ifndef FLP_ANALYSIS_WHATIF_PIPELINE_H
#define FLP_ANALYSIS_WHATIF_PIPELINE_H

#include "analysis/summary/summarizer.h"
#include "analysis/whatif/forecast.h"
#include "analysis/whatif/scribe.h"
#include "model/sequence.h"
#include "model/tee.h"

/* Give the events to `input.consumer`. It points into itself, so it must stay where it is. */
struct flp_forecaster {
    struct flp_sequence input;
    struct flp_tee both;
    struct flp_summarizer summarizer;
    struct flp_scribe scribe;
};

void flp_forecaster_init(struct flp_forecaster *forecaster, const struct flp_catalog *catalog);

/* Call it once, after the last event. Free the forecast even after a failure. */
enum flp_status flp_forecaster_finish(struct flp_forecaster *forecaster, struct flp_changes changes,
                                      flp_progress *progress, struct flp_forecast *out,
                                      struct flp_error *err);

void flp_forecaster_free(struct flp_forecaster *forecaster);

#endif
