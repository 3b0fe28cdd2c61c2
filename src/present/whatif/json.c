/* Scripts rely on these keys: add freely, but never rename or remove one. */
#include "present/summary/summary.h"
#include "present/whatif/whatif.h"

static void write_figures(struct flp_json *json, const char *key, const struct flp_outcome *figures,
                          const struct flp_whatif *whatif)
{
    const struct flp_view *view = whatif->view;
    flp_json_open(json, key, '{');
    flp_json_figure(json, "duration_ns", figures->duration_ns);
    flp_json_open(json, "paths", '[');
    for (size_t i = 0; i < figures->paths.count; i++) {
        const struct flp_path_row *path = &figures->paths.at[i];
        if (!whatif->world && !flp_view_shows_source(view, path->source))
            continue;
        flp_json_open(json, NULL, '{');
        flp_json_text(json, "source", whatif->world ? "start" : flp_view_label(view, path->source));
        flp_json_text(json, "sink", whatif->world ? "end" : flp_view_label(view, path->sink));
        flp_json_count(json, "items", path->items);
        flp_json_real(json, "fps", path->fps);
        flp_json_figure(json, "latency_mean_ns", path->latency.mean);
        flp_json_figure(json, "latency_p50_ns", path->latency.p50);
        flp_json_figure(json, "latency_p99_ns", path->latency.p99);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
    flp_drops_write_json(json, figures->drops.at, figures->drops.count, view);
    flp_json_text(json, "bottleneck", flp_view_label_or(view, figures->bottleneck, NULL));
    flp_json_real(json, "cpu_cores", figures->cpu_cores);
    flp_json_close(json, '}');
}

static void write_gain(struct flp_json *json, const struct flp_gain *gain,
                       const struct flp_whatif *whatif)
{
    struct flp_shown room;
    flp_json_open(json, NULL, '{');
    flp_json_text(json, "stage", flp_whatif_target_name(whatif, &gain->target, &room));
    flp_json_bool(json, "raises_fps", gain->raises_rate);
    flp_json_bool(json, "lowers_latency", gain->lowers_latency);
    flp_json_real(json, "stops_at_factor", gain->stops_at);
    flp_json_text(json, "next_bottleneck",
                  flp_view_label_or(whatif->view, gain->next_bottleneck, NULL));
    flp_json_open(json, "curve", '[');
    for (const struct flp_gain_point *point = gain->curve; point < gain->curve + FLP_GAIN_POINTS;
         point++) {
        if (isnan(point->latency_ns))
            continue;
        flp_json_open(json, NULL, '{');
        flp_json_real(json, "factor", point->factor);
        flp_json_real(json, "fps", point->fps);
        flp_json_figure(json, "latency_p50_ns", (int64_t)point->latency_ns);
        flp_json_close(json, '}');
    }
    flp_json_close(json, ']');
    flp_json_close(json, '}');
}

static void write_headroom(struct flp_json *json, const struct flp_headroom *room,
                           const struct flp_view *view)
{
    flp_json_open(json, "copies", '{');
    flp_json_text(json, "source", flp_view_label_or(view, room->source, NULL));
    flp_json_count(json, "asked", room->asked);
    flp_json_count(json, "fit", room->fit);
    flp_json_real(json, "fps_alone", room->fps_alone);
    flp_json_real(json, "fps_each", room->fps_each);
    flp_json_close(json, '}');
}

void flp_whatif_write_json(FILE *out, const struct flp_whatif *whatif)
{
    const struct flp_forecast *forecast = whatif->forecast;
    struct flp_json json = { .out = out };
    flp_open_result(&json, whatif->view);
    write_figures(&json, "recorded", &forecast->recorded, whatif);
    write_figures(&json, "replayed", &forecast->replayed, whatif);
    write_figures(&json, "predicted", &forecast->predicted, whatif);
    flp_json_open(&json, "replay_error", '{');
    flp_json_real(&json, "fps_share", forecast->replay_error.fps);
    flp_json_real(&json, "latency_p50_share", forecast->replay_error.latency);
    flp_json_close(&json, '}');
    if (forecast->headroom.source)
        write_headroom(&json, &forecast->headroom, whatif->view);
    else
        flp_json_text(&json, "copies", NULL);
    flp_json_open(&json, "gains", '[');
    for (size_t i = 0; i < forecast->gains.count; i++)
        write_gain(&json, &forecast->gains.at[i], whatif);
    flp_json_close(&json, ']');
    flp_json_open(&json, "caveats", '[');
    flp_caveats_of_whatif(&(struct flp_caveats){ .json = &json }, whatif);
    flp_json_close(&json, ']');
    flp_json_close(&json, '}');
}
