/* The tables of `flowprof ranks`. */
#include "present/job/ranks.h"
#include "present/text/table.h"

#include <stdlib.h>

/* Unless every row is asked for. */
#define MAX_RANK_ROWS 16
#define MAX_ROWS 10

static void add_figures(struct flp_table *table, const struct flp_breakdown *figures)
{
    const bool has_met = figures->wait_ns != FLP_UNKNOWN;
    flp_table_ns(table, figures->compute_ns);
    flp_table_ns(table, figures->comm_ns);
    flp_table_ns(table, figures->idle_ns);
    flp_table_ns(table, figures->wait_ns);
    flp_table_ns(table, has_met ? flp_wait_caused(figures) : FLP_UNKNOWN);
    flp_table_ns(table, figures->exposed_comm_ns);
    flp_table_ns(table, figures->overlap_ns);
    flp_table_ns(table, figures->idle_host_ns);
    flp_table_ns(table, figures->idle_launch_ns);
    flp_table_ns(table, figures->idle_unknown_ns > 0 ? figures->idle_unknown_ns : FLP_UNKNOWN);
}

#define FIGURE_COLUMNS                                                                             \
    { "compute", 0 }, { "comm", 0 }, { "idle", 0 }, { "waits", FLP_IF_KNOWN },                     \
        { "others wait", FLP_IF_KNOWN }, { "exposed", FLP_OPTIONAL }, { "overlap", FLP_OPTIONAL }, \
        { "idle: host", FLP_OPTIONAL | FLP_IF_KNOWN }, { "launch", FLP_OPTIONAL | FLP_IF_KNOWN },  \
    {                                                                                              \
        "unknown", FLP_OPTIONAL | FLP_IF_KNOWN                                                     \
    }

void flp_ranks_print_ranks(struct flp_page *page, const struct flp_ranks *ranks,
                           const struct flp_view *view)
{
    static const struct flp_table_column columns[] = { { "rank", 0 },
                                                       { "span", 0 },
                                                       FIGURE_COLUMNS };
    struct flp_table table = FLP_TABLE(page, columns);
    const size_t room = flp_view_rows(view, MAX_RANK_ROWS - ranks->stragglers.count);
    for (size_t i = 0; i < ranks->ranks.count; i++) {
        const struct flp_rank_row *row = &ranks->ranks.at[i];
        if (row->figures.span_ns == FLP_UNKNOWN ||
            !(row->is_straggler || flp_table_admits(&table, room)))
            continue;
        flp_table_text(&table, "%u", row->rank);
        flp_table_ns(&table, row->figures.span_ns);
        add_figures(&table, &row->figures);
    }
    flp_table_print(&table);
}

static bool is_more_to_blame(const struct flp_breakdown *a, const struct flp_breakdown *b)
{
    return flp_wait_caused(a) != flp_wait_caused(b) ? flp_wait_caused(a) > flp_wait_caused(b)
                                                    : a->span_ns > b->span_ns;
}

/* For each step, one more than the index of the lap that stands for it. */
static uint32_t *pick_laps(const struct flp_ranks *ranks)
{
    const struct flp_steps *steps = &ranks->world->steps;
    uint32_t *picks = calloc(steps->stages.count + 1, sizeof *picks);
    for (uint32_t i = 0; picks && i < steps->laps.count; i++) {
        uint32_t *pick = &picks[steps->laps.at[i].step];
        if (ranks->laps.at[i].span_ns != FLP_UNKNOWN &&
            (*pick == 0 || is_more_to_blame(&ranks->laps.at[i], &ranks->laps.at[*pick - 1])))
            *pick = i + 1;
    }
    return picks;
}

static void add_lap(struct flp_table *table, const struct flp_ranks *ranks, uint32_t index,
                    const struct flp_view *view)
{
    const struct flp_world *world = ranks->world;
    const struct flp_lap *lap = &world->steps.laps.at[index];
    flp_table_text(table, "%s", flp_view_label(view, world->steps.stages.at[lap->step]));
    flp_table_text(table, "%u", ranks->ranks.at[lap->rank].rank);
    flp_table_ns(table, flp_lap_length(world->job, lap));
    add_figures(table, &ranks->laps.at[index]);
}

void flp_ranks_print_steps(struct flp_page *page, const struct flp_ranks *ranks,
                           const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "step", FLP_TEXT }, { "rank", 0 }, { "time", 0 }, FIGURE_COLUMNS
    };
    const struct flp_steps *steps = &ranks->world->steps;
    struct flp_table table = FLP_TABLE(page, columns);
    uint32_t *picks = pick_laps(ranks);
    page->failed |= !picks;
    size_t shown = 0;
    for (uint32_t i = 0; view->every_row && i < steps->laps.count; i++, shown++)
        add_lap(&table, ranks, i, view);
    for (size_t i = 0; !view->every_row && picks && i < steps->stages.count && shown < MAX_ROWS;
         i++)
        if (picks[i]) {
            add_lap(&table, ranks, picks[i] - 1, view);
            shown++;
        }
    free(picks);
    table.left_out = shown ? steps->laps.count - shown : 0;
    flp_table_print(&table);
}

static void add_bandwidth(struct flp_table *table, double bytes_per_second)
{
    if (!(bytes_per_second > 0) || bytes_per_second > 1e18)
        flp_table_text(table, "-");
    else
        flp_table_text(table, "%s/s", flp_show_bytes((uint64_t)bytes_per_second).text);
}

void flp_ranks_print_traffic(struct flp_page *page, const struct flp_ranks *ranks,
                             const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "exchange", FLP_TEXT },
        { "group", FLP_TEXT | FLP_IF_KNOWN },
        { "count", 0 },
        { "each", FLP_IF_KNOWN },
        { "per rank", FLP_IF_KNOWN },
        { "transfer", FLP_IF_KNOWN },
        { "all waits", FLP_IF_KNOWN },
        { "bandwidth", FLP_OPTIONAL | FLP_IF_KNOWN },
        { "on the bus", FLP_OPTIONAL | FLP_IF_KNOWN },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < ranks->traffic.count; i++) {
        if (!flp_table_admits(&table, flp_view_rows(view, MAX_ROWS)))
            continue;
        const struct flp_traffic_row *traffic = &ranks->traffic.at[i];
        const struct flp_meeting_row *row = &traffic->like;
        const char *group = flp_group_name(view, row->exchange);
        flp_table_text(&table, "%s", flp_meeting_name(row));
        flp_table_text(&table, "%s", group ? group : "");
        flp_table_count(&table, traffic->count);
        flp_table_text(&table, "%s",
                       row->bytes == FLP_UNKNOWN ? "-" : flp_show_bytes((uint64_t)row->bytes).text);
        flp_table_ns(&table, row->length_ns);
        flp_table_ns(&table, row->transfer_ns);
        flp_table_ns(&table, row->wait_ns);
        add_bandwidth(&table, flp_bandwidth(row, traffic->compared));
        add_bandwidth(&table, flp_bus_bandwidth(row, traffic->compared));
    }
    flp_table_print(&table);
}

void flp_ranks_say_clocks(struct flp_page *page, const struct flp_world *world)
{
    int64_t ahead = 0, spread = FLP_UNKNOWN;
    for (size_t i = 0; i < world->job->ranks.count; i++) {
        ahead = FLP_MAX(ahead, llabs(world->clocks[i].ahead_ns));
        spread = FLP_MAX(spread, world->clocks[i].spread_ns);
    }
    if (spread != FLP_UNKNOWN && ahead == 0)
        flp_page_say(page, FLP_DIM, "Clocks were not moved, and agree to about %s.",
                     flp_show_ns(spread).text);
    else if (spread != FLP_UNKNOWN)
        flp_page_say(page, FLP_DIM, "Clocks were moved by up to %s, and agree to about %s.",
                     flp_show_ns(ahead).text, flp_show_ns(spread).text);
}

void flp_ranks_print(struct flp_page *page, const struct flp_ranks *ranks,
                     const struct flp_view *view)
{
    const struct flp_job *job = ranks->world->job;
    flp_ranks_say_verdict(page, ranks);
    flp_ranks_print_ranks(page, ranks, view);
    flp_ranks_print_steps(page, ranks, view);
    flp_ranks_print_traffic(page, ranks, view);
    flp_page_gap(page);
    flp_page_say(page, FLP_DIM, "%s node%s on %s rank%s.", flp_show_count(ranks->nodes).text,
                 flp_plural(ranks->nodes), flp_show_count(job->ranks.count).text,
                 flp_plural(job->ranks.count));
    flp_ranks_say_clocks(page, ranks->world);
    struct flp_caveats caveats = { .page = page };
    flp_caveats_of_input(&caveats, view);
    flp_caveats_of_world(&caveats, ranks->world);
    flp_caveats_of_ranks(&caveats, ranks);
}
