/* The tables of an explanation. */
#include "present/summary/summary.h"
#include "present/text/table.h"
#include "present/why/why.h"

#define PATHS_SHOWN 6
#define MINOR_SHARE 0.01
#define CPU_ROWS 8

/* Two paths are alike within these shares: of their mean latency and items, and of their tails. */
#define ALIKE 0.05
#define ALIKE_TAIL 0.25
#define ALIKE_NAMED 12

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
    flp_table_ns(table, mean_ns[FLP_GROUP_ALL]);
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

void flp_causes_print(struct flp_page *page, const struct flp_why_path *path,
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
    table.is_in_order = true;
    for (size_t i = 0; i < path->causes.count; i++) {
        const struct flp_cause_row *row = &path->causes.at[i];
        if (!has_row(path, row, view, with_lag))
            continue;
        flp_table_text(&table, "%s", flp_view_label_or(view, row->stage, "-"));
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

struct flp_phrase flp_phrase_of_items(const struct flp_why *why, const struct flp_why_path *path)
{
    char missed[64] = "", left_out[96] = "";
    if (why->deadline)
        snprintf(missed, sizeof missed, ", %s over the deadline",
                 flp_show_count(path->missed).text);
    if (path->left_out)
        snprintf(left_out, sizeof left_out, "; %s more %s and are left out",
                 flp_show_count(path->left_out).text,
                 path->is_saturated ? "saturate their sums" : "touched a gap");
    struct flp_phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%s item%s%s%s", flp_show_count(path->items).text,
             flp_plural(path->items), missed, left_out);
    return phrase;
}

static void print_path(struct flp_page *page, const struct flp_why *why,
                       const struct flp_why_path *path, const struct flp_view *view)
{
    flp_page_gap(page);
    flp_page_say(page, FLP_BOLD, "%s -> %s: %s", flp_view_label(view, path->source),
                 flp_view_label(view, path->sink), flp_phrase_of_items(why, path).text);
    page->has_content = path->items == 0; /* the table belongs to its heading: no gap between */
    if (path->items)
        flp_causes_print(page, path, view);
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

struct flp_why_order flp_why_paths_in_order(struct flp_page *page, const struct flp_why *why,
                                            const struct flp_view *view)
{
    struct flp_why_order paths = { 0 };
    page->failed |= !flp_array_reserve(&paths, why->paths.count);
    for (size_t i = 0; paths.at && i < why->paths.count; i++)
        if (flp_view_shows_source(view, why->paths.at[i].source))
            paths.at[paths.count++] = &why->paths.at[i];
    flp_array_sort(&paths, worst_first);
    return paths;
}

static bool is_near(double a, double b, double share)
{
    return fabs(a - b) <= share * fmax(a, b);
}

/* How much of the path's mean has a cause that is smaller on the other path, or absent. */
static int64_t unshared_ns(const struct flp_why_path *path, const struct flp_why_path *other,
                           enum flp_group group)
{
    int64_t ns = path->mean_ns[group];
    for (size_t i = 0; i < path->causes.count; i++) {
        const struct flp_cause_row *a = &path->causes.at[i];
        for (size_t j = 0; is_notable(path, a, group) && j < other->causes.count; j++) {
            const struct flp_cause_row *b = &other->causes.at[j];
            if (a->stage == b->stage && a->kind == b->kind)
                ns -= FLP_MIN(a->mean_ns[group], FLP_MAX(b->mean_ns[group], 0));
        }
    }
    return ns;
}

static bool agree_in(const struct flp_why_path *a, const struct flp_why_path *b,
                     enum flp_group group, double share)
{
    return is_near((double)a->mean_ns[group], (double)b->mean_ns[group], share) &&
           (double)unshared_ns(a, b, group) <= share * (double)a->mean_ns[group];
}

/* As cameras are that meet in one mixer: one table then speaks for all. */
static bool are_alike(const struct flp_why_path *a, const struct flp_why_path *b)
{
    return a->sink == b->sink && a->items && !a->left_out && !b->left_out &&
           is_near((double)a->items, (double)b->items, ALIKE) &&
           is_near((double)a->missed, (double)b->missed, ALIKE) &&
           agree_in(a, b, FLP_GROUP_ALL, ALIKE) && agree_in(a, b, FLP_GROUP_TAIL, ALIKE_TAIL) &&
           (!(lag_matters(a) || lag_matters(b)) || agree_in(a, b, FLP_GROUP_LAG, ALIKE));
}

static int by_place(const void *left, const void *right)
{
    return FLP_COMPARE(*(const struct flp_why_path *const *)left,
                       *(const struct flp_why_path *const *)right);
}

/* Names the paths after `shown` that are like it, and takes them out of the order. */
static void fold_alike(struct flp_page *page, struct flp_why_order *paths, size_t shown,
                       const struct flp_view *view)
{
    const struct flp_why_path *named[ALIKE_NAMED];
    size_t alike = 0, kept = shown + 1;
    for (size_t i = kept; i < paths->count; i++)
        if (!are_alike(paths->at[shown], paths->at[i]))
            paths->at[kept++] = paths->at[i];
        else if (alike++ < ALIKE_NAMED)
            named[alike - 1] = paths->at[i];
    paths->count = kept;
    const size_t listed = FLP_MIN(alike, ALIKE_NAMED);
    flp_sort(named, listed, sizeof *named, by_place);
    struct flp_phrase names = { "" };
    for (size_t i = 0, used = 0; i < listed; i++)
        used += (size_t)snprintf(names.text + used, sizeof names.text - used, "%s%.150s",
                                 flp_list_joint(i, alike), flp_view_label(view, named[i]->source));
    if (alike > listed)
        flp_page_say(page, FLP_PLAIN, "Much the same for %s and %zu more.", names.text,
                     alike - listed);
    else if (alike)
        flp_page_say(page, FLP_PLAIN, "Much the same for %s.", names.text);
}

static void print_paths(struct flp_page *page, const struct flp_why *why,
                        const struct flp_view *view)
{
    struct flp_why_order paths = flp_why_paths_in_order(page, why, view);
    size_t shown = 0;
    for (; shown < paths.count && (view->every_row || shown < PATHS_SHOWN); shown++) {
        print_path(page, why, paths.at[shown], view);
        if (!view->every_row && !view->sources)
            fold_alike(page, &paths, shown, view);
    }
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

void flp_cpu_print(struct flp_page *page, const struct flp_why *why, const struct flp_view *view)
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
        flp_table_ns(&table, stage->self.mean);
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
    flp_cpu_print(page, why, view);
    flp_health_print(page, &why->summary, view);
}
