#include "damage/analyses.h"

#include "formats/inspection.h"
#include "model/tee.h"
#include "present/findings.h"
#include "present/html/report.h"

struct analyst {
    struct visitor visitor;
    const struct flp_catalog *catalog;
    FILE *nowhere;
    struct flp_findings findings;
    struct flp_inspection inspection;
    struct flp_checker checker;
    struct flp_job job;
    struct flp_reporter reporter;
    struct flp_tee both;
};

static struct flp_consumer *begin_run(struct visitor *visitor, const struct flp_catalog *catalog)
{
    struct analyst *self = (struct analyst *)visitor;
    self->catalog = catalog;
    self->findings = (struct flp_findings){ .most_examples = 3 };
    flp_job_init(&self->job, catalog);
    flp_reporter_init(&self->reporter, catalog, FLP_US);
    flp_tee_init(&self->both, &self->job.consumer, &self->reporter.input.consumer);
    flp_checker_init(&self->checker, catalog, &self->findings, &self->both.consumer);
    flp_inspection_init(&self->inspection, FLP_INSPECT, catalog, &self->findings,
                        &self->checker.consumer);
    return &self->inspection.consumer;
}

static void check(struct analyst *self, const struct flp_view *view)
{
    flp_inspection_finish(&self->inspection, false);
    must(flp_checker_finish(&self->checker, self->inspection.inspector != NULL, NULL) == FLP_OK);
    flp_check_print(&(struct flp_page){ .out = self->nowhere, .width = 60 }, &self->findings,
                    &self->checker.scope, view);
}

static enum flp_status no_graphviz(const char *graphs, char **plain, struct flp_error *err)
{
    (void)graphs;
    *plain = NULL;
    return flp_fail(err, FLP_ERR_SYSTEM, "there is no Graphviz");
}

static void report(struct analyst *self, const struct flp_view *view)
{
    struct flp_world world = { 0 };
    struct flp_job_report of_job = { 0 };
    const bool is_job =
        flp_catalog_is_execution(self->catalog) && flp_digest_is_empty(&self->catalog->digest);
    must(flp_reporter_finish(&self->reporter, NULL, NULL) == FLP_OK);
    if (is_job) {
        must(flp_job_finish(&self->job, NULL) == FLP_OK);
        must(flp_world_make(&world, &self->job, NULL) == FLP_OK);
        must(flp_job_report_make(&of_job, &world, (struct flp_stretch){ 0, FLP_TIME_LIMIT }, NULL,
                                 NULL) == FLP_OK);
    }
    const struct flp_report_input input = { .title = "",
                                            .graphviz = no_graphviz,
                                            .arguments = "",
                                            .view = view,
                                            .report = &self->reporter.report,
                                            .job = is_job ? &of_job : NULL,
                                            .provenance = &(struct flp_provenance){ 0 } };
    must(flp_report_write_html(self->nowhere, &input));
    flp_job_report_free(&of_job);
    flp_world_free(&world);
}

static void end_run(struct visitor *visitor, const struct flp_run *run, enum flp_status status)
{
    (void)run;
    struct analyst *self = (struct analyst *)visitor;
    if (has_result(status)) {
        struct flp_view view = { .catalog = self->catalog, .damaged = status != FLP_OK };
        must(flp_labels_make(&view.labels, self->catalog, NULL) == FLP_OK);
        check(self, &view);
        report(self, &view);
        flp_labels_free(&view.labels);
    }
    flp_inspection_free(&self->inspection);
    flp_checker_free(&self->checker);
    flp_findings_free(&self->findings);
    flp_reporter_free(&self->reporter);
    flp_job_free(&self->job);
}

void analyse_file(const struct file *file)
{
    struct analyst analyst = { .visitor = { begin_run, end_run },
                               .nowhere = fopen("/dev/null", "w") };
    must(analyst.nowhere);
    (void)visit_runs(file, &analyst.visitor);
    fclose(analyst.nowhere);
}
