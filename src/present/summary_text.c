/* The tables of a summary. */
#include "model/job.h"
#include "present/binned.h"
#include "present/gpus.h"
#include "present/summary.h"
#include "present/table.h"

#define STAGE_ROWS 25
#define THREAD_ROWS 10
#define OTHER_ROWS 64

/* Counts a row, and says whether there is room for it. */
static bool has_room(const struct flp_view *view, size_t *rows, size_t limit)
{
    return ++*rows <= limit || view->every_row;
}

static void print_table(struct flp_table *table, size_t rows)
{
    const size_t printed = table->cells.count / table->column_count;
    flp_table_print_some(table, rows - FLP_MIN(rows, printed));
}

static struct flp_shown count_if_any(uint64_t count)
{
    return count ? flp_show_count(count) : flp_show_ns(FLP_UNKNOWN);
}

static struct flp_shown ns_if_any(uint64_t ns)
{
    return flp_show_ns(ns ? flp_figure(ns) : FLP_UNKNOWN);
}

static struct flp_shown time_of_calls(const struct flp_stage_row *row, uint64_t ns)
{
    return flp_show_ns(flp_stage_time_is_known(row) ? flp_figure(ns) : FLP_UNKNOWN);
}

static void print_paths(struct flp_page *page, const struct flp_summary *summary,
                        const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "source", FLP_TEXT }, { "sink", FLP_TEXT },    { "items", FLP_OPTIONAL }, { "fps", 0 },
        { "latency p50", 0 },   { "p99", FLP_OPTIONAL }, { "max", FLP_OPTIONAL },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    size_t rows = 0;
    for (size_t i = 0; i < summary->paths.count; i++) {
        const struct flp_path_row *row = &summary->paths.at[i];
        if (!flp_view_shows_source(view, row->source) || !has_room(view, &rows, OTHER_ROWS))
            continue;
        flp_table_text(&table, "%s", flp_view_label(view, row->source));
        flp_table_text(&table, "%s", flp_view_label(view, row->sink));
        flp_table_figure(&table, flp_show_count(row->items));
        flp_table_figure(&table, flp_show_number(row->fps));
        flp_table_figure(&table, flp_show_ns(row->latency.p50));
        flp_table_figure(&table, flp_show_ns(row->latency.p99));
        flp_table_figure(&table, flp_show_ns(row->latency.max));
    }
    print_table(&table, rows);
}

static void print_sources(struct flp_page *page, const struct flp_summary *summary,
                          const struct flp_view *view)
{
    enum { RARE = FLP_IF_KNOWN | FLP_OPTIONAL };
    static const struct flp_table_column columns[] = {
        { "source", FLP_TEXT }, { "born", 0 },         { "fps", 0 },
        { "lag p50", RARE },    { "lag max", RARE },   { "dropped", RARE },
        { "flushed", RARE },    { "in flight", RARE }, { "absorbed", RARE },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    size_t rows = 0;
    for (size_t i = 0; i < summary->sources.count; i++) {
        const struct flp_source_row *row = &summary->sources.at[i];
        if (!flp_view_shows_source(view, row->source) || !has_room(view, &rows, OTHER_ROWS))
            continue;
        flp_table_text(&table, "%s", flp_view_label(view, row->source));
        flp_table_figure(&table, flp_show_count(row->items));
        flp_table_figure(&table, flp_show_number(row->fps));
        flp_table_figure(&table, flp_show_ns(row->lag.p50));
        flp_table_figure(&table, flp_show_ns(row->lag.max));
        flp_table_figure(&table, count_if_any(row->fates.count[FLP_FATE_DROPPED]));
        flp_table_figure(&table, count_if_any(row->fates.count[FLP_FATE_FLUSHED]));
        flp_table_figure(&table, count_if_any(row->fates.count[FLP_FATE_IN_FLIGHT]));
        flp_table_figure(&table, count_if_any(row->fates.count[FLP_FATE_ABSORBED]));
    }
    print_table(&table, rows);
}

static void print_stages(struct flp_page *page, const struct flp_summary *summary,
                         const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "stage", FLP_TEXT },
        { "calls", 0 },
        { "self", 0 },
        { "mean", FLP_IF_KNOWN },
        { "p50", 0 },
        { "p99", FLP_OPTIONAL },
        { "max", FLP_OPTIONAL },
        { "total", FLP_OPTIONAL },
        { "open", FLP_OPTIONAL | FLP_IF_KNOWN },
        { "close", FLP_OPTIONAL | FLP_IF_KNOWN },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    size_t rows = 0;
    for (size_t i = 0; i < summary->stages.count; i++) {
        const struct flp_stage_row *row = &summary->stages.at[i];
        if (!flp_view_shows_stage(view, row->stage) || !has_room(view, &rows, STAGE_ROWS))
            continue;
        flp_table_text(&table, "%s%s", flp_view_label(view, row->stage),
                       row->async_most_open ? " (async)" : "");
        flp_table_figure(&table, flp_show_count(row->calls));
        flp_table_figure(&table, time_of_calls(row, row->self_ns));
        flp_table_figure(&table, flp_show_ns(row->from_histogram ? row->self.mean : FLP_UNKNOWN));
        flp_table_figure(&table, flp_show_ns(row->self.p50));
        flp_table_figure(&table, flp_show_ns(row->self.p99));
        flp_table_figure(&table, flp_show_ns(row->self.max));
        flp_table_figure(&table, time_of_calls(row, row->total_ns));
        flp_table_figure(&table, ns_if_any(row->open_ns));
        flp_table_figure(&table, ns_if_any(row->close_ns));
    }
    print_table(&table, rows);
}

void flp_drops_print(struct flp_page *page, const struct flp_summary *summary,
                     const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "dropped in", FLP_TEXT },
        { "items", 0 },
        { "reason", FLP_TEXT },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    size_t rows = 0;
    for (size_t i = 0; i < summary->drops.count; i++) {
        const struct flp_drop_row *row = &summary->drops.at[i];
        if (!has_room(view, &rows, OTHER_ROWS))
            continue;
        flp_table_text(&table, "%s", flp_view_label(view, row->where));
        flp_table_figure(&table, flp_show_count(row->items));
        flp_table_text(&table, "%s", flp_drop_reason_name(row->reason));
    }
    print_table(&table, rows);
}

static void print_threads(struct flp_page *page, const struct flp_summary *summary,
                          const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "thread", FLP_TEXT },
        { "busy", 0 },
        { "blocked", FLP_OPTIONAL },
        { "paced", FLP_OPTIONAL },
        { "idle", FLP_OPTIONAL },
        { "mostly in", FLP_TEXT },
        { "tid", FLP_OPTIONAL | FLP_IF_KNOWN },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    size_t rows = 0;
    for (size_t i = 0; i < summary->threads.count; i++) {
        const struct flp_thread_row *row = &summary->threads.at[i];
        const struct flp_track *track = &view->catalog->tracks.at[row->track];
        if (!has_room(view, &rows, THREAD_ROWS))
            continue;
        flp_table_text(&table, "%s",
                       *track->name      ? track->name
                       : *track->process ? track->process
                                         : "-");
        for (int use = FLP_USE_BUSY; use <= FLP_USE_IDLE; use++)
            flp_table_figure(&table, flp_show_percent(flp_ratio(row->ns[use], row->active_ns)));
        flp_table_text(&table, "%s",
                       row->top_stage_ns ? flp_view_label(view, row->top_stage) : "-");
        if (track->tid)
            flp_table_text(&table, "%llu", (unsigned long long)track->tid);
        else
            flp_table_text(&table, "-");
    }
    print_table(&table, rows);
}

static void print_counters(struct flp_page *page, const struct flp_summary *summary,
                           const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "counter", FLP_TEXT }, { "samples", FLP_OPTIONAL }, { "min", 0 }, { "max", 0 },
        { "last", 0 },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    size_t rows = 0, counters = 0;
    for (size_t i = 0; i < summary->counters.count; i++) {
        const struct flp_counter_row *row = &summary->counters.at[i];
        if (flp_counter_is_of_gpu(row, view))
            continue;
        counters++;
        const bool is_minor = summary->counters.count > OTHER_ROWS && row->min == row->max;
        if ((is_minor && !view->every_row) || !has_room(view, &rows, OTHER_ROWS))
            continue;
        flp_table_text(&table, "%s", flp_view_label(view, row->key));
        flp_table_figure(&table, flp_show_count(row->samples));
        flp_table_text(&table, "%.10g", row->min);
        flp_table_text(&table, "%.10g", row->max);
        flp_table_text(&table, "%.10g", row->last);
    }
    print_table(&table, rows ? counters : 0);
}

void flp_summary_print(struct flp_page *page, const struct flp_summary *summary,
                       const struct flp_view *view)
{
    if (!flp_histogram_verdict_print(page, summary, view))
        flp_verdict_print(page, summary, view);
    if (flp_catalog_is_execution(view->catalog))
        flp_page_say(page, FLP_PLAIN,
                     "For a job, `flowprof ranks` tells computing from communicating and waiting, "
                     "and `flowprof why` gives the critical path.");
    print_paths(page, summary, view);
    print_sources(page, summary, view);
    flp_drops_print(page, summary, view);
    print_stages(page, summary, view);
    flp_untimed_calls_print(page, summary);
    flp_latencies_print(page, summary, view);
    print_threads(page, summary, view);
    flp_gpus_print(page, summary, view);
    print_counters(page, summary, view);
    flp_health_print(page, summary, view);
}
