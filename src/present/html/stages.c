/* The stages with the spread of their calls, and the other tables of a summary. */
#include "present/html/sections.h"
#include "present/summary/binned.h"
#include "present/summary/summary.h"
#include "present/why/why.h"

#define BARS 40
#define BAR_HEIGHT 20
#define MAX_STAGE_ROWS 2000

struct artist {
    struct flp_stage_artist base;
    const struct flp_report *report;
    FLP_ARRAY(const struct flp_binned *) binned; /* by stage: the input's own histogram */
};

/* A rare bar stays visible, since the tail is what readers look for. */
static void put_bars(struct flp_table *table, const uint64_t bars[BARS], struct flp_shown least,
                     struct flp_shown most)
{
    uint64_t tallest = 0;
    for (size_t i = 0; i < BARS; i++)
        tallest = FLP_MAX(tallest, bars[i]);
    char path[BARS * sizeof "M99.5 20v-20"] = "", *end = path;
    for (size_t i = 0; i < BARS; i++)
        if (bars[i])
            end += sprintf(end, "M%zu.5 %dv-%d", i, BAR_HEIGHT,
                           (int)fmax(2, BAR_HEIGHT * flp_ratio(bars[i], tallest)));
    flp_table_text(table,
                   "<span class=\"spread\"><small>%s</small><svg viewBox=\"0 0 %d %d\" "
                   "preserveAspectRatio=\"none\"><path d=\"%s\"/></svg><small>%s</small></span>",
                   least.text, BARS, BAR_HEIGHT, path, most.text);
}

static void draw_histogram(struct flp_table *table, const struct flp_histogram *times)
{
    const uint32_t first = flp_histogram_bucket(times->min),
                   count = flp_histogram_bucket(times->max) - first + 1;
    uint64_t bars[BARS] = { 0 };
    for (uint32_t i = 0; i < count; i++) {
        uint64_t *bar = &bars[(2 * i + 1) * BARS / (2 * count)];
        *bar = flp_add_saturating(*bar, times->buckets[first + i - times->first_bucket]);
    }
    put_bars(table, bars, flp_show_ns(flp_figure(times->min)), flp_show_ns(flp_figure(times->max)));
}

static void draw_binned(struct flp_table *table, const struct flp_binned *times)
{
    size_t count = times->buckets.count;
    while (count > 1 && times->buckets.at[count - 1] == 0)
        count--;
    uint64_t bars[BARS] = { 0 };
    for (size_t i = 0; i < count; i++) {
        uint64_t *bar = &bars[(2 * i + 1) * BARS / (2 * count)];
        *bar = flp_add_saturating(*bar, times->buckets.at[i]);
    }
    put_bars(table, bars, flp_show_ns(0),
             count == times->buckets.count
                 ? (struct flp_shown){ "∞" }
                 : flp_show_ns(flp_figure(flp_multiply_saturating(count, times->bucket_ns))));
}

static void draw(const struct flp_stage_artist *self, struct flp_table *table,
                 const struct flp_stage_row *row)
{
    const struct artist *artist = (const struct artist *)self;
    const struct flp_report *report = artist->report;
    if (row->stage < report->self_times.count && report->self_times.at[row->stage].count)
        draw_histogram(table, &report->self_times.at[row->stage]);
    else if (row->stage < artist->binned.count && artist->binned.at[row->stage])
        draw_binned(table, artist->binned.at[row->stage]);
    else
        flp_table_text(table, "%s", "");
}

/* Of several for one stage, the fullest. */
static bool find_binned(struct artist *artist, const struct flp_catalog *catalog)
{
    for (size_t i = 0; i < catalog->histograms.count; i++) {
        const struct flp_binned *times = &catalog->histograms.at[i];
        if (times->measure != FLP_MEASURE_PROCESS || times->buckets.count < 2)
            continue;
        const struct flp_binned **best = flp_array_slot(&artist->binned, times->stage);
        if (!best)
            return false;
        if (flp_binned_count(times) > (*best ? flp_binned_count(*best) : 0))
            *best = times;
    }
    return true;
}

static void write_stages(struct flp_page *page, const struct flp_report_input *input)
{
    const struct flp_summary *summary = &input->report->why.summary;
    struct artist artist = { .base = { draw, MAX_STAGE_ROWS }, .report = input->report };
    page->failed |= !find_binned(&artist, input->view->catalog);
    flp_stages_print(page, summary, input->view, &artist.base);
    free(artist.binned.at);
    flp_untimed_calls_print(page, summary);
    flp_latencies_print(page, summary, input->view);
    if (summary->threads.count + summary->sources.count + summary->counters.count == 0)
        return;
    flp_fold_open(page, "Sources, drops, threads and counters");
    flp_sources_print(page, summary, input->view);
    flp_drops_print(page, summary, input->view);
    flp_threads_print(page, summary, input->view);
    flp_cpu_print(page, &input->report->why, input->view);
    flp_counters_print(page, summary, input->view);
    flp_fold_close(page);
}

static bool has_stages(const struct flp_report_input *input)
{
    const struct flp_summary *summary = &input->report->why.summary;
    return summary->stages.count || summary->sources.count || summary->counters.count;
}

const struct flp_report_section flp_stages_section = { { "stages", "Stages" },
                                                       has_stages,
                                                       write_stages };
