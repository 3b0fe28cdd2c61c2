/* The items in flight, and the births that each descends from. Its memory follows the number of
 * items in flight, not the length of the trace. */
#ifndef FLP_ANALYSIS_SUMMARY_LINEAGE_H
#define FLP_ANALYSIS_SUMMARY_LINEAGE_H

#include "analysis/summary/trail.h"
#include "base/array.h"
#include "base/map.h"
#include "model/event.h"

/* Beyond this the older half is forgotten, so that items which never end cannot use up memory. */
#define FLP_MAX_ITEMS_IN_FLIGHT 200000
#define FLP_MAX_ORIGINS_PER_ITEM 4096
/* A birth that has arrived is carried through no more joins than this: state that is handed from
 * frame to frame would otherwise gather every birth there ever was. */
#define FLP_MAX_JOINS_AFTER_ARRIVAL 48

/* What became of a birth: the last of these that any of its descendants met. */
enum flp_fate {
    FLP_FATE_ABSORBED, /* released with no child, as a header that a parser takes in */
    FLP_FATE_FLUSHED,
    FLP_FATE_DROPPED,
    FLP_FATE_IN_FLIGHT,
    FLP_FATE_ARRIVED,
    FLP_FATES
};

/* An item as its source handed it on. */
struct flp_origin {
    flp_item id;
    int64_t born;
    int64_t lag;     /* behind its due time; negative if it has none */
    uint64_t number; /* among its source's, from 0 */
    uint32_t source;
    uint32_t descendants; /* in flight */
    enum flp_fate fate;
    uint32_t first_sink;
    FLP_ARRAY(uint32_t) other_sinks;
    flp_item newest_heir; /* with `heir_strand`, keeps a join from inheriting it twice */
    uint32_t heir_strand;
    bool wanted; /* asked for by name */
};

/* An item's descent from one origin. */
struct flp_strand {
    struct flp_origin *origin;
    struct flp_leg *trail;          /* NULL unless journeys are followed */
    uint32_t first_part, last_part; /* the parents of the latest join that it came through */
    int64_t ready;                  /* for that join */
    uint32_t joins;
};

struct flp_live_item {
    flp_item id;
    uint64_t serial;
    uint32_t strand_count, strand_capacity;
    struct flp_strand *strands; /* at first `only_strand` */
    struct flp_strand only_strand;
    uint32_t back_edge; /* that it came round by, or 0: a join does not inherit its births again */
    int64_t ready;      /* for the join that it is about to enter, where journeys are followed */
    bool joined;        /* it has been a parent in a join */
    bool is_queued;     /* this and the next two are kept only for live figures */
    uint32_t stream;    /* that it was last sent to */
    int64_t sent;
};

struct flp_fates {
    uint64_t count[FLP_FATES];
};

/* A zeroed one is empty. */
struct flp_lineage {
    struct flp_map items;              /* id to struct flp_live_item */
    FLP_ARRAY(struct flp_fates) fates; /* by source */
    struct flp_leg_pool legs;
    uint64_t serial;
    uint64_t forgotten, not_inherited; /* items and births given up at the limits above */
};

static inline struct flp_live_item *flp_lineage_find(const struct flp_lineage *lineage, flp_item id)
{
    const struct flp_map_entry *entry = flp_map_find(&lineage->items, id);
    return entry ? entry->pointer : NULL;
}

/* The next two take events with an item, and return NULL only for want of memory. */
struct flp_live_item *flp_lineage_born(struct flp_lineage *lineage, const struct flp_event *born);

/* For any derivation. A child whose parent is not known has no strands. */
struct flp_live_item *flp_lineage_derive(struct flp_lineage *lineage,
                                         const struct flp_event *derived);

/* Notes that the origin reached `sink`, and sets whether for the first time. Fails only for want
 * of memory. */
bool flp_origin_reach(struct flp_origin *origin, uint32_t sink, bool *first_time);

/* The fate of an item that this event ends. */
enum flp_fate flp_fate_of(const struct flp_event *ending);

void flp_lineage_end(struct flp_lineage *lineage, struct flp_live_item *item, enum flp_fate fate);

/* The earliest birth or due time of any item in flight, if it is before `now`. */
int64_t flp_lineage_oldest_due(const struct flp_lineage *lineage, int64_t now);

/* Gives up the trails of the items in flight. */
void flp_lineage_drop_trails(struct flp_lineage *lineage);

/* Ends every item as still in flight, which completes `fates`. */
void flp_lineage_finish(struct flp_lineage *lineage);

void flp_lineage_free(struct flp_lineage *lineage);

#endif
