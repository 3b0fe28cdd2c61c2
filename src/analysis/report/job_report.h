/* What a report shows of a training job, beside what it shows of any stream of events. */
#ifndef FLP_ANALYSIS_REPORT_JOB_REPORT_H
#define FLP_ANALYSIS_REPORT_JOB_REPORT_H

#include "analysis/job/critical_path.h"
#include "analysis/report/heat.h"
#include "analysis/whatif/forecast.h"

/* A zeroed one is empty. It points into the world, which must outlive it. */
struct flp_job_report {
    struct flp_ranks ranks;
    struct flp_heat by_step, by_meeting;
    struct flp_critical_path path;
    struct flp_forecast forecast;
    bool has_forecast;
};

/* Free the result even after a failure. */
enum flp_status flp_job_report_make(struct flp_job_report *out, const struct flp_world *world,
                                    struct flp_stretch stretch, flp_progress *progress,
                                    struct flp_error *err);
void flp_job_report_free(struct flp_job_report *report);

#endif
