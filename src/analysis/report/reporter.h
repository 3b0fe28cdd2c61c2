/* Everything that a report shows of a stream of events, in one pass and in bounded memory. */
#ifndef FLP_ANALYSIS_REPORT_REPORTER_H
#define FLP_ANALYSIS_REPORT_REPORTER_H

#include "analysis/report/gpu_history.h"
#include "analysis/report/history.h"
#include "analysis/report/resource_watch.h"
#include "analysis/report/survey.h"
#include "analysis/report/wiring.h"
#include "analysis/whatif/pipeline.h"
#include "analysis/why/explainer.h"

/* A zeroed one is empty. Times count from the start of the trace. */
struct flp_report {
    struct flp_why why;
    FLP_ARRAY(struct flp_histogram) self_times; /* by stage */
    struct flp_wiring wiring;                   /* empty for a job or a digest */
    struct flp_histories histories;
    struct flp_gpu_histories gpus;
    struct flp_resources resources;
    struct flp_survey survey;
    struct flp_forecast forecast;
    bool has_forecast;
    int64_t forecast_until; /* where the events that it rests on end; 0 if it has them all */
};

/* Give the events to `input.consumer`. It points into itself, so it must stay where it is. */
struct flp_reporter {
    struct flp_consumer consumer;
    struct flp_sequence input;
    struct flp_journey_listener listener;
    struct flp_report report; /* whole after the finish */

    const struct flp_catalog *catalog;
    struct flp_explainer explainer;
    struct flp_wirer wirer;
    struct flp_surveyor surveyor;
    struct flp_forecaster forecaster;
    struct flp_resource_watch resources;
    uint64_t events; /* other than attributes */
};

void flp_reporter_init(struct flp_reporter *reporter, const struct flp_catalog *catalog,
                       int64_t deadline);

/* Call it once, after the last event. A catalog's digest takes the place of the events. */
enum flp_status flp_reporter_finish(struct flp_reporter *reporter, flp_progress *progress,
                                    struct flp_error *err);

void flp_reporter_free(struct flp_reporter *reporter);

/* Whether it has resources, and no items other than them. */
bool flp_report_is_of_resources(const struct flp_report *report);

#endif
