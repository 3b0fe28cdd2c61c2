#include "base/text.h"
#include "analysis/why/cause.h"
#include "model/event.h"
#include "present/diff/diff.h"
#include "present/text/table.h"

#include <math.h>

#define MAX_ROWS 12
#define MAX_CAUSES 5
#define MINOR_CAUSE 0.02 /* of the change in mean latency */

/* clang-format off */
#define SHIFT_COLUMNS \
    { "old", 0 }, { "new", 0 }, { "change", 0 }, { "interval", FLP_OPTIONAL | FLP_IF_KNOWN }, \
    { "verdict", FLP_TEXT }
/* clang-format on */

static bool admits(struct flp_table *table, const struct flp_view *view, struct flp_facet facet)
{
    return flp_view_shows_facet(view, facet) &&
           flp_table_admits(table, flp_view_rows(view, MAX_ROWS));
}

static const char *fate_of(const struct flp_diff_row *row, const struct flp_shift *shift)
{
    if (flp_diff_row_is_one_sided(row))
        return row->runs[FLP_NEW] ? "added" : "gone";
    return shift->verdict ? flp_shift_verdict_name(shift->verdict) : "-";
}

static void put_shift(struct flp_table *table, const struct flp_diff_row *row,
                      enum flp_diff_measure measure)
{
    const struct flp_shift *shift = &row->shifts[measure];
    flp_table_figure(table, flp_show_measure(measure, shift->value[FLP_OLD]));
    flp_table_figure(table, flp_show_measure(measure, shift->value[FLP_NEW]));
    flp_table_figure(table, flp_show_shift(measure, shift));
    flp_table_text(table, "%s", flp_show_bounds(measure, shift).text);
    flp_table_text(table, "%s", fate_of(row, shift));
}

static void put_path(struct flp_table *table, const struct flp_diff_row *path,
                     const struct flp_view *view, bool is_first)
{
    if (is_first)
        flp_table_text(table, "%s -> %s", flp_view_label(view, path->facet.name),
                       flp_view_label(view, path->facet.other));
    else
        flp_table_text(table, "%s", "");
}

static void print_paths(struct flp_page *page, const struct flp_diff_rows *paths,
                        const struct flp_view *view)
{
    static const struct flp_table_column columns[] = { { "path", FLP_TEXT },
                                                       { "figure", FLP_TEXT },
                                                       SHIFT_COLUMNS };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < paths->count; i++) {
        if (!admits(&table, view, paths->at[i].facet))
            continue;
        for (enum flp_diff_measure measure = FLP_DIFF_FPS; measure <= FLP_DIFF_MEAN; measure++) {
            put_path(&table, &paths->at[i], view, measure == FLP_DIFF_FPS);
            flp_table_text(&table, "%s", flp_diff_measure_name(measure));
            put_shift(&table, &paths->at[i], measure);
        }
    }
    flp_table_print(&table);
}

static void put_causes(struct flp_table *table, const struct flp_diff_row *path,
                       const struct flp_view *view)
{
    for (size_t i = 0; i < path->causes.count; i++) {
        const struct flp_cause_shift *cause = &path->causes.at[i];
        if (!view->every_row && (i == MAX_CAUSES || fabs(cause->share) < MINOR_CAUSE))
            return;
        put_path(table, path, view, i == 0);
        flp_table_text(table, "%s", flp_view_label_or(view, cause->stage, "-"));
        flp_table_text(table, "%s", flp_cause_kind_name(cause->kind));
        flp_table_figure(table, flp_show_measure(FLP_DIFF_MEAN, cause->mean_ns[FLP_OLD]));
        flp_table_figure(table, flp_show_measure(FLP_DIFF_MEAN, cause->mean_ns[FLP_NEW]));
        flp_table_figure(table, flp_show_step(FLP_DIFF_MEAN, cause->change_ns));
        flp_table_figure(table, flp_show_percent(cause->share));
    }
}

/* A change that may be noise gets no explanation, unless it is asked for. */
static void print_causes(struct flp_page *page, const struct flp_diff_rows *paths,
                         const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "mean latency of", FLP_TEXT },
        { "cause", FLP_TEXT },
        { "kind", FLP_TEXT },
        { "old", FLP_OPTIONAL },
        { "new", FLP_OPTIONAL },
        { "change", 0 },
        { "share", 0 },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (const struct flp_diff_row *path = paths->at; path && path < paths->at + paths->count;
         path++)
        if ((view->every_row || flp_shift_is_certain(path->shifts[FLP_DIFF_MEAN].verdict)) &&
            admits(&table, view, path->facet))
            put_causes(&table, path, view);
    flp_table_print(&table);
}

static bool has_drops(const struct flp_diff_row *row)
{
    const double *shares = row->shifts[FLP_DIFF_DROPS].value;
    return shares[FLP_OLD] > 0 || shares[FLP_NEW] > 0;
}

static void put_drops(struct flp_table *table, const struct flp_diff_row *row,
                      const struct flp_view *view)
{
    const char *name = flp_view_label(view, row->facet.name);
    if (row->facet.kind == FLP_FACET_RUN)
        flp_table_text(table, "all not by design");
    else if (row->facet.kind == FLP_FACET_SOURCE)
        flp_table_text(table, "from %s", name);
    else
        flp_table_text(table, "at %s (%s)", name, flp_drop_reason_name(row->facet.reason));
    put_shift(table, row, FLP_DIFF_DROPS);
}

static void print_drops(struct flp_page *page, const struct flp_diff *diff,
                        const struct flp_view *view)
{
    static const struct flp_table_column columns[] = { { "items dropped", FLP_TEXT },
                                                       SHIFT_COLUMNS };
    static const int kinds[] = { FLP_FACET_RUN, FLP_FACET_PLACE, FLP_FACET_SOURCE };
    struct flp_table table = FLP_TABLE(page, columns);
    const bool has_one_source = diff->rows[FLP_FACET_SOURCE].count == 1;
    for (size_t kind = 0; kind < FLP_COUNT(kinds) - has_one_source; kind++) {
        const struct flp_diff_rows *rows = &diff->rows[kinds[kind]];
        for (size_t i = 0; i < rows->count; i++)
            if (has_drops(&rows->at[i]) && admits(&table, view, rows->at[i].facet))
                put_drops(&table, &rows->at[i], view);
    }
    flp_table_print(&table);
}

static void print_times(struct flp_page *page, const struct flp_diff_row *run)
{
    static const struct flp_table_column columns[] = { { "run", FLP_TEXT }, SHIFT_COLUMNS };
    struct flp_table table = FLP_TABLE(page, columns);
    if (run->shifts[FLP_DIFF_STEP].verdict) {
        flp_table_text(&table, "step time");
        put_shift(&table, run, FLP_DIFF_STEP);
    }
    if (run->shifts[FLP_DIFF_DURATION].verdict) {
        flp_table_text(&table, "duration");
        put_shift(&table, run, FLP_DIFF_DURATION);
    }
    flp_table_print(&table);
}

static struct flp_shown show_calls(double calls)
{
    return calls == floor(calls) && calls < 0x1p62 ? flp_show_count((uint64_t)calls)
                                                   : flp_show_number(calls);
}

/* A percentile gets a line where it says what the mean does not. */
static void put_stage(struct flp_table *table, const struct flp_diff_row *stage,
                      const struct flp_view *view)
{
    static const enum flp_diff_measure measures[] = { FLP_DIFF_MEAN, FLP_DIFF_P50, FLP_DIFF_P99 };
    for (size_t i = 0; i < FLP_COUNT(measures); i++) {
        const enum flp_shift_verdict verdict = stage->shifts[measures[i]].verdict;
        const bool is_news =
            flp_shift_is_certain(verdict) && verdict != stage->shifts[FLP_DIFF_MEAN].verdict;
        if (i > 0 && !is_news && !view->every_row && !view->stages)
            continue;
        flp_table_text(table, "%s", i ? "" : flp_view_label(view, stage->facet.name));
        flp_table_text(table, "%s", flp_diff_measure_name(measures[i]));
        put_shift(table, stage, measures[i]);
        for (int side = 0; side < FLP_SIDES; side++)
            flp_table_text(table, "%s", i ? "" : show_calls(stage->items[side]).text);
    }
}

/* Stages that both sides have, or else those added and gone. */
static void print_stages(struct flp_page *page, const struct flp_diff_rows *stages, bool one_sided,
                         const struct flp_view *view)
{
    const struct flp_table_column columns[] = {
        { one_sided ? "stage added or gone" : "stage", FLP_TEXT },
        { "per call", FLP_TEXT },
        SHIFT_COLUMNS,
        { "old calls", FLP_OPTIONAL },
        { "new calls", FLP_OPTIONAL },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < stages->count; i++) {
        const struct flp_diff_row *stage = &stages->at[i];
        const bool was_called = stage->items[FLP_OLD] > 0 || stage->items[FLP_NEW] > 0;
        if (flp_diff_row_is_one_sided(stage) == one_sided && (was_called || one_sided) &&
            admits(&table, view, stage->facet))
            put_stage(&table, stage, view);
    }
    flp_table_print(&table);
}

static void put_values(struct flp_table *table, const struct flp_diff_values *values)
{
    char text[1024] = "-";
    for (size_t i = 0, length = 0; i < values->count; i++)
        length += (size_t)snprintf(text + length, sizeof text - length, "%s%.*s", i ? ", " : "",
                                   (int)flp_text_prefix(values->at[i], 240).size, values->at[i]);
    flp_table_text(table, "%s%s", text, values->has_more ? ", ..." : "");
}

void flp_diff_print_metadata(struct flp_page *page, const struct flp_diff *diff,
                             const struct flp_view *view)
{
    static const struct flp_table_column columns[] = { { "metadata", FLP_TEXT },
                                                       { "old", FLP_TEXT },
                                                       { "new", FLP_TEXT } };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < diff->metadata.count; i++) {
        if (!flp_table_admits(&table, flp_view_rows(view, MAX_ROWS)))
            continue;
        flp_table_text(&table, "%s", diff->metadata.at[i].key);
        for (int side = 0; side < FLP_SIDES; side++)
            put_values(&table, &diff->metadata.at[i].sides[side]);
    }
    flp_table_print(&table);
}

void flp_diff_print_flow(struct flp_page *page, const struct flp_diff *diff,
                         const struct flp_view *view)
{
    const struct flp_diff_rows *paths = &diff->rows[FLP_FACET_PATH];
    if (paths->count == 0)
        print_times(page, diff->rows[FLP_FACET_RUN].at);
    print_paths(page, paths, view);
    print_causes(page, paths, view);
    print_drops(page, diff, view);
}

void flp_diff_print_stages(struct flp_page *page, const struct flp_diff *diff,
                           const struct flp_view *view)
{
    print_stages(page, &diff->rows[FLP_FACET_STAGE], false, view);
    print_stages(page, &diff->rows[FLP_FACET_STAGE], true, view);
}

void flp_diff_say_trust(struct flp_page *page, const struct flp_diff *diff,
                        const struct flp_view *view)
{
    const size_t old = diff->sides[FLP_OLD].runs, new = diff->sides[FLP_NEW].runs;
    flp_page_say(
        page, FLP_DIM,
        "%s old run%s and %s new. The tables' intervals hold together with 95%% confidence.",
        flp_show_count(old).text, flp_plural(old), flp_show_count(new).text);
    flp_caveats_of_diff(&(struct flp_caveats){ .page = page }, diff, view);
}

void flp_diff_print(struct flp_page *page, const struct flp_diff *diff, const struct flp_view *view)
{
    flp_diff_say_verdict(page, diff, view);
    flp_page_gap(page);
    flp_diff_say_checks(page, diff, view);
    flp_diff_print_flow(page, diff, view);
    flp_diff_print_stages(page, diff, view);
    flp_diff_print_metadata(page, diff, view);
    flp_page_gap(page);
    flp_diff_say_trust(page, diff, view);
}
