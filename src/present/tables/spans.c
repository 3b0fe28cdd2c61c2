#include "present/tables/spans.h"

#include "base/text.h"
#include "model/execution.h"
#include "model/features.h"

#include <stdlib.h>

static struct flp_cell time_cell(const struct flp_span_rows *rows, int64_t time)
{
    return flp_integer_cell(time - rows->walk.origin + rows->skipped_ns);
}

/* All but its times. */
static union flp_row row_of(const struct flp_span_rows *rows, const struct flp_stop *span,
                            const struct flp_open_span *known)
{
    static const char *const kinds[] = {
        [FLP_SPAN_PROCESS] = "process", [FLP_SPAN_OPEN] = "open", [FLP_SPAN_CLOSE] = "close"
    };
    const struct flp_track *track = &rows->catalog->tracks.at[span->track];
    const bool has_rank = track->rank || flp_catalog_metadata(rows->catalog, FLP_FEATURE_EXECUTION);
    const struct flp_cell null = { 0 };
    return (
        union flp_row){ .spans = {
                            .span = flp_id_cell(span->serial),
                            .parent = flp_id_cell(known->parent),
                            .stage = flp_label_cell(span->place),
                            .kind = flp_text_cell(kinds[span->detail]),
                            .asynchronous = flp_integer_cell(span->role == FLP_STOP_ASYNC_SPAN),
                            .item = flp_id_cell(span->item),
                            .thread = { FLP_CELL_THREAD, .integer = span->track },
                            .tid = flp_id_cell(track->tid),
                            .process = { FLP_CELL_PROCESS, .integer = span->track },
                            .pid = flp_id_cell(track->pid),
                            .rank = has_rank ? flp_integer_cell(track->rank) : null,
                            .node = known->is_node ? flp_integer_cell((int64_t)known->node) : null,
                            .role = known->is_node ? flp_text_cell(flp_node_role_name(known->role))
                                                   : null,
                        } };
}

static bool wants_spans(const struct flp_span_rows *rows)
{
    return flp_tables_have(rows->spool->wanted, FLP_TABLE_SPANS);
}

/* Where a job has no times at all, those of its events only keep them in order. */
static bool has_times(const struct flp_catalog *catalog)
{
    const char *times = flp_catalog_metadata(catalog, FLP_FEATURE_EXECUTION);
    return !times || strcmp(times, "none") != 0;
}

static bool release_untimed(struct flp_span_rows *rows, struct flp_untimed_span *held)
{
    if (!held->stop.serial)
        return true;
    union flp_row row = row_of(rows, &held->stop, &held->known);
    row.spans.finished = flp_integer_cell(true);
    if (has_times(rows->catalog))
        *(held->is_end ? &row.spans.end_ns : &row.spans.start_ns) =
            time_cell(rows, held->stop.start);
    held->stop.serial = 0;
    return !wants_spans(rows) || flp_spool_row(rows->spool, FLP_TABLE_SPANS, &row);
}

static bool add_timed(struct flp_span_rows *rows, const struct flp_stop *span,
                      const struct flp_open_span *known, int64_t end, int64_t self_ns)
{
    union flp_row row = row_of(rows, span, known);
    row.spans.start_ns = time_cell(rows, span->start);
    row.spans.finished = flp_integer_cell(self_ns != FLP_UNKNOWN);
    if (self_ns != FLP_UNKNOWN) {
        row.spans.end_ns = time_cell(rows, end);
        row.spans.duration_ns = flp_integer_cell(end - span->start);
        row.spans.total_ns = flp_integer_cell(self_ns + known->nested_ns);
        row.spans.self_ns = flp_integer_cell(self_ns);
    }
    return flp_spool_row(rows->spool, FLP_TABLE_SPANS, &row);
}

static bool on_opened(struct flp_walk_listener *self, struct flp_stop *span,
                      const struct flp_stop *parent)
{
    struct flp_span_rows *rows = (struct flp_span_rows *)self;
    struct flp_span_track *track = &rows->tracks.at[span->track];
    const struct flp_open_span known = { .parent = parent ? parent->serial : 0 };
    track->latest = (struct flp_link_end){ span->serial, span->place };
    if (!release_untimed(rows, &track->untimed))
        return false;
    if (span->role == FLP_STOP_UNTIMED_SPAN)
        track->untimed =
            (struct flp_untimed_span){ *span, known, rows->event->value == FLP_KNOWN_END };
    if (span->role != FLP_STOP_SPAN)
        return true;
    struct flp_open_span *open = flp_array_push(&track->open);
    if (open)
        *open = known;
    return open != NULL;
}

static bool on_closed(struct flp_walk_listener *self, const struct flp_stop *span, int64_t end,
                      int64_t self_ns)
{
    struct flp_span_rows *rows = (struct flp_span_rows *)self;
    struct flp_span_track *track = &rows->tracks.at[span->track];
    struct flp_open_span known = { 0 };
    if (span->role == FLP_STOP_SPAN) {
        known = track->open.at[--track->open.count];
        if (track->open.count && self_ns != FLP_UNKNOWN)
            track->open.at[track->open.count - 1].nested_ns += self_ns + known.nested_ns;
    }
    return !wants_spans(rows) || add_timed(rows, span, &known, end, self_ns);
}

static bool on_waited(struct flp_walk_listener *self, uint32_t track, const struct flp_slice *wait,
                      const struct flp_stop *within)
{
    (void)self, (void)track, (void)wait, (void)within;
    return true;
}

static void note_node(struct flp_span_rows *rows, const struct flp_event *event)
{
    struct flp_span_track *track = &rows->tracks.at[event->track];
    const struct flp_stop *open = flp_walk_innermost(&rows->walk.tracks.at[event->track]);
    struct flp_open_span *known = open && open->serial == track->latest.span
                                      ? &track->open.at[track->open.count - 1]
                                      : &track->untimed.known;
    known->is_node = true;
    known->node = event->value;
    known->role = event->detail;
}

/* All but its key and its value. */
static union flp_row attribute_at(const struct flp_span_rows *rows, const struct flp_event *event)
{
    struct flp_attribute_owner owner = rows->tracks.at[event->track].recent;
    if (owner.time != event->time || !(owner.span || owner.instant)) {
        const struct flp_stop *open = flp_walk_innermost(&rows->walk.tracks.at[event->track]);
        owner = (struct flp_attribute_owner){ .span = open ? open->serial : 0 };
    }
    const struct flp_cell time =
        has_times(rows->catalog) ? time_cell(rows, event->time) : (struct flp_cell){ 0 };
    return (union flp_row){ .attributes = { .span = flp_id_cell(owner.span),
                                            .instant = flp_label_cell(owner.instant),
                                            .time_ns = time } };
}

static bool add_attribute(struct flp_span_rows *rows, const struct flp_event *event)
{
    union flp_row row = attribute_at(rows, event);
    char *text = NULL;
    row.attributes.key = flp_label_cell(event->subject);
    if (event->detail == FLP_VALUE_INT)
        row.attributes.int_value = flp_integer_cell((int64_t)event->value);
    else if (event->detail == FLP_VALUE_REAL)
        row.attributes.real_value = flp_real_cell(flp_real_from_bits(event->value));
    else if (event->detail != FLP_VALUE_TEXT)
        return true;
    else if (!(text = flp_text_copy(
                   (struct flp_bytes){ event->data, event->data ? event->value : 0 })))
        return false;
    row.attributes.text_value = flp_text_cell(text);
    const bool ok = flp_spool_row(rows->spool, FLP_TABLE_ATTRIBUTES, &row);
    free(text);
    return ok;
}

static bool add_fact(struct flp_span_rows *rows, const struct flp_event *event)
{
    static const char *const keys[] = { [FLP_FACT_OPERATION] = "exchange.operation",
                                        [FLP_FACT_BYTES] = "exchange.bytes",
                                        [FLP_FACT_GROUP] = "exchange.group",
                                        [FLP_FACT_PEER] = "exchange.peer",
                                        [FLP_FACT_TAG] = "exchange.tag" };
    if (event->detail >= FLP_COUNT(keys))
        return true;
    union flp_row row = attribute_at(rows, event);
    row.attributes.key = flp_text_cell(keys[event->detail]);
    if (event->detail == FLP_FACT_OPERATION)
        row.attributes.text_value = flp_text_cell(flp_operation_name((uint32_t)event->value));
    else if (event->detail == FLP_FACT_GROUP)
        row.attributes.text_value = flp_label_cell(event->subject);
    else
        row.attributes.int_value = flp_integer_cell((int64_t)event->value);
    return flp_spool_row(rows->spool, FLP_TABLE_ATTRIBUTES, &row);
}

bool flp_span_rows_take(struct flp_span_rows *rows, const struct flp_event *event)
{
    const bool wants_attributes = flp_tables_have(rows->spool->wanted, FLP_TABLE_ATTRIBUTES);
    const struct flp_stop *opened = &rows->walk.opened;
    rows->event = event;
    if (!flp_array_cover(&rows->tracks, event->track) || !flp_walk_take(&rows->walk, event))
        return false;
    switch (event->kind) {
    case FLP_EVENT_ATTRIBUTE:
        return !wants_attributes || add_attribute(rows, event);
    case FLP_EVENT_FACT:
        return !wants_attributes || add_fact(rows, event);
    case FLP_EVENT_NODE:
        note_node(rows, event);
        return true;
    case FLP_EVENT_LINK:
        return true;
    default:
        rows->tracks.at[event->track].recent =
            (struct flp_attribute_owner){ opened->role > FLP_STOP_SPAN ? opened->serial : 0,
                                          event->kind == FLP_EVENT_INSTANT ? event->subject : 0,
                                          event->time };
        return event->kind != FLP_EVENT_COUNTER ||
               FLP_SPOOL(rows->spool, COUNTERS, counters, .counter = flp_label_cell(event->subject),
                         .time_ns = time_cell(rows, event->time),
                         .value = flp_real_cell(flp_real_from_bits(event->value)));
    }
}

bool flp_span_rows_finish(struct flp_span_rows *rows)
{
    bool ok = flp_walk_finish(&rows->walk);
    for (size_t i = 0; ok && i < rows->tracks.count; i++)
        ok = release_untimed(rows, &rows->tracks.at[i].untimed);
    return ok;
}

void flp_span_rows_init(struct flp_span_rows *rows, const struct flp_catalog *catalog,
                        struct flp_row_spool *spool, int64_t skipped_ns)
{
    *rows = (struct flp_span_rows){ .listener = { on_opened, on_closed, on_waited, NULL },
                                    .walk.listener = &rows->listener,
                                    .catalog = catalog,
                                    .spool = spool,
                                    .skipped_ns = skipped_ns };
}

void flp_span_rows_free(struct flp_span_rows *rows)
{
    for (size_t i = 0; i < rows->tracks.count; i++)
        free(rows->tracks.at[i].open.at);
    free(rows->tracks.at);
    flp_walk_free(&rows->walk);
}
