#include "analysis/check/check.h"

#include "analysis/check/job_rules.h"
#include "model/features.h"

#include <stdlib.h>

static const struct flp_rule names_refused = {
    .name = "names_refused",
    .severity = FLP_FAULT,
    .title = "declarations that found the table of names full",
    .advice = "Keep ids and counts out of names: they belong in attributes.",
};
static const struct flp_rule lost_name = {
    .name = "lost_name",
    .severity = FLP_FAULT,
    .title = "names that events use but nothing declares",
    .advice = "The part of the file that held them is lost.",
};

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_checker *checker = (struct flp_checker *)self;
    for (size_t i = 0; i < count; i++)
        if (!flp_audit_take(&checker->audit, &events[i]))
            return flp_fail_memory(err);
    const enum flp_status status = flp_consume(&checker->job.consumer, events, count, err);
    return status == FLP_OK && checker->next ? flp_consume(checker->next, events, count, err)
                                             : status;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_checker *checker = (struct flp_checker *)self;
    flp_audit_reach(&checker->audit, time);
    return checker->next ? flp_consume_watermark(checker->next, time, err) : FLP_OK;
}

void flp_checker_init(struct flp_checker *checker, const struct flp_catalog *catalog,
                      struct flp_findings *findings, struct flp_consumer *next)
{
    *checker = (struct flp_checker){
        .consumer = { .events = on_events,
                      .watermark = on_watermark,
                      .ignores_attributes = !next || next->ignores_attributes },
        .next = next,
        .audit = { .catalog = catalog, .findings = findings },
    };
    flp_job_init(&checker->job, catalog);
}

static void check_catalog(const struct flp_catalog *catalog, struct flp_findings *findings)
{
    for (size_t id = 1; id < catalog->names.count; id++)
        flp_findings_count(findings, &lost_name, catalog->names.at[id].kind == FLP_NAME_UNKNOWN);
    const char *refused = flp_catalog_metadata(catalog, FLP_FEATURE_NAMES_REFUSED);
    flp_findings_count(findings, &names_refused, refused ? strtoull(refused, NULL, 10) : 0);
}

static enum flp_status check_job(struct flp_checker *checker, bool facts_are_judged,
                                 struct flp_error *err)
{
    const struct flp_job *job = &checker->job;
    struct flp_findings *findings = checker->audit.findings;
    struct flp_meetings meetings;
    enum flp_status status = flp_meetings_match(&meetings, job, err);
    if (status == FLP_OK &&
        !(flp_check_cycles(job, &meetings, findings) && flp_check_links(job, findings) &&
          flp_check_attendance(job, &meetings, findings)))
        status = flp_fail_memory(err);
    if (status == FLP_OK)
        flp_check_meetings(job, &meetings, findings);
    if (!facts_are_judged)
        flp_check_facts(job, findings);
    checker->scope.meetings = meetings.list.count;
    flp_meetings_free(&meetings);
    return status;
}

enum flp_status flp_checker_finish(struct flp_checker *checker, bool facts_are_judged,
                                   struct flp_error *err)
{
    struct flp_job *job = &checker->job;
    flp_audit_finish(&checker->audit);
    enum flp_status status = flp_job_finish(job, err);
    checker->scope = (struct flp_check_scope){
        .spans = checker->audit.spans,
        .items = checker->audit.items_begun,
        .ranks = job->ranks.count,
        .nodes = job->nodes.count,
        .links = job->links.count,
    };
    if (status == FLP_OK)
        status = check_job(checker, facts_are_judged, err);
    check_catalog(job->catalog, checker->audit.findings);
    return status == FLP_OK && checker->audit.findings->failed ? flp_fail_memory(err) : status;
}

void flp_checker_free(struct flp_checker *checker)
{
    flp_audit_free(&checker->audit);
    flp_job_free(&checker->job);
}
