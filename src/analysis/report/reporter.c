#include "analysis/report/reporter.h"

#include "analysis/digest/restore.h"

/* A forecast holds its events, and plays them about a hundred times. */
#define MAX_FORECAST_EVENTS 150000

static enum flp_status feed_forecast(struct flp_reporter *reporter, const struct flp_event *events,
                                     size_t count, struct flp_error *err)
{
    struct flp_consumer *forecaster = &reporter->forecaster.input.consumer;
    if (reporter->report.forecast_until || flp_catalog_is_execution(reporter->catalog))
        return FLP_OK;
    if (reporter->events < MAX_FORECAST_EVENTS)
        return flp_consume(forecaster, events, count, err);
    reporter->report.forecast_until = FLP_MAX(events[0].time - reporter->explainer.trace_start, 1);
    return flp_consume_break(forecaster, events[0].time, err);
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_reporter *reporter = (struct flp_reporter *)self;
    /* First, so that it has an item's spans by the time that it hears of its arrival. */
    if (!flp_surveyor_take(&reporter->surveyor, events, count))
        return flp_fail_memory(err);
    enum flp_status status = flp_consume(&reporter->explainer.consumer, events, count, err);
    if (status == FLP_OK && count)
        status = feed_forecast(reporter, events, count, err);
    if (status == FLP_OK)
        status = flp_resource_watch_take(&reporter->resources, events, count, err);
    if (status == FLP_OK && !flp_gpu_histories_add(&reporter->report.gpus, reporter->catalog,
                                                   events, count, reporter->explainer.trace_start))
        status = flp_fail_memory(err);
    if (status == FLP_OK && !flp_catalog_is_execution(reporter->catalog) &&
        !flp_wirer_take(&reporter->wirer, events, count))
        status = flp_fail_memory(err);
    for (size_t i = 0; i < count; i++)
        reporter->events += events[i].kind != FLP_EVENT_ATTRIBUTE;
    return status;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_reporter *reporter = (struct flp_reporter *)self;
    flp_walk_reach(&reporter->surveyor.walk, time);
    const enum flp_status status = flp_consume_watermark(&reporter->explainer.consumer, time, err);
    return status == FLP_OK && !reporter->report.forecast_until
               ? flp_consume_watermark(&reporter->forecaster.input.consumer, time, err)
               : status;
}

static bool on_journey(struct flp_journey_listener *self, const struct flp_journey *journey)
{
    struct flp_reporter *reporter = FLP_CONTAINER(self, struct flp_reporter, listener);
    const struct flp_summarizer *summarizer = &reporter->explainer.summarizer;
    /* A job's items are only its launches. */
    if (!flp_catalog_is_execution(reporter->catalog))
        flp_surveyor_consider(&reporter->surveyor, journey);
    return flp_histories_add(&reporter->report.histories, journey,
                             summarizer->gaps + summarizer->usage.era);
}

void flp_reporter_init(struct flp_reporter *reporter, const struct flp_catalog *catalog,
                       int64_t deadline)
{
    *reporter = (struct flp_reporter){
        .consumer = { .events = on_events, .watermark = on_watermark },
        .listener = { on_journey },
        .catalog = catalog,
    };
    flp_sequence_init(&reporter->input, &reporter->consumer);
    flp_explainer_init(
        &reporter->explainer, catalog,
        &(struct flp_why_request){ .deadline = deadline, .listener = &reporter->listener });
    flp_wirer_init(&reporter->wirer, catalog);
    flp_surveyor_init(&reporter->surveyor, catalog, &reporter->report.survey);
    flp_forecaster_init(&reporter->forecaster, catalog);
    flp_resource_watch_init(&reporter->resources, catalog);
}

static bool keep_self_times(struct flp_report *report, uint32_t stage,
                            const struct flp_histogram *times)
{
    struct flp_histogram *kept = flp_array_slot(&report->self_times, stage);
    return kept && flp_histogram_merge(kept, times);
}

static enum flp_status restore(struct flp_reporter *reporter, struct flp_error *err)
{
    const struct flp_digest *digest = &reporter->catalog->digest;
    for (size_t i = 0; i < digest->stages.count; i++)
        if (!keep_self_times(&reporter->report, digest->stages.at[i].stage,
                             &digest->stages.at[i].self))
            return flp_fail_memory(err);
    return flp_why_of_digest(&reporter->report.why, digest, reporter->catalog,
                             reporter->explainer.request.deadline, err);
}

enum flp_status flp_reporter_finish(struct flp_reporter *reporter, flp_progress *progress,
                                    struct flp_error *err)
{
    struct flp_report *report = &reporter->report;
    if (!flp_digest_is_empty(&reporter->catalog->digest))
        return restore(reporter, err);
    enum flp_status status = flp_explainer_finish(&reporter->explainer, &report->why, err);
    if (status == FLP_OK)
        status = flp_resource_watch_finish(&reporter->resources, &report->resources, err);
    if (status != FLP_OK)
        return status;
    const struct flp_usage *usage = &reporter->explainer.summarizer.usage;
    for (uint32_t stage = 0; stage < usage->stages.count; stage++)
        if (!keep_self_times(report, stage, &usage->stages.at[stage].self))
            return flp_fail_memory(err);
    if (!flp_catalog_is_execution(reporter->catalog) &&
        !flp_wirer_finish(&reporter->wirer, &report->why.summary, &report->wiring))
        return flp_fail_memory(err);
    if (!flp_surveyor_finish(&reporter->surveyor))
        return flp_fail_memory(err);
    flp_histories_finish(&report->histories);
    report->has_forecast = report->why.paths.count &&
                           !flp_catalog_is_execution(reporter->catalog) &&
                           !flp_report_is_of_resources(report);
    return report->has_forecast
               ? flp_forecaster_finish(&reporter->forecaster, (struct flp_changes){ 0 }, progress,
                                       &report->forecast, err)
               : FLP_OK;
}

void flp_reporter_free(struct flp_reporter *reporter)
{
    struct flp_report *report = &reporter->report;
    flp_why_free(&report->why);
    for (size_t i = 0; i < report->self_times.count; i++)
        flp_histogram_free(&report->self_times.at[i]);
    free(report->self_times.at);
    flp_wiring_free(&report->wiring);
    flp_wirer_free(&reporter->wirer);
    flp_histories_free(&report->histories);
    flp_gpu_histories_free(&report->gpus);
    flp_resources_free(&report->resources);
    flp_resource_watch_free(&reporter->resources);
    flp_survey_free(&report->survey);
    flp_forecast_free(&report->forecast);
    flp_explainer_free(&reporter->explainer);
    flp_surveyor_free(&reporter->surveyor);
    flp_forecaster_free(&reporter->forecaster);
}

static bool is_source_of_resources(const struct flp_resources *resources, uint32_t source)
{
    for (size_t i = 0; i < resources->rows.count; i++)
        if (resources->rows.at[i].resource->source == source)
            return true;
    return false;
}

bool flp_report_is_of_resources(const struct flp_report *report)
{
    for (size_t i = 0; i < report->why.paths.count; i++)
        if (!is_source_of_resources(&report->resources, report->why.paths.at[i].source))
            return false;
    return report->resources.rows.count > 0;
}
