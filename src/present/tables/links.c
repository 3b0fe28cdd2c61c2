#include "present/tables/links.h"

#include "model/execution.h"

#include <stdlib.h>

static bool add_link(struct flp_link_rows *rows, struct flp_link_end from, struct flp_link_end to,
                     const char *kind, bool is_inferred)
{
    return FLP_SPOOL(rows->spool, LINKS, links, .from_span = flp_id_cell(from.span),
                     .to_span = flp_id_cell(to.span), .from_stage = flp_label_cell(from.stage),
                     .to_stage = flp_label_cell(to.stage), .kind = flp_text_cell(kind),
                     .inferred = flp_integer_cell(is_inferred));
}

static bool on_hop(void *context, const struct flp_stop *from, const struct flp_stop *to)
{
    return !from->serial || !to->serial ||
           add_link(context, (struct flp_link_end){ from->serial, from->place },
                    (struct flp_link_end){ to->serial, to->place }, "item", false);
}

static struct flp_link_end find_node(const struct flp_link_rows *rows, uint32_t rank, uint64_t id)
{
    const struct flp_map_entry *entry =
        rank < rows->ranks.count ? flp_map_find(&rows->ranks.at[rank], id + 1) : NULL;
    return entry ? rows->nodes.at[entry->index] : (struct flp_link_end){ 0 };
}

static bool add_dependency(struct flp_link_rows *rows, const struct flp_early_link *link)
{
    return add_link(rows, find_node(rows, link->rank, link->node), link->to,
                    flp_link_kind_name(flp_link_kind_of(link->detail)),
                    link->detail & FLP_LINK_INFERRED);
}

/* Of nodes that share an id, the first is meant. */
static bool take_node(struct flp_link_rows *rows, uint32_t rank, uint64_t id,
                      struct flp_link_end span)
{
    if (id == UINT64_MAX || find_node(rows, rank, id).span)
        return true;
    struct flp_map *ids = flp_array_slot(&rows->ranks, rank);
    struct flp_link_end *node = ids ? flp_array_push_raw(&rows->nodes) : NULL;
    struct flp_map_entry *entry = node ? flp_map_insert(ids, id + 1) : NULL;
    if (!entry)
        return false;
    *node = span;
    entry->index = rows->nodes.count - 1;
    return true;
}

static bool take_link(struct flp_link_rows *rows, struct flp_early_link link)
{
    if (find_node(rows, link.rank, link.node).span)
        return add_dependency(rows, &link);
    struct flp_early_link *kept = flp_array_push_raw(&rows->early);
    if (kept)
        *kept = link;
    return kept != NULL;
}

bool flp_link_rows_take(struct flp_link_rows *rows, const struct flp_walk *walk,
                        const struct flp_event *event, struct flp_link_end latest)
{
    const uint32_t rank = rows->catalog->tracks.at[event->track].rank;
    if (event->kind == FLP_EVENT_NODE && latest.span)
        return take_node(rows, rank, event->value, latest);
    if (event->kind == FLP_EVENT_LINK && latest.span)
        return take_link(rows,
                         (struct flp_early_link){ latest, event->value, rank, event->detail });
    return flp_hops_take(&rows->hops, walk, event);
}

bool flp_link_rows_finish(struct flp_link_rows *rows)
{
    bool ok = true;
    for (size_t i = 0; ok && i < rows->early.count; i++)
        ok = add_dependency(rows, &rows->early.at[i]);
    return ok;
}

void flp_link_rows_init(struct flp_link_rows *rows, const struct flp_catalog *catalog,
                        struct flp_row_spool *spool)
{
    *rows = (struct flp_link_rows){ catalog, spool, .hops = { catalog, on_hop, .context = rows } };
}

void flp_link_rows_free(struct flp_link_rows *rows)
{
    for (size_t i = 0; i < rows->ranks.count; i++)
        flp_map_free(&rows->ranks.at[i]);
    free(rows->ranks.at);
    free(rows->nodes.at);
    free(rows->early.at);
    flp_hops_free(&rows->hops);
}
