/* The tables of a summary. */
#include "model/resource.h"
#include "present/summary/binned.h"
#include "present/summary/gpus.h"
#include "present/summary/summary.h"
#include "present/text/table.h"

#define STAGE_ROWS 25
#define THREAD_ROWS 10
#define OTHER_ROWS 64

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

void flp_paths_print(struct flp_page *page, const struct flp_summary *summary,
                     const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "source", FLP_TEXT }, { "sink", FLP_TEXT },    { "items", FLP_OPTIONAL }, { "fps", 0 },
        { "latency p50", 0 },   { "p99", FLP_OPTIONAL }, { "max", FLP_OPTIONAL },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < summary->paths.count; i++) {
        const struct flp_path_row *row = &summary->paths.at[i];
        if (!flp_view_shows_source(view, row->source) ||
            !flp_table_admits(&table, flp_view_rows(view, OTHER_ROWS)))
            continue;
        flp_table_text(&table, "%s", flp_view_label(view, row->source));
        flp_table_text(&table, "%s", flp_view_label(view, row->sink));
        flp_table_count(&table, row->items);
        flp_table_figure(&table, flp_show_number(row->fps));
        flp_table_ns(&table, row->latency.p50);
        flp_table_ns(&table, row->latency.p99);
        flp_table_ns(&table, row->latency.max);
    }
    flp_table_print(&table);
}

void flp_sources_print(struct flp_page *page, const struct flp_summary *summary,
                       const struct flp_view *view)
{
    enum { RARE = FLP_IF_KNOWN | FLP_OPTIONAL };
    static const struct flp_table_column columns[] = {
        { "source", FLP_TEXT }, { "born", 0 },         { "fps", 0 },
        { "lag p50", RARE },    { "lag max", RARE },   { "dropped", RARE },
        { "flushed", RARE },    { "in flight", RARE }, { "absorbed", RARE },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < summary->sources.count; i++) {
        const struct flp_source_row *row = &summary->sources.at[i];
        if (!flp_view_shows_source(view, row->source) ||
            !flp_table_admits(&table, flp_view_rows(view, OTHER_ROWS)))
            continue;
        flp_table_text(&table, "%s", flp_view_label(view, row->source));
        flp_table_count(&table, row->items);
        flp_table_figure(&table, flp_show_number(row->fps));
        flp_table_ns(&table, row->lag.p50);
        flp_table_ns(&table, row->lag.max);
        flp_table_figure(&table, count_if_any(row->fates.count[FLP_FATE_DROPPED]));
        flp_table_figure(&table, count_if_any(row->fates.count[FLP_FATE_FLUSHED]));
        flp_table_figure(&table, count_if_any(row->fates.count[FLP_FATE_IN_FLIGHT]));
        flp_table_figure(&table, count_if_any(row->fates.count[FLP_FATE_ABSORBED]));
    }
    flp_table_print(&table);
}

void flp_stages_print(struct flp_page *page, const struct flp_summary *summary,
                      const struct flp_view *view, const struct flp_stage_artist *artist)
{
    static const struct flp_table_column columns[] = {
        { "stage", FLP_TEXT },
        { "calls", 0 },
        { "self", 0 },
        { "mean", FLP_IF_KNOWN },
        { "p50", 0 },
        { "p99", FLP_OPTIONAL },
        { "max", FLP_OPTIONAL },
        { "spread", FLP_DRAWN | FLP_IF_KNOWN },
        { "total", FLP_OPTIONAL },
        { "open", FLP_OPTIONAL | FLP_IF_KNOWN },
        { "close", FLP_OPTIONAL | FLP_IF_KNOWN },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < summary->stages.count; i++) {
        const struct flp_stage_row *row = &summary->stages.at[i];
        if (!flp_view_shows_stage(view, row->stage) ||
            !flp_table_admits(&table, flp_view_rows(view, artist ? artist->most_rows : STAGE_ROWS)))
            continue;
        flp_table_text(&table, "%s%s", flp_view_label(view, row->stage),
                       row->async_most_open ? " (async)" : "");
        flp_table_count(&table, row->calls);
        flp_table_figure(&table, time_of_calls(row, row->self_ns));
        flp_table_ns(&table, row->from_histogram ? row->self.mean : FLP_UNKNOWN);
        flp_table_ns(&table, row->self.p50);
        flp_table_ns(&table, row->self.p99);
        flp_table_ns(&table, row->self.max);
        if (artist)
            artist->draw(artist, &table, row);
        else
            flp_table_text(&table, "%s", "");
        flp_table_figure(&table, time_of_calls(row, row->total_ns));
        flp_table_figure(&table, ns_if_any(row->open_ns));
        flp_table_figure(&table, ns_if_any(row->close_ns));
    }
    flp_table_print(&table);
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
    for (size_t i = 0; i < summary->drops.count; i++) {
        const struct flp_drop_row *row = &summary->drops.at[i];
        if (!flp_table_admits(&table, flp_view_rows(view, OTHER_ROWS)))
            continue;
        flp_table_text(&table, "%s", flp_view_label(view, row->where));
        flp_table_count(&table, row->items);
        flp_table_text(&table, "%s", flp_drop_reason_name(row->reason));
    }
    flp_table_print(&table);
}

void flp_threads_print(struct flp_page *page, const struct flp_summary *summary,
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
    for (size_t i = 0; i < summary->threads.count; i++) {
        const struct flp_thread_row *row = &summary->threads.at[i];
        const struct flp_track *track = &view->catalog->tracks.at[row->track];
        if (!flp_table_admits(&table, flp_view_rows(view, THREAD_ROWS)))
            continue;
        flp_table_text(&table, "%s",
                       *track->name      ? track->name
                       : *track->process ? track->process
                                         : "-");
        for (int use = FLP_USE_BUSY; use <= FLP_USE_IDLE; use++)
            flp_table_figure(&table, flp_show_percent(flp_view_knows_use(view, row, use)
                                                          ? flp_thread_share(row, (enum flp_use)use)
                                                          : (double)NAN));
        flp_table_text(&table, "%s",
                       row->top_stage_ns ? flp_view_label(view, row->top_stage) : "-");
        if (track->tid)
            flp_table_text(&table, "%llu", (unsigned long long)track->tid);
        else
            flp_table_text(&table, "-");
    }
    flp_table_print(&table);
}

void flp_counters_print(struct flp_page *page, const struct flp_summary *summary,
                        const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "counter", FLP_TEXT }, { "samples", FLP_OPTIONAL }, { "min", 0 }, { "max", 0 },
        { "last", 0 },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    size_t counters = 0;
    for (size_t i = 0; i < summary->counters.count; i++) {
        const struct flp_counter_row *row = &summary->counters.at[i];
        if (flp_counter_is_of_gpu(row, view))
            continue;
        counters++;
        const bool is_minor = summary->counters.count > OTHER_ROWS && row->min == row->max;
        if ((is_minor && !view->every_row) ||
            !flp_table_admits(&table, flp_view_rows(view, OTHER_ROWS)))
            continue;
        flp_table_text(&table, "%s", flp_view_label(view, row->key));
        flp_table_count(&table, row->samples);
        flp_table_text(&table, "%.10g", row->min);
        flp_table_text(&table, "%.10g", row->max);
        flp_table_text(&table, "%.10g", row->last);
    }
    table.left_out = table.admitted ? counters - table.admitted : 0;
    flp_table_print(&table);
}

void flp_summary_print(struct flp_page *page, const struct flp_summary *summary,
                       const struct flp_view *view)
{
    if (!flp_histogram_verdict_print(page, summary, view))
        flp_verdict_print(page, summary, view);
    if (flp_catalog_has_resources(view->catalog))
        flp_page_say(page, FLP_PLAIN,
                     "`flowprof resources` tells what each resource cost, and where loading held "
                     "up the main thread.");
    if (flp_catalog_is_execution(view->catalog)) { /* its items are only arrows between spans */
        flp_page_say(page, FLP_PLAIN,
                     "For a job, `flowprof ranks` tells computing from communicating and waiting, "
                     "and `flowprof why` gives the critical path.");
    } else {
        flp_paths_print(page, summary, view);
        flp_sources_print(page, summary, view);
    }
    flp_drops_print(page, summary, view);
    flp_stages_print(page, summary, view, NULL);
    flp_untimed_calls_print(page, summary);
    flp_latencies_print(page, summary, view);
    flp_threads_print(page, summary, view);
    flp_gpus_print(page, summary, view);
    flp_counters_print(page, summary, view);
    flp_health_print(page, summary, view);
}
