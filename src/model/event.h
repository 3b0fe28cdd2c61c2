/* The model's unit: one thing that happened on a track. Readers make them in time order. */
#ifndef FLP_MODEL_EVENT_H
#define FLP_MODEL_EVENT_H

#include "base/bytes.h"
#include "model/times.h"

#include <flowprof/flowprof.h>

/* The native format stores these numbers. Its reader leaves out any others. */
enum flp_event_kind {
    /*                            subject  item   value            detail                  */
    FLP_EVENT_BEGIN = 1,       /* stage    item                    enum flp_span_kind      */
    FLP_EVENT_END = 2,         /*                                                          */
    FLP_EVENT_WORKED = 3,      /* stage    item   ns, ending now                           */
    FLP_EVENT_ASYNC_BEGIN = 4, /* stage    item   span id                                  */
    FLP_EVENT_ASYNC_END = 5,   /*                 span id                                  */
    FLP_EVENT_WAIT = 6,        /* place                            enum flp_wait_reason    */
    FLP_EVENT_RESUME = 7,      /*                                                          */
    FLP_EVENT_WAITED = 8,      /* place           ns               enum flp_wait_reason    */
    FLP_EVENT_BORN = 9,        /* source   item   lag, signed ns   1 if it has a due time  */
    FLP_EVENT_DERIVED = 10,    /*          child  its parent                               */
    FLP_EVENT_JOINED = 11,     /*          child  a parent         that parent's index     */
    FLP_EVENT_PARTED = 12,     /*          child  the whole        the index to take       */
    FLP_EVENT_SENT = 13,       /* stream   item                    enum flp_cargo          */
    FLP_EVENT_RECEIVED = 14,   /* stream   item                                            */
    FLP_EVENT_DONE = 15,       /* sink     item                                            */
    FLP_EVENT_DROPPED = 16,    /* place    item                    enum flp_drop_reason    */
    FLP_EVENT_RELEASED = 17,   /*          item                                            */
    FLP_EVENT_ATTRIBUTE = 18,  /* key             by its type      enum flp_value_type     */
    FLP_EVENT_COUNTER = 19,    /* key             bits of a double                         */
    FLP_EVENT_CPU = 20,        /*                 thread's CPU ns                          */
    FLP_EVENT_GAP_BEGIN = 21,  /*                                                          */
    FLP_EVENT_GAP_END = 22,    /*                 events lost                              */
    FLP_EVENT_TRACK_END = 23,  /*                                                          */
    FLP_EVENT_BREAK = 24,      /* every track is interrupted: damage, or the next file     */
    FLP_EVENT_SCHEDULED = 25,  /*                 ns without core  us on one, since last   */
    FLP_EVENT_INSTANT = 26,    /* key      (its name; attributes that follow at once are its own) */
    FLP_EVENT_UNTIMED = 27,    /* stage    item   enum flp_known_end   enum flp_span_kind  */
    FLP_EVENT_READY = 28,      /* stage    (pooled: only now has it all its next call needs) */
    /* These three tell of the span that has just begun on their track; see execution.h. */
    FLP_EVENT_NODE = 29, /*                       its id           enum flp_node_role      */
    FLP_EVENT_LINK = 30, /*                       a node's id      enum flp_link_kind      */
    FLP_EVENT_FACT = 31, /* key, for a group      by the fact      enum flp_fact           */
    FLP_EVENT_KINDS
};

/* FLP_EVENT_UNTIMED is a span of unknown length, of which one end is now. It opens nothing on its
 * track, and has attributes as an instant does. */
enum flp_known_end { FLP_KNOWN_START = 0, FLP_KNOWN_END = 1 };

/* A notice says that no data will come. It may pass stages that have no call for it, so it explains
 * a wait, but shows no way that data takes. */
enum flp_cargo { FLP_CARGO_DATA = 0, FLP_CARGO_NOTICE = 1 };

enum flp_value_type {
    FLP_VALUE_INT = 0,
    FLP_VALUE_REAL = 1,
    FLP_VALUE_TEXT = 2,
    FLP_VALUE_BYTES = 3, /* opaque: a field that some format must give back */
};

struct flp_event {
    int64_t time; /* ns; never decreases, except after FLP_EVENT_BREAK */
    uint64_t item;
    uint64_t value;      /* the size of `data`, where there is any */
    const uint8_t *data; /* text or bytes, valid while the event is being delivered; or NULL */
    uint32_t track;      /* an index into the catalog's tracks; 0 for none */
    uint32_t subject;    /* an index into the catalog's names; 0 for none */
    uint32_t detail;
    uint32_t kind; /* enum flp_event_kind */
};

static inline bool flp_event_is_derivation(const struct flp_event *event)
{
    return event->kind >= FLP_EVENT_DERIVED && event->kind <= FLP_EVENT_PARTED;
}

/* A due time that is further ahead than this was read from some other clock, and says nothing. */
#define FLP_DUE_HORIZON_NS (FLP_SECOND * 24 * 3600)

/* Whether FLP_EVENT_BORN tells its lag. */
static inline bool flp_birth_is_due(const struct flp_event *born)
{
    return born->detail && (int64_t)born->value > -FLP_DUE_HORIZON_NS;
}

static inline bool flp_event_ends_item(const struct flp_event *event)
{
    return event->kind >= FLP_EVENT_DONE && event->kind <= FLP_EVENT_RELEASED;
}

static inline bool flp_event_sends_notice(const struct flp_event *event)
{
    return event->kind == FLP_EVENT_SENT && event->detail == FLP_CARGO_NOTICE;
}

/* Reasons from a newer release count as "other". */
static inline uint32_t flp_drop_reason_known(uint32_t reason)
{
    return reason <= FLP_DROP_ERROR ? reason : FLP_DROP_OTHER;
}

/* As against those that tell of trouble. */
static inline bool flp_drop_is_by_design(uint32_t reason)
{
    return reason == FLP_DROP_RATE || reason == FLP_DROP_FILTER || reason == FLP_DROP_FLUSH;
}

static inline bool flp_drop_is_overload(uint32_t reason)
{
    return reason == FLP_DROP_OVERFLOW || reason == FLP_DROP_LATE;
}

const char *flp_drop_reason_name(uint32_t reason);

#endif
