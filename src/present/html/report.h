/* A report as one page of HTML. */
#ifndef FLP_PRESENT_HTML_REPORT_H
#define FLP_PRESENT_HTML_REPORT_H

#include "analysis/report/job_report.h"
#include "analysis/report/reporter.h"
#include "model/provenance.h"
#include "present/html/document.h"
#include "present/view.h"

/* Does what `dot -Tplain` does. The caller frees `*plain`, even after a failure. */
typedef enum flp_status flp_graphviz(const char *graphs, char **plain, struct flp_error *err);

/* What a page is made from. */
struct flp_report_input {
    const char *title;
    flp_graphviz *graphviz;
    const char *arguments; /* that make another command read the same; quoted for a shell */
    int64_t skipped_ns;    /* of the trace's start */
    int64_t cut_at_ns;     /* from the same start; 0 if the trace was read to its end */
    const struct flp_view *view;
    const struct flp_report *report;
    const struct flp_job_report *job;        /* NULL unless the trace is of a training job */
    const struct flp_provenance *provenance; /* has runs if several were added up */
};

/* Fails only for want of memory. The owner of `out` checks it for errors. */
bool flp_report_write_html(FILE *out, const struct flp_report_input *input);

#endif
