/* The tables of `flowprof whatif`. */
#include "present/text/table.h"
#include "present/whatif/whatif.h"

/* Unless every row is asked for. */
#define MAX_PATHS 6

static const char *const run_names[] = { "recorded", "replayed", "predicted" };

static const struct flp_outcome *run_at(const struct flp_whatif *whatif, size_t index)
{
    const struct flp_forecast *forecast = whatif->forecast;
    return index == 0   ? &forecast->recorded
           : index == 1 ? &forecast->replayed
                        : &forecast->predicted;
}

static size_t run_count(const struct flp_whatif *whatif)
{
    return whatif->has_changes ? 3 : 2;
}

static void add_path(struct flp_table *table, const struct flp_whatif *whatif,
                     const struct flp_path_row *like)
{
    const struct flp_path_row none = {
        .fps = NAN, .latency = { FLP_UNKNOWN, FLP_UNKNOWN, FLP_UNKNOWN, FLP_UNKNOWN }
    };
    for (size_t i = 0; i < run_count(whatif); i++) {
        const struct flp_path_row *path = flp_outcome_path(run_at(whatif, i), like);
        path = path ? path : &none;
        flp_table_text(table, "%s", i ? "" : flp_view_label(whatif->view, like->source));
        flp_table_text(table, "%s", i ? "" : flp_view_label(whatif->view, like->sink));
        flp_table_text(table, "%s", run_names[i]);
        flp_table_count(table, path->items);
        flp_table_figure(table, flp_show_number(path->fps));
        flp_table_ns(table, path->latency.p50);
        flp_table_ns(table, path->latency.p99);
    }
}

struct ranked_path {
    const struct flp_path_row *row;
    double interest;
};

static int by_interest(const void *left, const void *right)
{
    const struct ranked_path *a = left, *b = right;
    return a->interest != b->interest ? FLP_COMPARE(b->interest, a->interest)
                                      : FLP_COMPARE(a->row, b->row);
}

/* Those that change most come first, or else the slowest. */
static struct ranked_path rank_path(const struct flp_whatif *whatif, const struct flp_path_row *row)
{
    return (struct ranked_path){ row, whatif->has_changes
                                          ? flp_whatif_change_on(whatif->forecast, row)
                                          : (double)row->latency.p50 };
}

static void print_paths(struct flp_page *page, const struct flp_whatif *whatif)
{
    static const struct flp_table_column columns[] = {
        { "source", FLP_TEXT }, { "sink", FLP_TEXT }, { "", FLP_TEXT }, { "items", FLP_OPTIONAL },
        { "fps", 0 },           { "latency p50", 0 }, { "p99", 0 },
    };
    const struct flp_outcome *recorded = &whatif->forecast->recorded;
    struct flp_table table = FLP_TABLE(page, columns);
    FLP_ARRAY(struct ranked_path) paths = { 0 };
    if (!flp_array_reserve(&paths, recorded->paths.count)) {
        page->failed = true;
        return;
    }
    for (size_t i = 0; i < recorded->paths.count; i++)
        if (flp_view_shows_source(whatif->view, recorded->paths.at[i].source))
            paths.at[paths.count++] = rank_path(whatif, &recorded->paths.at[i]);
    flp_array_sort(&paths, by_interest);
    for (size_t i = 0; i < paths.count; i++)
        if (flp_table_admits(&table, flp_view_rows(whatif->view, MAX_PATHS)))
            add_path(&table, whatif, paths.at[i].row);
    flp_table_print(&table);
    free(paths.at);
}

static void print_times(struct flp_page *page, const struct flp_whatif *whatif)
{
    static const struct flp_table_column columns[] = { { "", FLP_TEXT },
                                                       { "whole run", 0 },
                                                       { "mean step", FLP_IF_KNOWN },
                                                       { "slowest", FLP_IF_KNOWN } };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < run_count(whatif); i++) {
        const struct flp_outcome *run = run_at(whatif, i);
        const bool has_steps = whatif->world && whatif->world->steps.laps.count && run->paths.count;
        flp_table_text(&table, "%s", run_names[i]);
        flp_table_ns(&table, run->duration_ns);
        flp_table_ns(&table, has_steps ? run->paths.at[0].latency.mean : FLP_UNKNOWN);
        flp_table_ns(&table, has_steps ? run->paths.at[0].latency.max : FLP_UNKNOWN);
    }
    flp_table_print(&table);
}

static uint64_t dropped_in(const struct flp_outcome *run, const struct flp_drop_row *like)
{
    for (size_t i = 0; i < run->drops.count; i++)
        if (run->drops.at[i].where == like->where && run->drops.at[i].reason == like->reason)
            return run->drops.at[i].items;
    return 0;
}

static void add_drop(struct flp_table *table, const struct flp_whatif *whatif,
                     const struct flp_drop_row *drop)
{
    flp_table_text(table, "%s", flp_view_label(whatif->view, drop->where));
    flp_table_text(table, "%s", flp_drop_reason_name(drop->reason));
    for (size_t i = 0; i < FLP_COUNT(run_names); i++)
        flp_table_text(
            table, "%s",
            i < run_count(whatif) ? flp_show_count(dropped_in(run_at(whatif, i), drop)).text : "");
}

static void print_drops(struct flp_page *page, const struct flp_whatif *whatif)
{
    static const struct flp_table_column columns[] = { { "dropped in", FLP_TEXT },
                                                       { "reason", FLP_TEXT },
                                                       { "recorded", 0 },
                                                       { "replayed", 0 },
                                                       { "predicted", FLP_IF_KNOWN } };
    const struct flp_outcome *recorded = &whatif->forecast->recorded,
                             *predicted = &whatif->forecast->predicted;
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < recorded->drops.count; i++)
        if (recorded->drops.at[i].reason != FLP_DROP_FLUSH)
            add_drop(&table, whatif, &recorded->drops.at[i]);
    for (size_t i = 0; i < predicted->drops.count; i++)
        if (dropped_in(recorded, &predicted->drops.at[i]) == 0)
            add_drop(&table, whatif, &predicted->drops.at[i]);
    flp_table_print(&table);
}

static void add_changes(struct flp_table *table, bool is_gain, double now, double twice,
                        double best)
{
    flp_table_figure(table, flp_show_change(is_gain ? twice / now - 1 : (double)NAN));
    flp_table_figure(table, flp_show_change(is_gain ? best / now - 1 : (double)NAN));
}

void flp_gains_print(struct flp_page *page, const struct flp_whatif *whatif)
{
    const struct flp_table_column columns[] = {
        { "speed up", FLP_TEXT },
        { "fps at 2x", FLP_IF_KNOWN },
        { "at best", FLP_IF_KNOWN },
        { whatif->world ? "time at 2x" : "latency at 2x", FLP_IF_KNOWN },
        { "at best", FLP_IF_KNOWN },
        { "gain stops at", 0 },
        { "then limited by", FLP_TEXT | FLP_OPTIONAL | FLP_IF_KNOWN },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < whatif->forecast->gains.count; i++) {
        const struct flp_gain *gain = &whatif->forecast->gains.at[i];
        const bool gains = gain->raises_rate || gain->lowers_latency;
        const bool moves_limit = gain->raises_rate && gain->next_bottleneck && !whatif->world;
        struct flp_shown room;
        if (gain->target.kind == FLP_CHANGE_SPEEDUP &&
            !flp_view_shows_stage(whatif->view, gain->target.subject))
            continue;
        flp_table_text(&table, "%s", flp_whatif_target_name(whatif, &gain->target, &room));
        const struct flp_gain_point *curve = gain->curve;
        add_changes(&table, gain->raises_rate && !whatif->world, curve->fps,
                    curve[FLP_GAIN_TWICE].fps, curve[FLP_GAIN_AT_BEST].fps);
        add_changes(&table, gains, flp_whatif_time_at(whatif, *curve),
                    flp_whatif_time_at(whatif, curve[FLP_GAIN_TWICE]),
                    flp_whatif_time_at(whatif, curve[FLP_GAIN_AT_BEST]));
        if (gains && !isnan(gain->stops_at))
            flp_table_text(&table, "%.1fx", gain->stops_at);
        else
            flp_table_text(&table, "%s", gains ? "over 10x" : "no gain");
        flp_table_text(&table, "%s",
                       moves_limit ? flp_view_label(whatif->view, gain->next_bottleneck) : "");
    }
    flp_table_print(&table);
}

void flp_whatif_say_trust(struct flp_page *page, const struct flp_whatif *whatif)
{
    const struct flp_forecast *forecast = whatif->forecast;
    const struct flp_discrepancy *off = &forecast->replay_error;
    if (whatif->world && !isnan(off->fps))
        flp_page_say(page, FLP_DIM, "The unchanged replay is off by %s.",
                     flp_show_change(flp_discrepancy_in_time(off)).text);
    else if (forecast->recorded.paths.count)
        flp_page_say(page, FLP_DIM,
                     "The unchanged replay is off by %s in rate and %s in median latency.",
                     flp_show_change(off->fps).text, flp_show_change(off->latency).text);
    if (whatif->has_changes && forecast->predicted.cpu_cores >= 0.1)
        flp_page_say(page, FLP_DIM, "The stages would keep %s cores busy, against %s.",
                     flp_show_number(forecast->predicted.cpu_cores).text,
                     flp_show_number(forecast->replayed.cpu_cores).text);
    flp_caveats_of_whatif(&(struct flp_caveats){ .page = page }, whatif);
}

void flp_whatif_print(struct flp_page *page, const struct flp_whatif *whatif)
{
    flp_whatif_say_verdict(page, whatif);
    flp_gains_print(page, whatif);
    if (whatif->world || whatif->forecast->recorded.paths.count == 0)
        print_times(page, whatif);
    else
        print_paths(page, whatif);
    print_drops(page, whatif);
    flp_page_gap(page);
    flp_whatif_say_trust(page, whatif);
}
