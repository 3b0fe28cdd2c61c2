/* Made-up events go through the report, as a pipeline and as a job. No name may become markup. */
#include "present/html/report.h"
#include "fuzz/events.h"

static enum flp_status lack_graphviz(const char *graphs, char **plain, struct flp_error *err)
{
    (void)graphs;
    *plain = NULL;
    return flp_fail(err, FLP_ERR_ARGUMENT, "there is no Graphviz");
}

static void write_page(const struct flp_view *view, const struct flp_report *report,
                       const struct flp_job_report *job)
{
    const struct flp_report_input input = { .title = "<?",
                                            .graphviz = lack_graphviz,
                                            .arguments = "<?",
                                            .view = view,
                                            .report = report,
                                            .job = job,
                                            .provenance = &(struct flp_provenance){ 0 } };
    char *page = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&page, &size);
    require(out && flp_report_write_html(out, &input) && fclose(out) == 0);
    require(strlen(page) == size && !strstr(page, "<?"));
    free(page);
}

static void as_job(const struct flp_view *view, const struct flp_report *report,
                   const uint8_t *data, size_t size)
{
    struct flp_job job;
    struct flp_world world;
    struct flp_job_report of_job = { 0 };
    flp_job_init(&job, view->catalog);
    feed(&job.consumer, data, size);
    require(flp_job_finish(&job, NULL) == FLP_OK && flp_world_make(&world, &job, NULL) == FLP_OK);
    require(flp_job_report_make(&of_job, &world, (struct flp_stretch){ 0, FLP_TIME_LIMIT }, NULL,
                                NULL) == FLP_OK);
    write_page(view, report, &of_job);
    flp_job_report_free(&of_job);
    flp_world_free(&world);
    flp_job_free(&job);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (size < EVENT_BYTES)
        return 0;
    struct flp_catalog catalog;
    struct flp_view view = { .catalog = &catalog, .every_row = data[1] % 2 };
    struct flp_reporter reporter;
    require(flp_catalog_init(&catalog, NULL) == FLP_OK);
    declare(&catalog, data[0]);
    require(flp_labels_make(&view.labels, &catalog, NULL) == FLP_OK);
    flp_reporter_init(&reporter, &catalog, data[2] % 4 * FLP_MS);
    feed(&reporter.input.consumer, data + EVENT_BYTES, size - EVENT_BYTES);
    require(flp_reporter_finish(&reporter, NULL, NULL) == FLP_OK);
    if (data[3] % 4)
        write_page(&view, &reporter.report, NULL);
    else
        as_job(&view, &reporter.report, data + EVENT_BYTES, size - EVENT_BYTES);
    flp_reporter_free(&reporter);
    flp_labels_free(&view.labels);
    flp_catalog_free(&catalog);
    return 0;
}
