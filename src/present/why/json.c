/* Scripts rely on these keys: add freely, but never rename or remove one. */
#include "present/caveats.h"
#include "present/summary/summary.h"
#include "present/why/why.h"

#include <inttypes.h>

static void write_split(struct flp_json *json, const char *key, const struct flp_split *split,
                        const struct flp_why_path *path, const struct flp_view *view)
{
    flp_json_open(json, key, '[');
    for (size_t i = 0; i < split->count; i++) {
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "name", flp_view_label_or(view, split->at[i].id, NULL));
        flp_json_figure(json, "mean_ns", flp_mean(split->at[i].ns, path->items));
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

static void write_causes(struct flp_json *json, const struct flp_why_path *path,
                         const struct flp_view *view)
{
    flp_json_open(json, "causes", '[');
    for (size_t i = 0; i < path->causes.count; i++) {
        const struct flp_cause_row *row = &path->causes.at[i];
        if (!row->total_ns || !flp_view_shows_stage(view, row->stage))
            continue;
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "stage", flp_view_label_or(view, row->stage, NULL));
        flp_json_text(json, "kind", flp_cause_kind_name(row->kind));
        flp_json_figure(json, "mean_ns", row->mean_ns[FLP_GROUP_ALL]);
        flp_json_figure(json, "typical_ns", row->mean_ns[FLP_GROUP_TYPICAL]);
        flp_json_figure(json, "tail_ns", row->mean_ns[FLP_GROUP_TAIL]);
        flp_json_count(json, "total_ns", row->total_ns);
        write_split(json, "streams", &row->streams, path, view);
        write_split(json, "awaited", &row->awaited, path, view);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

/* The next cause in order of a group's means, after `previous`; NULL past the last above zero. */
static const struct flp_cause_row *next_in(const struct flp_why_path *path, enum flp_group group,
                                           const struct flp_cause_row *previous)
{
    const struct flp_cause_row *next = NULL;
    for (size_t i = 0; i < path->causes.count; i++) {
        const struct flp_cause_row *row = &path->causes.at[i];
        const int64_t ns = row->mean_ns[group];
        const bool follows = !previous || ns < previous->mean_ns[group] ||
                             (ns == previous->mean_ns[group] && row > previous);
        if (follows && ns > (next ? next->mean_ns[group] : 0))
            next = row;
    }
    return next;
}

static void write_ranking(struct flp_json *json, const char *key, const struct flp_why_path *path,
                          enum flp_group group, const struct flp_view *view)
{
    flp_json_open(json, key, '[');
    for (const struct flp_cause_row *row = NULL; (row = next_in(path, group, row));) {
        if (!flp_view_shows_stage(view, row->stage))
            continue;
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "stage", flp_view_label_or(view, row->stage, NULL));
        flp_json_text(json, "kind", flp_cause_kind_name(row->kind));
        flp_json_figure(json, "mean_ns", row->mean_ns[group]);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

static void write_path(struct flp_json *json, const struct flp_why *why,
                       const struct flp_why_path *path, const struct flp_view *view)
{
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "source", flp_view_label(view, path->source));
    flp_json_text(json, "sink", flp_view_label(view, path->sink));
    flp_json_count(json, "items", path->items);
    flp_json_count(json, "left_out", path->left_out);
    flp_json_figure(json, "latency_mean_ns", path->mean_ns[FLP_GROUP_ALL]);
    flp_json_figure(json, "latency_typical_ns", path->mean_ns[FLP_GROUP_TYPICAL]);
    flp_json_figure(json, "latency_tail_ns", path->mean_ns[FLP_GROUP_TAIL]);
    flp_json_count(json, "latency_total_ns", path->total_ns);
    write_causes(json, path, view);
    flp_json_figure(json, "lag_mean_ns", path->mean_ns[FLP_GROUP_LAG]);
    write_ranking(json, "lag_causes", path, FLP_GROUP_LAG, view);
    flp_json_figure(json, "misses", why->deadline ? flp_figure(path->missed) : FLP_UNKNOWN);
    write_ranking(json, "miss_causes", path, FLP_GROUP_MISSED, view);
    flp_json_close(json, '}');
}

static void write_journey(struct flp_json *json, const struct flp_journey *journey,
                          const struct flp_view *view)
{
    char id[24]; /* as text, since many parsers would round it */
    snprintf(id, sizeof id, "%" PRIu64, journey->id);
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "id", id);
    flp_json_text(json, "source", flp_view_label(view, journey->source));
    flp_json_count(json, "number", journey->number);
    flp_json_text(json, "sink", flp_view_label_or(view, journey->dropped ? 0 : journey->end, NULL));
    flp_json_text(json, "dropped_in",
                  flp_view_label_or(view, journey->dropped ? journey->end : 0, NULL));
    flp_json_text(json, "drop_reason",
                  journey->dropped ? flp_drop_reason_name(journey->drop_reason) : NULL);
    flp_json_figure(json, "born_ns", journey->born);
    flp_json_figure(json, "end_ns", flp_journey_arrival(journey));
    flp_json_figure(json, "latency_ns", journey->dropped ? FLP_UNKNOWN : journey->latency);
    flp_json_figure(json, "lag_ns", journey->lag);
    flp_json_open(json, "parts", '[');
    for (size_t i = 0; i < journey->part_count; i++) {
        const struct flp_part *part = &journey->parts[i];
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "stage", flp_view_label_or(view, part->cause.stage, NULL));
        flp_json_text(json, "kind", flp_cause_kind_name(part->cause.kind));
        flp_json_figure(json, "duration_ns", part->ns);
        flp_json_text(json, "stream", flp_view_label_or(view, part->stream, NULL));
        flp_json_text(json, "awaited", flp_view_label_or(view, part->cause.awaited, NULL));
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
    flp_json_close(json, '}');
}

static void write_throttles(struct flp_json *json, const struct flp_why *why,
                            const struct flp_view *view)
{
    flp_json_open(json, "throttles", '[');
    for (size_t i = 0; i < why->throttles.count; i++) {
        const struct flp_throttle_row *row = &why->throttles.at[i];
        if (!flp_view_shows_source(view, row->source))
            continue;
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "source", flp_view_label_or(view, row->source, NULL));
        flp_json_text(json, "sink", flp_view_label_or(view, row->sink, NULL));
        flp_json_text(json, "stage", flp_view_label_or(view, row->stage, NULL));
        flp_json_text(json, "stream", flp_view_label_or(view, row->stream, NULL));
        flp_json_real(json, "blocked_share", row->blocked);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

static void write_repeats(struct flp_json *json, const struct flp_why *why,
                          const struct flp_view *view)
{
    flp_json_open(json, "repeats", '[');
    for (size_t i = 0; i < why->repeats.count; i++) {
        const struct flp_repeat_row *row = &why->repeats.at[i];
        if (!flp_view_shows_source(view, row->source))
            continue;
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "source", flp_view_label_or(view, row->source, NULL));
        flp_json_text(json, "stage", flp_view_label_or(view, row->stage, NULL));
        flp_json_count(json, "uses", row->uses);
        flp_json_count(json, "repeats", row->repeats);
        flp_json_bool(json, "starved", row->starved);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

static void write_cpu(struct flp_json *json, const struct flp_why *why, const struct flp_view *view)
{
    flp_json_open(json, "cpu", '[');
    for (size_t i = 0; i < why->cpu.count; i++) {
        const struct flp_cpu_row *row = &why->cpu.at[i];
        if (!flp_view_shows_stage(view, row->stage))
            continue;
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "stage", flp_view_label_or(view, row->stage, NULL));
        flp_json_real(json, "running_share", row->running);
        flp_json_real(json, "waiting_for_core_share", row->ready);
        flp_json_real(json, "sleeping_share", row->sleeping);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
}

void flp_why_write_json(FILE *out, const struct flp_why *why, const struct flp_journey_picks *picks,
                        const struct flp_view *view)
{
    struct flp_json json = { .out = out };
    flp_open_result(&json, view);
    flp_json_open(&json, "paths", '[');
    for (size_t i = 0; i < why->paths.count; i++)
        if (flp_view_shows_source(view, why->paths.at[i].source))
            write_path(&json, why, &why->paths.at[i], view);
    flp_json_close(&json, ']');
    flp_json_open(&json, "items", '[');
    for (size_t i = 0; i < picks->count; i++)
        write_journey(&json, &picks->at[i], view);
    flp_json_close(&json, ']');
    flp_json_figure(&json, "deadline_ns", why->deadline ? why->deadline : FLP_UNKNOWN);
    write_throttles(&json, why, view);
    write_repeats(&json, why, view);
    flp_drops_write_json(&json, why->summary.drops.at, why->summary.drops.count, view);
    write_cpu(&json, why, view);
    flp_json_figure(&json, "lost_events",
                    flp_view_lost_events(view, why->summary.health.lost_events));
    flp_health_write_json(&json, &why->summary.health);
    flp_close_result(&json, view);
}
