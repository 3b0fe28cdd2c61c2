/* The rows of `links`: the hops of items in a pipeline, and the dependencies of nodes in a job. */
#ifndef FLP_PRESENT_TABLES_LINKS_H
#define FLP_PRESENT_TABLES_LINKS_H

#include "model/catalog.h"
#include "model/hops.h"
#include "present/tables/spool.h"

struct flp_link_end {
    uint64_t span; /* 0 if it is not in the trace */
    uint32_t stage;
};

/* A link to a node that has not come yet. */
struct flp_early_link {
    struct flp_link_end to;
    uint64_t node;
    uint32_t rank, detail;
};

/* A link may name any node of its rank, so all of a job's nodes are remembered. It points into
 * itself, so it must stay where it was initialised. */
struct flp_link_rows {
    const struct flp_catalog *catalog;
    struct flp_row_spool *spool;
    struct flp_hops hops;
    FLP_ARRAY(struct flp_link_end) nodes;
    FLP_ARRAY(struct flp_map) ranks; /* a node's id plus one, to its place in `nodes` */
    FLP_ARRAY(struct flp_early_link) early;
};

void flp_link_rows_init(struct flp_link_rows *rows, const struct flp_catalog *catalog,
                        struct flp_row_spool *spool);

/* These fail only for want of memory. The first takes the event that `walk` has just taken, with
 * the span that began last on its track. */
bool flp_link_rows_take(struct flp_link_rows *rows, const struct flp_walk *walk,
                        const struct flp_event *event, struct flp_link_end latest);
bool flp_link_rows_finish(struct flp_link_rows *rows);

void flp_link_rows_free(struct flp_link_rows *rows);

#endif
