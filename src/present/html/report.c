#include "present/html/sections.h"

static const struct flp_report_section *const sections[] = {
    &flp_verdict_section,       //
    &flp_graph_section,         //
    &flp_causes_section,        //
    &flp_critical_path_section, //
    &flp_gains_section,         //
    &flp_history_section,       //
    &flp_stages_section,        //
    &flp_timeline_section,      //
    &flp_ranks_section,         //
    &flp_resources_section,     //
    &flp_gpus_section,          //
    &flp_origin_section,
};

static bool applies(const struct flp_report_section *section, const struct flp_report_input *input)
{
    return !section->applies || section->applies(input);
}

bool flp_report_write_html(FILE *out, const struct flp_report_input *input)
{
    struct flp_section headings[FLP_COUNT(sections)];
    struct flp_document document = { .title = input->title,
                                     .script = "report.js",
                                     .sections = headings };
    for (size_t i = 0; i < FLP_COUNT(sections); i++)
        if (applies(sections[i], input))
            headings[document.section_count++] = sections[i]->heading;
    struct flp_page page = flp_html_page(out);
    flp_document_open(&page, &document);
    for (size_t i = 0; i < FLP_COUNT(sections); i++) {
        if (!applies(sections[i], input))
            continue;
        flp_section_open(&page, &sections[i]->heading);
        sections[i]->write(&page, input);
        flp_section_close(&page);
    }
    flp_document_close(&page, &document);
    return !page.failed;
}
