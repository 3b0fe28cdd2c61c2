/* Scripts rely on these keys: add freely, but never rename or remove one. */
#include "analysis/why/cause.h"
#include "present/job/critical_path.h"

/* In the terms in which `why` explains a pipeline. */
static const char *cause_kind_of(uint32_t stint_kind)
{
    return flp_cause_kind_name(stint_kind == FLP_STINT_HANDOFF   ? FLP_CAUSE_WAKE
                               : stint_kind == FLP_STINT_UNKNOWN ? FLP_CAUSE_UNKNOWN
                                                                 : FLP_CAUSE_WORK);
}

static void open_stint(struct flp_json *json, uint32_t kind, uint32_t stage,
                       const struct flp_view *view)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "stage", flp_view_label_or(view, stage, NULL));
    flp_json_text(json, "kind", cause_kind_of(kind));
    flp_json_text(json, "part", flp_stint_kind_name(kind));
}

static void write_parts(struct flp_json *json, const int64_t by_kind[FLP_STINT_KINDS])
{
    flp_json_open(json, "parts_ns", '{');
    for (uint32_t kind = 0; kind < FLP_STINT_KINDS; kind++)
        flp_json_figure(json, flp_stint_kind_name(kind), by_kind[kind]);
    flp_json_close(json, '}');
}

static void write_ranks(struct flp_json *json, const struct flp_critical_path *path)
{
    const struct flp_job *job = path->world->job;
    flp_json_open(json, "ranks", '[');
    for (size_t i = 0; i < job->ranks.count; i++) {
        flp_json_open(json, NULL, '{');
        flp_json_count(json, "rank", job->ranks.at[i]);
        flp_json_figure(json, "total_ns", path->by_rank[i]);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

static void write_path(struct flp_json *json, const struct flp_critical_path *path,
                       const struct flp_view *view)
{
    const int64_t count = (int64_t)path->steps.count;
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "source", "start");
    flp_json_text(json, "sink", "end");
    flp_json_figure(json, "items", count);
    flp_json_figure(json, "latency_mean_ns", path->ns / count);
    flp_json_figure(json, "latency_total_ns", path->ns);
    flp_json_open(json, "causes", '[');
    for (size_t i = 0; i < path->causes.count; i++) {
        const struct flp_path_cause *cause = &path->causes.at[i];
        if (!flp_view_shows_stage(view, cause->stage))
            continue;
        open_stint(json, cause->kind, cause->stage, view);
        flp_json_figure(json, "mean_ns", cause->ns / count);
        flp_json_figure(json, "total_ns", cause->ns);
        flp_json_figure(json, "longest_ns", cause->longest_ns);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
    write_parts(json, path->by_kind);
    write_ranks(json, path);
    flp_json_close(json, '}');
}

static void write_step(struct flp_json *json, const struct flp_job *job,
                       const struct flp_step_path *step, const struct flp_view *view)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "step", flp_view_label_or(view, step->stage, NULL));
    flp_json_count(json, "rank", job->ranks.at[step->rank]);
    flp_json_figure(json, "start_ns", step->start);
    flp_json_figure(json, "step_ns", step->ns);
    write_parts(json, step->by_kind);
    flp_json_open(json, "path", '[');
    for (size_t i = 0; i < step->stints.count; i++) {
        const struct flp_stint *stint = &step->stints.at[i];
        open_stint(json, stint->kind, stint->stage, view);
        flp_json_count(json, "rank", job->ranks.at[stint->rank]);
        flp_json_figure(json, "duration_ns", stint->ns);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
    flp_json_close(json, '}');
}

void flp_critical_path_write_json(FILE *out, const struct flp_critical_path *path,
                                  const struct flp_view *view)
{
    struct flp_json json = { .out = out };
    flp_open_result(&json, view);
    flp_json_open(&json, "paths", '[');
    if (path->steps.count)
        write_path(&json, path, view);
    flp_json_close(&json, ']');
    flp_json_open(&json, "steps", '[');
    for (size_t i = 0; i < path->steps.count; i++)
        write_step(&json, path->world->job, &path->steps.at[i], view);
    flp_json_close(&json, ']');
    flp_world_write_json(&json, path->world);
    flp_json_open(&json, "caveats", '[');
    struct flp_caveats caveats = { .json = &json };
    flp_caveats_of_input(&caveats, view);
    flp_caveats_of_world(&caveats, path->world);
    flp_json_close(&json, ']');
    flp_json_close(&json, '}');
}
