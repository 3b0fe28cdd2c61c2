/* The rows of `spans`, `attributes` and `counters`. A span's row is made when it ends. */
#ifndef FLP_PRESENT_TABLES_SPANS_H
#define FLP_PRESENT_TABLES_SPANS_H

#include "present/tables/links.h"

/* What is known of an open span, beyond what the walk keeps. */
struct flp_open_span {
    uint64_t parent, node;
    int64_t nested_ns;
    uint32_t role;
    bool is_node;
};

/* Its row waits for the track's next span, since it may yet turn out to be a node. */
struct flp_untimed_span {
    struct flp_stop stop; /* with no serial if there is none */
    struct flp_open_span known;
    bool is_end;
};

struct flp_span_track {
    struct flp_untimed_span untimed;
    FLP_ARRAY(struct flp_open_span) open; /* beside the walk's */
    struct flp_link_end latest;           /* the span that began last */
    /* What opened nothing on the track, and so owns just the attributes that follow at once. */
    struct flp_attribute_owner {
        uint64_t span;
        uint32_t instant;
        int64_t time;
    } recent;
};

/* It points into itself, so it must stay where it was initialised. */
struct flp_span_rows {
    struct flp_walk_listener listener;
    struct flp_walk walk;
    const struct flp_catalog *catalog;
    struct flp_row_spool *spool;
    int64_t skipped_ns;
    const struct flp_event *event; /* that is being taken */
    FLP_ARRAY(struct flp_span_track) tracks;
};

void flp_span_rows_init(struct flp_span_rows *rows, const struct flp_catalog *catalog,
                        struct flp_row_spool *spool, int64_t skipped_ns);

/* These two fail only for want of memory. */
bool flp_span_rows_take(struct flp_span_rows *rows, const struct flp_event *event);
bool flp_span_rows_finish(struct flp_span_rows *rows);

void flp_span_rows_free(struct flp_span_rows *rows);

#endif
