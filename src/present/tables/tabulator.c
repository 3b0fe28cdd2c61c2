#include "present/tables/tabulator.h"

#define OF_ITEMS (1U << FLP_TABLE_ITEMS | 1U << FLP_TABLE_CAUSES)
#define OF_NODES (1U << FLP_TABLE_SPANS | 1U << FLP_TABLE_LINKS | 1U << FLP_TABLE_ATTRIBUTES)
#define OF_THE_WALK (OF_NODES | 1U << FLP_TABLE_COUNTERS)

static bool walk(struct flp_tabulator *tabulator, const struct flp_event *event)
{
    struct flp_span_rows *spans = &tabulator->spans;
    return flp_span_rows_take(spans, event) &&
           (!flp_tables_have(tabulator->spool.wanted, FLP_TABLE_LINKS) ||
            flp_link_rows_take(&tabulator->links, &spans->walk, event,
                               spans->tracks.at[event->track].latest));
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_tabulator *tabulator = (struct flp_tabulator *)self;
    const flp_table_set wanted = tabulator->spool.wanted;
    for (size_t i = 0; (wanted & OF_THE_WALK) && i < count; i++)
        if (!walk(tabulator, &events[i]))
            return flp_fail_memory(err);
    const enum flp_status status =
        wanted & OF_ITEMS ? flp_item_rows_take(&tabulator->items, events, count, err) : FLP_OK;
    return status == FLP_OK ? flp_spool_check(&tabulator->spool, false, err) : status;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_tabulator *tabulator = (struct flp_tabulator *)self;
    flp_walk_reach(&tabulator->spans.walk, time);
    return flp_consume_watermark(&tabulator->items.explainer.consumer, time, err);
}

void flp_tabulator_init(struct flp_tabulator *tabulator, const struct flp_catalog *catalog,
                        flp_table_set wanted, int64_t skipped_ns, FILE *spool)
{
    tabulator->consumer = (struct flp_consumer){
        .events = on_events,
        .watermark = on_watermark,
        .ignores_attributes = !flp_tables_have(wanted, FLP_TABLE_ATTRIBUTES),
        .ignores_nodes = !(wanted & OF_NODES),
    };
    tabulator->spool = (struct flp_row_spool){ .file = spool, .wanted = wanted };
    flp_span_rows_init(&tabulator->spans, catalog, &tabulator->spool, skipped_ns);
    flp_link_rows_init(&tabulator->links, catalog, &tabulator->spool);
    flp_item_rows_init(&tabulator->items, catalog, &tabulator->spool, skipped_ns);
}

enum flp_status flp_tabulator_finish(struct flp_tabulator *tabulator, struct flp_error *err)
{
    return flp_span_rows_finish(&tabulator->spans) && flp_link_rows_finish(&tabulator->links)
               ? flp_spool_check(&tabulator->spool, true, err)
               : flp_fail_memory(err);
}

void flp_tabulator_free(struct flp_tabulator *tabulator)
{
    flp_explainer_free(&tabulator->items.explainer);
    flp_link_rows_free(&tabulator->links);
    flp_span_rows_free(&tabulator->spans);
    flp_buffer_free(&tabulator->spool.block);
}
