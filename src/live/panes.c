#include "live/panes.h"

#include "base/text_stream.h"
#include "model/gpu.h"
#include "present/summary/summary.h"

#include <inttypes.h>
#include <strings.h>

/* clang-format off */
#define RATE(title) { title, FLP_UNIT_RATE }
#define TIME(title) { title, FLP_UNIT_NS }
#define SHARE(title) { title, FLP_UNIT_SHARE }
#define COUNT(title) { title, FLP_UNIT_COUNT }
#define BYTES(title) { title, FLP_UNIT_BYTES }

const struct flp_pane_layout flp_pane_layouts[FLP_PANES] = {
    [FLP_PANE_SOURCES] = { "source", NULL, "fps",
        { RATE("fps"), TIME("p50"), TIME("p99"), RATE("arrive/s"), TIME("lag") }, 0 },
    [FLP_PANE_PATHS] = { "path", "sink", "latency",
        { RATE("fps"), TIME("p50"), TIME("p99"), TIME("max") }, 0 },
    [FLP_PANE_STAGES] = { "stage", NULL, "busy",
        { SHARE("busy"), TIME("p50"), TIME("p99"), RATE("calls/s"), TIME("max") }, 1 },
    [FLP_PANE_QUEUES] = { "queue", NULL, "depth",
        { COUNT("depth"), TIME("p50"), TIME("p99"), COUNT("limit"), RATE("items/s") }, 1 },
    [FLP_PANE_DROPS] = { "drops", "reason", "items/s",
        { RATE("items/s"), COUNT("total") }, 1 },
    [FLP_PANE_MODELS] = { "model", NULL, "fps",
        { RATE("fps"), TIME("p50"), TIME("p99"), TIME("max"), COUNT("sources") }, 0 },
    [FLP_PANE_FEEDS] = { "feed", "model", "fps",
        { RATE("fps"), TIME("p50"), TIME("p99"), TIME("max") }, 0 },
    [FLP_PANE_GPUS] = { "gpu", NULL, "busy",
        { SHARE("busy"), BYTES("memory"), BYTES("total"), SHARE("decoder"), SHARE("encoder") }, 0 },
};
/* clang-format on */

size_t flp_pane_figure_count(enum flp_pane_kind kind)
{
    size_t count = 0;
    while (count < FLP_PANE_FIGURES && flp_pane_layouts[kind].figures[count].title)
        count++;
    return count;
}

struct flp_shown flp_pane_show(enum flp_unit unit, double figure)
{
    if (!(figure >= 0 && figure < 0x1p63))
        return flp_show_ns(FLP_UNKNOWN);
    switch (unit) {
    case FLP_UNIT_RATE:
        return flp_show_number(figure);
    case FLP_UNIT_NS:
        return flp_show_ns((int64_t)figure);
    case FLP_UNIT_SHARE:
        return flp_show_percent(figure);
    case FLP_UNIT_COUNT:
        return flp_show_count((uint64_t)figure);
    default:
        return flp_show_bytes((uint64_t)figure);
    }
}

void flp_panes_init(struct flp_panes *panes)
{
    *panes = (struct flp_panes){ 0 };
    for (size_t kind = 0; kind < FLP_PANES; kind++)
        panes->at[kind].order.column = flp_pane_layouts[kind].first_order;
    for (size_t i = 0; i < FLP_MAX_GPUS; i++)
        flp_history_clear(&panes->gpus[i].history);
}

bool flp_panes_order_by(struct flp_panes *panes, const char *title)
{
    bool found = false;
    for (enum flp_pane_kind kind = 0; kind < FLP_PANES; kind++)
        for (size_t column = 0; column <= flp_pane_figure_count(kind); column++)
            if (strcasecmp(title, column ? flp_pane_layouts[kind].figures[column - 1].title
                                         : "name") == 0) {
                panes->at[kind].order.column = column;
                found = true;
            }
    return found;
}

static double known(int64_t figure)
{
    return flp_in_units(figure, 1);
}

/* The rate and the times, where most panes have them. */
static struct flp_pane_row row_of(const struct flp_live_name *name,
                                  const struct flp_reading *reading)
{
    const struct flp_spread *time = &reading->time;
    const bool is_over = reading->state == FLP_LIVE_STALLED || reading->state == FLP_LIVE_ENDED;
    return (struct flp_pane_row){
        .name = name->label,
        .remark = is_over ? flp_live_state_name(reading->state) : NULL,
        .is_alarming = reading->state == FLP_LIVE_STALLED,
        .figures = { reading->fps, known(time->p50), known(time->p99), known(time->max) },
        .trend = reading->history.fps,
    };
}

static bool add(struct flp_pane *pane, struct flp_pane_row row)
{
    struct flp_pane_row *slot = flp_array_push(&pane->rows);
    if (slot)
        *slot = row;
    return slot != NULL;
}

static struct flp_pane_row source_row(const struct flp_live_source *source)
{
    struct flp_pane_row row = row_of(&source->source, &source->reading);
    row.figures[3] = source->delivered_fps;
    row.figures[4] = known(source->lag.p50);
    row.remark = source->falls_behind && !row.remark ? "behind" : row.remark;
    row.is_alarming |= source->falls_behind;
    return row;
}

static struct flp_pane_row path_row(const struct flp_live_path *path)
{
    struct flp_pane_row row = row_of(&path->source, &path->reading);
    row.partner = path->sink.label;
    row.trend = path->reading.history.level;
    return row;
}

/* Many stages work only now and then, so silence is no news. */
static struct flp_pane_row stage_row(const struct flp_live_stage *stage, const char *bottleneck)
{
    const struct flp_reading *reading = &stage->reading;
    const bool limits = bottleneck && strcmp(bottleneck, stage->stage.label) == 0;
    return (struct flp_pane_row){
        .name = stage->stage.label,
        .remark = limits ? "limits" : NULL,
        .is_alarming = limits,
        .figures = { stage->busy, known(reading->time.p50), known(reading->time.p99), reading->fps,
                     known(reading->time.max) },
        .trend = reading->history.level,
        .full_scale = 1,
    };
}

static struct flp_pane_row queue_row(const struct flp_live_stream *stream)
{
    const struct flp_reading *reading = &stream->reading;
    const bool is_full = stream->capacity > 1 && stream->depth >= stream->capacity;
    return (struct flp_pane_row){
        .name = stream->stream.label,
        .remark = is_full ? "full" : NULL,
        .is_alarming = is_full,
        .figures = { known(stream->depth), known(reading->time.p50), known(reading->time.p99),
                     known(stream->capacity), reading->fps },
        .trend = reading->history.level,
        .full_scale = stream->capacity > 0 ? (double)stream->capacity : 0,
    };
}

static struct flp_pane_row drop_row(const struct flp_live_drop *drop)
{
    return (struct flp_pane_row){
        .name = drop->where.label,
        .partner = flp_drop_reason_name(drop->reason),
        .is_alarming = drop->reading.items && !flp_drop_is_by_design(drop->reason),
        .figures = { drop->reading.fps, (double)drop->reading.totals.items },
        .trend = drop->reading.history.fps,
    };
}

static bool add_model(struct flp_panes *panes, const struct flp_live_model *model)
{
    struct flp_pane_row row = row_of(&model->model, &model->reading);
    row.figures[4] = (double)model->feed_count;
    bool ok = add(&panes->at[FLP_PANE_MODELS], row);
    for (size_t i = 0; ok && i < model->feed_count; i++) {
        const struct flp_live_feed *feed = &panes->snapshot->feeds.at[model->first_feed + i];
        row = row_of(&feed->source, &feed->reading);
        row.partner = model->model.label;
        ok = add(&panes->at[FLP_PANE_FEEDS], row);
    }
    return ok;
}

static struct flp_pane_row gpu_row(const struct flp_gpu *gpu, struct flp_gpu_trend *trend)
{
    const double busy = flp_gpu_figure(gpu, FLP_GPU_UTILIZATION) / 100;
    flp_history_add(&trend->history, (double)NAN, busy);
    snprintf(trend->name, sizeof trend->name, "%" PRIu32 " %s", gpu->index, gpu->name);
    return (struct flp_pane_row){
        .name = trend->name,
        .figures = { busy, flp_gpu_figure(gpu, FLP_GPU_MEMORY_USED),
                     flp_gpu_figure(gpu, FLP_GPU_MEMORY_TOTAL),
                     flp_gpu_figure(gpu, FLP_GPU_DECODER) / 100,
                     flp_gpu_figure(gpu, FLP_GPU_ENCODER) / 100 },
        .trend = trend->history.level,
        .full_scale = 1,
    };
}

/* With one sink, a source's own row says all that its path's would. */
static bool has_several_sinks(const struct flp_snapshot *snapshot)
{
    for (size_t i = 1; i < snapshot->paths.count; i++)
        if (strcmp(snapshot->paths.at[i].sink.label, snapshot->paths.at[0].sink.label) != 0)
            return true;
    return false;
}

static bool add_rows(struct flp_panes *panes, const struct flp_snapshot *snapshot)
{
    struct flp_pane *at = panes->at;
    const size_t paths = has_several_sinks(snapshot) ? snapshot->paths.count : 0;
    bool ok = true;
    for (size_t i = 0; ok && i < snapshot->sources.count; i++)
        ok = add(&at[FLP_PANE_SOURCES], source_row(&snapshot->sources.at[i]));
    for (size_t i = 0; ok && i < paths; i++)
        ok = add(&at[FLP_PANE_PATHS], path_row(&snapshot->paths.at[i]));
    for (size_t i = 0; ok && i < snapshot->stages.count; i++)
        ok = add(&at[FLP_PANE_STAGES], stage_row(&snapshot->stages.at[i], snapshot->bottleneck));
    for (size_t i = 0; ok && i < snapshot->streams.count; i++)
        ok = add(&at[FLP_PANE_QUEUES], queue_row(&snapshot->streams.at[i]));
    for (size_t i = 0; ok && i < snapshot->drops.count; i++)
        ok = add(&at[FLP_PANE_DROPS], drop_row(&snapshot->drops.at[i]));
    for (size_t i = 0; ok && i < snapshot->models.count; i++)
        ok = add_model(panes, &snapshot->models.at[i]);
    for (size_t i = 0; ok && i < FLP_MIN(snapshot->gpus.count, FLP_MAX_GPUS); i++)
        ok = add(&at[FLP_PANE_GPUS], gpu_row(&snapshot->gpus.at[i], &panes->gpus[i]));
    return ok;
}

bool flp_panes_fill(struct flp_panes *panes, const struct flp_snapshot *snapshot)
{
    flp_snapshot_release(panes->snapshot);
    panes->snapshot = flp_snapshot_hold(snapshot);
    for (size_t kind = 0; kind < FLP_PANES; kind++)
        panes->at[kind].rows.count = 0;
    const bool ok = add_rows(panes, snapshot);
    for (size_t kind = 0; kind < FLP_PANES; kind++)
        flp_pane_sort(&panes->at[kind]);
    return ok;
}

static int by_name(const struct flp_pane_row *a, const struct flp_pane_row *b)
{
    const int order = strverscmp(a->name, b->name);
    return order || !a->partner ? order : strverscmp(a->partner, b->partner);
}

static int by_key(const void *left, const void *right)
{
    const struct flp_pane_row *a = left, *b = right;
    return a->key != b->key ? FLP_COMPARE(b->key, a->key) : by_name(a, b);
}

static int by_name_reversed(const void *left, const void *right)
{
    return by_name(right, left);
}

/* What is unknown comes last either way. */
void flp_pane_sort(struct flp_pane *pane)
{
    const struct flp_pane_order order = pane->order;
    for (size_t i = 0; i < pane->rows.count; i++) {
        struct flp_pane_row *row = &pane->rows.at[i];
        const double key = order.column ? row->figures[order.column - 1] : row->is_alarming;
        row->key = isnan(key) ? -(double)INFINITY : order.reversed ? -key : key;
    }
    flp_array_sort(&pane->rows, order.reversed && !order.column ? by_name_reversed : by_key);
}

void flp_panes_say_verdict(struct flp_page *page, const struct flp_snapshot *snapshot)
{
    const struct flp_view view = { .catalog = &snapshot->catalog, .labels = snapshot->labels };
    const struct flp_verdict *verdict = &snapshot->summary.verdict;
    if (verdict->kind == FLP_VERDICT_STALLED)
        flp_page_say(page, FLP_PLAIN, "The pipeline has stalled: `%s` is %s into one call.",
                     flp_view_label(&view, verdict->stage),
                     flp_show_ns(snapshot->summary.health.spans.stuck_ns).text);
    else if (verdict->kind != FLP_VERDICT_NO_WORK)
        flp_verdict_print(page, &snapshot->summary, &view);
    else if (snapshot->events == 0 && snapshot->models.count == 0)
        flp_page_say(page, FLP_PLAIN, "Waiting for the first events.");
    else if (snapshot->stages.count)
        flp_page_say(page, FLP_PLAIN, "No stage has worked lately.");
    if (snapshot->lost_events)
        flp_page_say(page, FLP_PLAIN, "%s event%s lost so far, when the pool was full.",
                     flp_show_count(snapshot->lost_events).text,
                     snapshot->lost_events == 1 ? " was" : "s were");
}

char *flp_panes_verdict(const struct flp_panes *panes, size_t width)
{
    struct flp_text_stream stream;
    struct flp_page page = { .out = flp_text_stream_open(&stream), .width = width };
    if (!page.out)
        return NULL;
    flp_panes_say_verdict(&page, panes->snapshot);
    char *text = flp_text_stream_close(&stream);
    if (!page.failed)
        return text;
    free(text);
    return NULL;
}

void flp_panes_free(struct flp_panes *panes)
{
    flp_snapshot_release(panes->snapshot);
    for (size_t kind = 0; kind < FLP_PANES; kind++)
        free(panes->at[kind].rows.at);
}
