#include "present/tables/items.h"

#include "analysis/summary/rows.h"

static bool add_causes(struct flp_item_rows *rows, const struct flp_journey *journey)
{
    bool ok = true;
    for (size_t i = 0; ok && i < journey->part_count; i++) {
        const struct flp_part *part = &journey->parts[i];
        ok = FLP_SPOOL(
            rows->spool, CAUSES, causes, .journey = flp_integer_cell(rows->journeys),
            .source = flp_label_cell(journey->source), .sink = flp_label_cell(journey->end),
            .part = flp_sum_cell(i + 1), .stage = flp_label_cell(part->cause.stage),
            .kind = flp_text_cell(flp_cause_kind_name(part->cause.kind)),
            .stream = flp_label_cell(part->stream), .awaited = flp_label_cell(part->cause.awaited),
            .duration_ns = flp_integer_cell(part->ns));
    }
    return ok;
}

static bool on_arrival(struct flp_journey_listener *self, const struct flp_journey *journey)
{
    struct flp_item_rows *rows = (struct flp_item_rows *)self;
    if (!flp_counts_as_source(rows->explainer.summarizer.catalog, journey->source))
        return true;
    rows->journeys++;
    return FLP_SPOOL(rows->spool, ITEMS, items, .journey = flp_integer_cell(rows->journeys),
                     .source = flp_label_cell(journey->source),
                     .number = flp_sum_cell(journey->number), .item = flp_id_cell(journey->id),
                     .sink = flp_label_cell(journey->end),
                     .born_ns = flp_integer_cell(rows->skipped_ns + journey->born),
                     .end_ns = flp_integer_cell(rows->skipped_ns + flp_journey_arrival(journey)),
                     .latency_ns = flp_integer_cell(journey->latency),
                     .lag_ns = flp_figure_cell(journey->lag)) &&
           add_causes(rows, journey);
}

/* `origin` is NULL if no source is known. */
static bool add_drop(struct flp_item_rows *rows, const struct flp_event *drop,
                     const struct flp_origin *origin)
{
    const int64_t start = rows->explainer.trace_start - rows->skipped_ns;
    const uint32_t reason = flp_catalog_drop_reason(rows->explainer.summarizer.catalog, drop);
    union flp_row row = { .items = { .journey = flp_integer_cell(++rows->journeys),
                                     .dropped_in = flp_label_cell(drop->subject),
                                     .drop_reason = flp_text_cell(flp_drop_reason_name(reason)),
                                     .end_ns = flp_integer_cell(drop->time - start) } };
    if (origin) {
        row.items.source = flp_label_cell(origin->source);
        row.items.number = flp_sum_cell(origin->number);
        row.items.item = flp_id_cell(origin->id);
        row.items.born_ns = flp_integer_cell(origin->born - start);
        row.items.lag_ns = flp_figure_cell(origin->lag < 0 ? FLP_UNKNOWN : origin->lag);
    }
    return !flp_tables_have(rows->spool->wanted, FLP_TABLE_ITEMS) ||
           flp_spool_row(rows->spool, FLP_TABLE_ITEMS, &row);
}

/* Branches of a fork that rejoin may leave a strand each. */
static bool is_first_of_origin(const struct flp_live_item *item, uint32_t strand)
{
    const struct flp_origin *origin = item->strands[strand].origin;
    for (uint32_t i = 0; origin->descendants > 1 && i < strand; i++)
        if (item->strands[i].origin == origin)
            return false;
    return true;
}

/* A batch that is dropped takes several births with it. */
static bool add_drops(struct flp_item_rows *rows, const struct flp_event *drop)
{
    const struct flp_summarizer *summarizer = &rows->explainer.summarizer;
    const struct flp_live_item *item = flp_lineage_find(&summarizer->flow.lineage, drop->item);
    const int64_t before = rows->journeys;
    for (uint32_t i = 0; item && i < item->strand_count; i++) {
        const struct flp_origin *origin = item->strands[i].origin;
        if (flp_counts_as_source(summarizer->catalog, origin->source) &&
            is_first_of_origin(item, i) && !add_drop(rows, drop, origin))
            return false;
    }
    return rows->journeys > before || !flp_flow_counts_drop(&summarizer->flow, drop) ||
           add_drop(rows, drop, NULL);
}

/* The explainer forgets an item at its drop, so each drop is looked at just before. */
enum flp_status flp_item_rows_take(struct flp_item_rows *rows, const struct flp_event *events,
                                   size_t count, struct flp_error *err)
{
    struct flp_consumer *explainer = &rows->explainer.consumer;
    size_t given = 0;
    for (size_t i = 0; i < count; i++) {
        if (events[i].kind != FLP_EVENT_DROPPED)
            continue;
        const enum flp_status status = i ? flp_consume(explainer, events + given, i - given, err)
                                         : flp_consume_watermark(explainer, events[0].time, err);
        if (status != FLP_OK)
            return status;
        if (!add_drops(rows, &events[i]))
            return flp_fail_memory(err);
        given = i;
    }
    return flp_consume(explainer, events + given, count - given, err);
}

void flp_item_rows_init(struct flp_item_rows *rows, const struct flp_catalog *catalog,
                        struct flp_row_spool *spool, int64_t skipped_ns)
{
    *rows = (struct flp_item_rows){ { on_arrival }, .spool = spool, .skipped_ns = skipped_ns };
    flp_explainer_init(&rows->explainer, catalog,
                       &(struct flp_why_request){ .listener = &rows->listener });
}
