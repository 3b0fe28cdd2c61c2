/* The top of a report: the answer, the key figures and how far to trust them. */
#include "present/html/sections.h"
#include "present/job/ranks.h"
#include "present/resources/resources.h"
#include "present/summary/binned.h"
#include "present/summary/summary.h"
#include "present/why/why.h"

#include <inttypes.h>

/* Of the path that `why` puts first. */
static void put_path_tiles(struct flp_page *page, const struct flp_path_row *path,
                           const struct flp_view *view)
{
    char name[512];
    snprintf(name, sizeof name, "%.240s → %.240s", flp_view_label(view, path->source),
             flp_view_label(view, path->sink));
    flp_tile(page, "Items a second", flp_show_number(path->fps), name);
    flp_tile(page, "Median latency", flp_show_ns(path->latency.p50), name);
    flp_tile(page, "p99 latency", flp_show_ns(path->latency.p99), name);
}

static void put_drop_tile(struct flp_page *page, const struct flp_summary *summary,
                          const struct flp_view *view)
{
    if (summary->drops.count == 0) {
        flp_tile(page, "Dropped", flp_show_ns(FLP_UNKNOWN), "none on record");
        return;
    }
    const struct flp_drop_row *most = summary->drops.at;
    char label[300], note[100];
    snprintf(label, sizeof label, "Dropped in %.240s", flp_view_label(view, most->where));
    snprintf(note, sizeof note, "%s%s", flp_drop_reason_name(most->reason),
             summary->drops.count > 1 ? "; others elsewhere" : "");
    flp_tile(page, label, flp_show_count(most->items), note);
}

static void put_profile_tiles(struct flp_page *page, const struct flp_summary *summary,
                              const struct flp_view *view)
{
    const struct flp_stage_row *top = summary->stages.at;
    if (summary->stages.count && flp_stage_time_is_known(top))
        flp_tile(page, "Most self time", flp_show_ns(flp_figure(top->self_ns)),
                 flp_view_label(view, top->stage));
    flp_tile(page, "Stages", flp_show_count(summary->stages.count), "");
    if (summary->spans)
        flp_tile(page, "Spans", flp_show_count(summary->spans), "");
}

static void put_tiles(struct flp_page *page, const struct flp_why *why, const struct flp_view *view)
{
    const struct flp_summary *summary = &why->summary;
    struct flp_why_order order = flp_why_paths_in_order(page, why, view);
    flp_tiles_open(page);
    if (order.count) {
        put_path_tiles(page, &summary->paths.at[order.at[0] - why->paths.at], view);
        put_drop_tile(page, summary, view);
    } else {
        put_profile_tiles(page, summary, view);
    }
    if (flp_summary_duration(summary) != FLP_UNKNOWN)
        flp_tile(page, "Length", flp_show_ns(summary->duration_ns),
                 view->runs > 1 ? "of all runs" : "");
    flp_tiles_close(page);
    free(order.at);
}

static void put_share_tile(struct flp_page *page, const char *label, int64_t ns,
                           const struct flp_rank_row *row)
{
    char note[64];
    snprintf(note, sizeof note, "of rank %u's %s", row->rank, row->on_device ? "device" : "host");
    flp_tile(page, label, flp_show_percent(flp_ratio((uint64_t)ns, (uint64_t)row->figures.span_ns)),
             note);
}

static void put_step_tile(struct flp_page *page, const struct flp_critical_path *path,
                          const struct flp_ranks *ranks)
{
    char note[64] = "";
    if (path->steps.count == 0 || path->ns <= 0)
        return;
    if (path->steps.count > 1)
        snprintf(note, sizeof note, "mean of %s", flp_show_count(path->steps.count).text);
    else if (ranks->ranks.count > 1)
        snprintf(note, sizeof note, "of rank %u, which ends last",
                 ranks->ranks.at[path->steps.at[0].rank].rank);
    flp_tile(page, path->steps.at[0].stage ? "Step time" : "Length",
             flp_show_ns(flp_critical_path_mean(path, path->ns)), note);
}

static void put_job_tiles(struct flp_page *page, const struct flp_job_report *job)
{
    const struct flp_ranks *ranks = &job->ranks;
    const struct flp_rank_row *shown = ranks->stragglers.count /* the one that the verdict names */
                                           ? &ranks->ranks.at[ranks->stragglers.at[0]]
                                           : flp_longest_rank(ranks);
    flp_tiles_open(page);
    put_step_tile(page, &job->path, ranks);
    if (shown) {
        put_share_tile(page, "Computing", shown->figures.compute_ns, shown);
        put_share_tile(page, "Only communicating", shown->figures.exposed_comm_ns, shown);
        put_share_tile(page, "Idle", shown->figures.idle_ns, shown);
    }
    if (ranks->wait_ns != FLP_UNKNOWN)
        flp_tile(page, "Waiting for others", flp_show_ns(ranks->wait_ns), "sum of all ranks");
    flp_tile(page, "Ranks", flp_show_count(ranks->ranks.count),
             ranks->world->doubts.missing_ranks ? "in the trace" : "");
    flp_tiles_close(page);
}

static void write_job_verdict(struct flp_page *page, const struct flp_report_input *input)
{
    const struct flp_ranks *ranks = &input->job->ranks;
    struct flp_caveats caveats = { .page = page };
    flp_ranks_say_verdict(page, ranks);
    put_job_tiles(page, input->job);
    flp_health_print(page, &input->report->why.summary, input->view);
    flp_ranks_say_clocks(page, ranks->world);
    flp_caveats_of_world(&caveats, ranks->world);
    flp_caveats_of_ranks(&caveats, ranks);
}

static void put_resource_tiles(struct flp_page *page, const struct flp_resources *resources)
{
    const struct flp_resource_row *slowest = flp_slowest_resource(resources);
    const struct flp_iteration_row *worst = flp_worst_iteration(resources);
    flp_tiles_open(page);
    if (slowest)
        flp_tile(page, "Slowest resource", flp_show_ns(slowest->ready_ns),
                 flp_url_label(slowest->resource->url));
    if (worst) {
        char note[64];
        snprintf(note, sizeof note, "in iteration %" PRId64, worst->context->iteration);
        flp_tile(page, "Main loop held up", flp_show_ns(worst->cost_ns), note);
    }
    flp_tile(page, "Resources", flp_show_count(resources->rows.count), "");
    if (resources->failed)
        flp_tile(page, "Failed", flp_show_count(resources->failed), "");
    if (resources->period_ns != FLP_UNKNOWN)
        flp_tile(page, "Period", flp_show_ns(resources->period_ns), "first step to last");
    flp_tiles_close(page);
}

static void write_resource_verdict(struct flp_page *page, const struct flp_report_input *input)
{
    flp_resources_say_verdict(page, &input->report->resources);
    put_resource_tiles(page, &input->report->resources);
    flp_health_print(page, &input->report->why.summary, input->view);
}

static void write_plain_verdict(struct flp_page *page, const struct flp_report_input *input)
{
    const struct flp_summary *summary = &input->report->why.summary;
    if (!flp_histogram_verdict_print(page, summary, input->view))
        flp_verdict_print(page, summary, input->view);
    if (summary->events || summary->stages.count)
        put_tiles(page, &input->report->why, input->view);
    flp_paths_print(page, summary, input->view);
    flp_health_print(page, summary, input->view);
}

/* Whoever is sent the page does not see the command that made it. */
static void say_window(struct flp_page *page, const struct flp_report_input *input)
{
    if (input->skipped_ns || input->cut_at_ns)
        flp_page_say(page, FLP_DIM, "This covers only a window of the trace, from %s to %s.%s",
                     input->skipped_ns ? flp_show_ns(input->skipped_ns).text : "its start",
                     input->cut_at_ns ? flp_show_ns(input->cut_at_ns).text : "its end",
                     input->skipped_ns && !input->job ? " Times count from the window's start."
                                                      : "");
}

static void say_filter(struct flp_page *page, const struct flp_view *view)
{
    if (view->stages || view->sources)
        flp_page_say(page, FLP_DIM, "Some rows are left out, as this page was made with %s.",
                     !view->sources  ? "`--stage`"
                     : !view->stages ? "`--source`"
                                     : "`--source` and `--stage`");
}

static void write_verdict(struct flp_page *page, const struct flp_report_input *input)
{
    if (input->job)
        write_job_verdict(page, input);
    else if (flp_report_is_of_resources(input->report))
        write_resource_verdict(page, input);
    else
        write_plain_verdict(page, input);
    say_window(page, input);
    say_filter(page, input->view);
}

const struct flp_report_section flp_verdict_section = { { "verdict", "Verdict" },
                                                        NULL,
                                                        write_verdict };
