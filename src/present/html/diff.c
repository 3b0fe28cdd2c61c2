#include "present/html/diff.h"

#include "present/html/document.h"
#include "present/html/stack.h"

#include <math.h>

#define MAX_PATHS 12

enum { VERDICT, PATHS, STAGES, METADATA, SECTIONS };

static const struct flp_section sections[SECTIONS] = {
    { "verdict", "Verdict" },
    { "paths", "Paths" },
    { "stages", "Stages" },
    { "metadata", "Metadata" },
};

static void put_tile(FILE *out, const char *label, const struct flp_diff_row *row,
                     enum flp_diff_measure measure)
{
    const struct flp_shift *shift = &row->shifts[measure];
    if (shift->verdict == FLP_SHIFT_NONE)
        return;
    const char *verdict = flp_shift_verdict_name(shift->verdict);
    flp_html(out,
             "<div class=\"%s\"><dt>%s</dt><dd>%s <small>%s</small></dd><dd>%s → %s</dd></div>",
             flp_shift_is_certain(shift->verdict) ? verdict : "", label,
             flp_show_shift(measure, shift).text, verdict,
             flp_show_measure(measure, shift->value[FLP_OLD]).text,
             flp_show_measure(measure, shift->value[FLP_NEW]).text);
}

static void put_tiles(struct flp_page *page, const struct flp_diff *diff,
                      const struct flp_view *view)
{
    const struct flp_diff_rows *paths = &diff->rows[FLP_FACET_PATH];
    const struct flp_diff_row *run = diff->rows[FLP_FACET_RUN].at,
                              *path = paths->count ? paths->at : NULL;
    if (diff->headline && diff->headline->facet.kind == FLP_FACET_PATH)
        path = diff->headline;
    flp_tiles_open(page);
    if (path) {
        put_tile(page->out, "Items a second", path, FLP_DIFF_FPS);
        put_tile(page->out, "Median latency", path, FLP_DIFF_P50);
        put_tile(page->out, "p99 latency", path, FLP_DIFF_P99);
    }
    put_tile(page->out, path ? "Dropped, on all paths" : "Length", run,
             path ? FLP_DIFF_DROPS : FLP_DIFF_DURATION);
    if (run->shifts[FLP_DIFF_STEP].verdict)
        put_tile(page->out, "Step time", run, FLP_DIFF_STEP);
    flp_tiles_close(page);
    if (path && paths->count > 1)
        flp_page_say(page, FLP_DIM, "The rate and the latencies are those of %s → %s.",
                     flp_view_label(view, path->facet.name),
                     flp_view_label(view, path->facet.other));
}

static void put_causes(FILE *out, const struct flp_diff_row *path, const struct flp_view *view)
{
    double sums[FLP_SIDES] = { 0 };
    for (size_t i = 0; i < path->causes.count; i++)
        for (int side = 0; side < FLP_SIDES; side++)
            sums[side] += path->causes.at[i].mean_ns[side];
    flp_html(out, "<article><h3>%s → %s <small>mean latency, by cause</small></h3>",
             flp_view_label(view, path->facet.name), flp_view_label(view, path->facet.other));
    const struct flp_stack stack = flp_stack_open(out, fmax(sums[FLP_OLD], sums[FLP_NEW]));
    for (int side = 0; side < FLP_SIDES; side++) {
        flp_stack_begin_bar(&stack, flp_side_name(side));
        for (const struct flp_cause_shift *cause = path->causes.at;
             cause < path->causes.at + path->causes.count; cause++)
            flp_stack_cause(&stack, flp_view_label_or(view, cause->stage, ""), cause->kind,
                            cause->mean_ns[side]);
        flp_stack_end_bar(&stack,
                          flp_show_measure(FLP_DIFF_MEAN, path->shifts[FLP_DIFF_MEAN].value[side]));
    }
    flp_stack_close(&stack);
    fputs("</article>\n", out);
}

static void put_legend(FILE *out, const struct flp_diff_rows *paths)
{
    uint32_t kinds = 0;
    for (size_t i = 0; i < paths->count; i++)
        for (size_t n = 0; n < paths->at[i].causes.count; n++)
            kinds |= 1U << paths->at[i].causes.at[n].kind;
    if (kinds)
        flp_stack_cause_legend(out, kinds);
}

static void put_paths(struct flp_page *page, const struct flp_diff *diff,
                      const struct flp_view *view)
{
    const struct flp_diff_rows *paths = &diff->rows[FLP_FACET_PATH];
    flp_section_open(page, &sections[PATHS]);
    put_legend(page->out, paths);
    for (size_t i = 0, shown = 0; i < paths->count && shown < MAX_PATHS; i++)
        if (paths->at[i].causes.count && flp_view_shows_facet(view, paths->at[i].facet)) {
            put_causes(page->out, &paths->at[i], view);
            shown++;
        }
    flp_diff_print_flow(page, diff, view);
    flp_section_close(page);
}

void flp_diff_write_html(struct flp_page *page, const struct flp_diff *diff,
                         const struct flp_view *view, const char *const names[FLP_SIDES])
{
    char title[512];
    snprintf(title, sizeof title, "%.240s → %.240s", names[FLP_OLD], names[FLP_NEW]);
    const struct flp_document document = { .title = title, .script = "diff.js" };
    flp_document_open(page, &document);
    flp_section_open(page, &sections[VERDICT]);
    flp_diff_say_verdict(page, diff, view);
    flp_diff_say_checks(page, diff, view);
    put_tiles(page, diff, view);
    flp_diff_say_trust(page, diff, view);
    flp_section_close(page);
    put_paths(page, diff, view);
    if (diff->rows[FLP_FACET_STAGE].count) {
        flp_section_open(page, &sections[STAGES]);
        flp_diff_print_stages(page, diff, view);
        flp_section_close(page);
    }
    if (diff->metadata.count) {
        flp_section_open(page, &sections[METADATA]);
        flp_diff_print_metadata(page, diff, view);
        flp_section_close(page);
    }
    flp_document_close(page, &document);
}
