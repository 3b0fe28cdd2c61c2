/* The tables of an explanation. */
#include "present/summary.h"
#include "present/table.h"
#include "present/why.h"

#define PATHS_SHOWN 6
#define MINOR_SHARE 0.01
#define CPU_ROWS 8

static bool is_notable(const struct flp_why_path *path, const struct flp_cause_row *row,
                       enum flp_group group)
{
    return row->mean_ns[group] > 0 &&
           (double)row->mean_ns[group] >= MINOR_SHARE * (double)path->mean_ns[group];
}

static bool has_row(const struct flp_why_path *path, const struct flp_cause_row *row,
                    const struct flp_view *view, bool with_lag)
{
    if (view->stages || view->every_row)
        return flp_view_shows_stage(view, row->stage);
    return is_notable(path, row, FLP_GROUP_ALL) || is_notable(path, row, FLP_GROUP_TAIL) ||
           is_notable(path, row, FLP_GROUP_MISSED) ||
           (with_lag && is_notable(path, row, FLP_GROUP_LAG));
}

static void add_means(struct flp_table *table, const struct flp_why_path *path,
                      const int64_t mean_ns[FLP_GROUPS], bool with_lag)
{
    flp_table_figure(table, flp_show_ns(mean_ns[FLP_GROUP_ALL]));
    flp_table_figure(table, flp_show_percent(flp_ratio((uint64_t)mean_ns[FLP_GROUP_ALL],
                                                       (uint64_t)path->mean_ns[FLP_GROUP_ALL])));
    for (int group = FLP_GROUP_TYPICAL; group < FLP_GROUPS; group++)
        flp_table_figure(
            table, flp_show_ns(group == FLP_GROUP_LAG && !with_lag ? FLP_UNKNOWN : mean_ns[group]));
}

/* Lag gets a column once it is a good part of how late an item is. */
static bool lag_matters(const struct flp_why_path *path)
{
    return path->mean_ns[FLP_GROUP_LAG] > path->mean_ns[FLP_GROUP_ALL] / 4;
}

static void print_causes(struct flp_page *page, const struct flp_why_path *path,
                         const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "stage", FLP_TEXT },
        { "kind", FLP_TEXT },
        { "mean", 0 },
        { "share", FLP_OPTIONAL },
        { "typical", FLP_OPTIONAL },
        { "slowest 1%", FLP_OPTIONAL },
        { "misses", FLP_IF_KNOWN },
        { "lag", FLP_IF_KNOWN | FLP_OPTIONAL },
        { "where", FLP_TEXT | FLP_IF_KNOWN | FLP_OPTIONAL },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    const bool with_lag = lag_matters(path);
    for (size_t i = 0; i < path->causes.count; i++) {
        const struct flp_cause_row *row = &path->causes.at[i];
        if (!has_row(path, row, view, with_lag))
            continue;
        flp_table_text(&table, "%s", row->stage ? flp_view_label(view, row->stage) : "-");
        flp_table_text(&table, "%s", flp_cause_kind_name(row->kind));
        add_means(&table, path, row->mean_ns, with_lag);
        const struct flp_phrase awaited =
            flp_phrase_of_split(view, "for ", &row->awaited, row->total_ns);
        flp_table_text(&table, "%s",
                       *awaited.text
                           ? awaited.text
                           : flp_phrase_of_split(view, "in ", &row->streams, row->total_ns).text);
    }
    flp_table_text(&table, "in all");
    flp_table_text(&table, "%s", "");
    add_means(&table, path, path->mean_ns, with_lag);
    flp_table_text(&table, "%s", "");
    flp_table_print(&table);
}

static void print_path(struct flp_page *page, const struct flp_why *why,
                       const struct flp_why_path *path, const struct flp_view *view)
{
    char missed[64] = "", left_out[96] = "";
    if (why->deadline)
        snprintf(missed, sizeof missed, ", %s over the deadline",
                 flp_show_count(path->missed).text);
    if (path->left_out)
        snprintf(left_out, sizeof left_out, "; %s more touched a gap and are left out",
                 flp_show_count(path->left_out).text);
    flp_page_gap(page);
    flp_page_say(page, FLP_BOLD, "%s -> %s: %s item%s%s%s", flp_view_label(view, path->source),
                 flp_view_label(view, path->sink), flp_show_count(path->items).text,
                 flp_plural(path->items), missed, left_out);
    page->has_content = path->items == 0; /* the table belongs to its heading: no gap between */
    if (path->items)
        print_causes(page, path, view);
}

static int worst_first(const void *left, const void *right)
{
    const struct flp_why_path *a = *(const struct flp_why_path *const *)left;
    const struct flp_why_path *b = *(const struct flp_why_path *const *)right;
    if (a->missed != b->missed)
        return FLP_COMPARE(b->missed, a->missed);
    const int64_t a_ns = flp_unpaced_latency(a), b_ns = flp_unpaced_latency(b);
    return a_ns != b_ns ? FLP_COMPARE(b_ns, a_ns) : FLP_COMPARE(a, b);
}

static void print_paths(struct flp_page *page, const struct flp_why *why,
                        const struct flp_view *view)
{
    FLP_ARRAY(const struct flp_why_path *) paths = { 0 };
    page->failed |= !flp_array_reserve(&paths, why->paths.count);
    for (size_t i = 0; i < paths.capacity; i++)
        if (flp_view_shows_source(view, why->paths.at[i].source))
            paths.at[paths.count++] = &why->paths.at[i];
    flp_array_sort(&paths, worst_first);
    const size_t shown = view->every_row ? paths.count : FLP_MIN(paths.count, PATHS_SHOWN);
    for (size_t i = 0; i < shown; i++)
        print_path(page, why, paths.at[i], view);
    if (shown < paths.count) {
        flp_page_gap(page);
        flp_page_say(page, FLP_DIM, "and %zu more path%s; --all or --source shows them",
                     paths.count - shown, flp_plural(paths.count - shown));
    }
    free(paths.at);
}

static const struct flp_cpu_row *cpu_of(const struct flp_why *why, uint32_t stage)
{
    for (size_t i = 0; i < why->cpu.count; i++)
        if (why->cpu.at[i].stage == stage)
            return &why->cpu.at[i];
    return NULL;
}

static void print_cpu(struct flp_page *page, const struct flp_why *why, const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "stage", FLP_TEXT },
        { "per call", FLP_OPTIONAL },
        { "running", 0 },
        { "waiting for a core", FLP_IF_KNOWN },
        { "sleeping", FLP_IF_KNOWN },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    const size_t count = why->summary.stages.count;
    for (size_t i = 0; i < (view->every_row || view->stages ? count : FLP_MIN(count, CPU_ROWS));
         i++) {
        const struct flp_stage_row *stage = &why->summary.stages.at[i];
        const struct flp_cpu_row *row = cpu_of(why, stage->stage);
        if (!row || !flp_view_shows_stage(view, row->stage))
            continue;
        flp_table_text(&table, "%s", flp_view_label(view, row->stage));
        flp_table_figure(&table, flp_show_ns(stage->self.mean));
        flp_table_figure(&table, flp_show_percent(row->running));
        flp_table_figure(&table, flp_show_percent(row->ready));
        flp_table_figure(&table, flp_show_percent(row->sleeping));
    }
    flp_table_print(&table);
}

void flp_why_print(struct flp_page *page, const struct flp_why *why, const struct flp_view *view)
{
    flp_why_print_lead(page, why, view);
    print_paths(page, why, view);
    flp_drops_print(page, &why->summary, view);
    print_cpu(page, why, view);
    flp_health_print(page, &why->summary, view);
}
