/* The sections of a report, a file for each. */
#ifndef FLP_PRESENT_HTML_SECTIONS_H
#define FLP_PRESENT_HTML_SECTIONS_H

#include "present/html/report.h"

struct flp_report_section {
    struct flp_section heading;
    bool (*applies)(const struct flp_report_input *input); /* NULL if it always does */
    void (*write)(struct flp_page *page, const struct flp_report_input *input);
};

extern const struct flp_report_section flp_verdict_section;
extern const struct flp_report_section flp_graph_section;
extern const struct flp_report_section flp_causes_section;
extern const struct flp_report_section flp_critical_path_section;
extern const struct flp_report_section flp_gains_section;
extern const struct flp_report_section flp_history_section;
extern const struct flp_report_section flp_stages_section;
extern const struct flp_report_section flp_timeline_section;
extern const struct flp_report_section flp_ranks_section;
extern const struct flp_report_section flp_resources_section;
extern const struct flp_report_section flp_gpus_section;
extern const struct flp_report_section flp_origin_section;

#endif
