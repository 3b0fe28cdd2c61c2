#include "analysis/report/job_report.h"

#include "analysis/whatif/job.h"

enum flp_status flp_job_report_make(struct flp_job_report *out, const struct flp_world *world,
                                    struct flp_stretch stretch, flp_progress *progress,
                                    struct flp_error *err)
{
    const struct flp_critical_path_request of_all_steps = { .stretch = stretch,
                                                            .rank = FLP_NO_NODE };
    *out = (struct flp_job_report){ 0 };
    enum flp_status status = flp_ranks_analyze(&out->ranks, world, stretch, err);
    if (status == FLP_OK)
        status = flp_critical_path_find(&out->path, world, &of_all_steps, err);
    if (status != FLP_OK)
        return status;
    if (!flp_heat_by_step(&out->by_step, &out->ranks) ||
        !flp_heat_by_meeting(&out->by_meeting, &out->ranks))
        return flp_fail_memory(err);
    out->has_forecast = out->path.ns > 0;
    return out->has_forecast ? flp_forecast_job(&out->forecast, world, stretch,
                                                (struct flp_changes){ 0 }, progress, err)
                             : FLP_OK;
}

void flp_job_report_free(struct flp_job_report *report)
{
    flp_ranks_free(&report->ranks);
    flp_heat_free(&report->by_step);
    flp_heat_free(&report->by_meeting);
    flp_critical_path_free(&report->path);
    flp_forecast_free(&report->forecast);
}
