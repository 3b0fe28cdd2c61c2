/* Made-up events go through the analyses that hold a whole trace. */
#include "analysis/whatif/job.h"
#include "analysis/whatif/pipeline.h"
#include "fuzz/events.h"
#include "present/job/critical_path.h"
#include "present/job/ranks.h"
#include "present/whatif/whatif.h"

static void show(struct flp_page *page, struct flp_whatif whatif, enum flp_status status,
                 struct flp_forecast *forecast)
{
    require(status == FLP_OK || status == FLP_ERR_ARGUMENT);
    whatif.forecast = forecast;
    if (status == FLP_OK) {
        flp_whatif_print(page, &whatif);
        flp_whatif_write_json(page->out, &whatif);
    }
    flp_forecast_free(forecast);
}

static void as_pipeline(struct flp_page *page, const struct flp_view *view, const uint8_t *data,
                        size_t size)
{
    const struct flp_change changes[] = { { data[1] % (FLP_CHANGE_CORES + 1),
                                            1 + data[2] % (NAMES - 1), 1 + data[3] % 4 },
                                          { FLP_CHANGE_CORES, 0, 1 + data[4] % 3 } };
    struct flp_forecaster forecaster;
    struct flp_forecast forecast;
    flp_forecaster_init(&forecaster, view->catalog);
    feed(&forecaster.input.consumer, data + EVENT_BYTES, size - EVENT_BYTES);
    const struct flp_changes some = { changes, data[5] % 8 ? 1 + data[5] % 2 : 0 };
    show(page, (struct flp_whatif){ .view = view, .has_changes = some.count > 0 },
         flp_forecaster_finish(&forecaster, some, NULL, &forecast, NULL), &forecast);
    flp_forecaster_free(&forecaster);
}

static void explain_job(struct flp_page *page, const struct flp_view *view,
                        const struct flp_world *world)
{
    const struct flp_critical_path_request whole = {
        { 0, FLP_TIME_LIMIT }, FLP_NO_NODE, NULL, true
    };
    struct flp_ranks ranks;
    struct flp_critical_path path;
    require(flp_ranks_analyze(&ranks, world, whole.stretch, NULL) == FLP_OK &&
            flp_critical_path_find(&path, world, &whole, NULL) == FLP_OK);
    int64_t sum = 0;
    for (size_t kind = 0; kind < FLP_STINT_KINDS; kind++)
        sum += path.by_kind[kind];
    require(sum == path.ns);
    flp_ranks_print(page, &ranks, view);
    flp_ranks_write_json(page->out, &ranks, view);
    flp_critical_path_print(page, &path, view);
    flp_critical_path_write_json(page->out, &path, view);
    flp_critical_path_free(&path);
    flp_ranks_free(&ranks);
}

static void as_job(struct flp_page *page, const struct flp_view *view, const uint8_t *data,
                   size_t size)
{
    const struct flp_change change = { FLP_CHANGE_CLASS, data[1] % FLP_WORK_CLASSES,
                                       0.5 + data[2] };
    struct flp_job job;
    struct flp_world world;
    struct flp_forecast forecast;
    flp_job_init(&job, view->catalog);
    feed(&job.consumer, data + EVENT_BYTES, size - EVENT_BYTES);
    require(flp_job_finish(&job, NULL) == FLP_OK && flp_world_make(&world, &job, NULL) == FLP_OK);
    explain_job(page, view, &world);
    const struct flp_changes some = { &change, data[5] % 8 > 0 };
    show(page, (struct flp_whatif){ .world = &world, .view = view, .has_changes = some.count > 0 },
         flp_forecast_job(&forecast, &world, (struct flp_stretch){ 0, FLP_TIME_LIMIT }, some, NULL,
                          NULL),
         &forecast);
    flp_world_free(&world);
    flp_job_free(&job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct flp_page page = { .width = 60 };
    if (!page.out)
        page.out = fopen("/dev/null", "w");
    if (size < EVENT_BYTES)
        return 0;
    struct flp_catalog catalog;
    struct flp_view view = { .catalog = &catalog };
    require(page.out && flp_catalog_init(&catalog, NULL) == FLP_OK);
    declare(&catalog, data[0]);
    require(flp_labels_make(&view.labels, &catalog, NULL) == FLP_OK);
    as_pipeline(&page, &view, data, size);
    as_job(&page, &view, data, size);
    flp_labels_free(&view.labels);
    flp_catalog_free(&catalog);
    return 0;
}
