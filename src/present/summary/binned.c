#include "present/summary/binned.h"

#include "present/text/table.h"

#define LATENCY_ROWS 40

static const char *const latency_kinds[FLP_MEASURES] = {
    [FLP_MEASURE_INPUT_LATENCY] = "input",
    [FLP_MEASURE_OUTPUT_LATENCY] = "output",
    [FLP_MEASURE_STREAM_LATENCY] = "stream",
};

bool flp_histogram_verdict_print(struct flp_page *page, const struct flp_summary *summary,
                                 const struct flp_view *view)
{
    const struct flp_stage_row *top = summary->stages.at;
    if (summary->events || summary->stages.count == 0 || !top->from_histogram)
        return false;
    flp_page_say(page, FLP_BOLD, "`%s` takes most time: %s in %s call%s.",
                 flp_view_label(view, top->stage), flp_show_ns(flp_figure(top->total_ns)).text,
                 flp_show_count(top->calls).text, flp_plural(top->calls));
    flp_page_say(page, FLP_DIM,
                 "The input has histograms and no events, so it cannot tell what limits the rate.");
    return true;
}

void flp_untimed_calls_print(struct flp_page *page, const struct flp_summary *summary)
{
    uint64_t untimed = 0;
    bool totals_are_whole = true;
    for (size_t i = 0; i < summary->stages.count; i++) {
        const struct flp_stage_row *row = &summary->stages.at[i];
        if (row->calls <= row->timed_calls)
            continue;
        untimed = flp_add_saturating(untimed, row->calls - row->timed_calls);
        totals_are_whole &= row->from_histogram;
    }
    if (untimed && summary->events)
        flp_page_say(page, FLP_DIM, "The events do not time %s call%s, which %s leave out.",
                     flp_show_count(untimed).text, flp_plural(untimed),
                     totals_are_whole ? "p50, p99 and max" : "the times");
}

/* The stage's name is beside it, so a stream needs no scope. */
static const char *stream_name(const struct flp_latency_row *row, const struct flp_view *view)
{
    return row->stream ? view->catalog->names.at[row->stream].name : NULL;
}

void flp_latencies_print(struct flp_page *page, const struct flp_summary *summary,
                         const struct flp_view *view)
{
    static const struct flp_table_column columns[] = {
        { "stage", FLP_TEXT },
        { "latency", FLP_TEXT },
        { "samples", FLP_OPTIONAL },
        { "mean", 0 },
    };
    struct flp_table table = FLP_TABLE(page, columns);
    for (size_t i = 0; i < summary->latencies.count; i++) {
        const struct flp_latency_row *row = &summary->latencies.at[i];
        if (!flp_view_shows_stage(view, row->stage) ||
            !flp_table_admits(&table, flp_view_rows(view, LATENCY_ROWS)))
            continue;
        flp_table_text(&table, "%s", flp_view_label(view, row->stage));
        flp_table_text(&table, "%s%s%s", latency_kinds[row->measure], row->stream ? " " : "",
                       row->stream ? stream_name(row, view) : "");
        flp_table_count(&table, row->samples);
        flp_table_ns(&table, flp_mean(row->total_ns, row->samples));
    }
    flp_table_print(&table);
}

void flp_latencies_write_json(struct flp_json *json, const struct flp_summary *summary,
                              const struct flp_view *view)
{
    flp_json_open(json, "latencies", '[');
    for (size_t i = 0; i < summary->latencies.count; i++) {
        const struct flp_latency_row *row = &summary->latencies.at[i];
        if (!flp_view_shows_stage(view, row->stage))
            continue;
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "stage", flp_view_label(view, row->stage));
        flp_json_text(json, "kind", latency_kinds[row->measure]);
        flp_json_text(json, "stream", stream_name(row, view));
        flp_json_count(json, "samples", row->samples);
        flp_json_count(json, "total_ns", row->total_ns);
        flp_json_figure(json, "mean_ns", flp_mean(row->total_ns, row->samples));
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}
