/* What a reader or the collector pushes into: an analysis, a writer, or a filter before one.
 * The two sides share a catalog, in which the producer enters a name or a track before any event
 * refers to it. */
#ifndef FLP_MODEL_CONSUMER_H
#define FLP_MODEL_CONSUMER_H

#include "base/error.h"
#include "model/event.h"

/* Producers deliver about this many at once: enough to hide the call, few enough to stay cached. */
#define FLP_EVENT_BATCH 256

/* Embed it as the first member. A failure stops the producer, which passes it on. */
struct flp_consumer {
    enum flp_status (*events)(struct flp_consumer *self, const struct flp_event *events,
                              size_t count, struct flp_error *err);
    /* No later event is earlier than `time`. May be NULL. */
    enum flp_status (*watermark)(struct flp_consumer *self, int64_t time, struct flp_error *err);
    bool ignores_attributes; /* so a reader may save itself the work of making them */
    bool ignores_nodes;      /* the same for an execution's nodes, links and facts */
    /* False if it would drop every event between the two, both included. May be NULL. */
    bool (*wants)(const struct flp_consumer *self, int64_t start, int64_t end);
};

static inline bool flp_consumer_wants(const struct flp_consumer *consumer, int64_t start,
                                      int64_t end)
{
    return !consumer->wants || consumer->wants(consumer, start, end);
}

static inline enum flp_status flp_consume(struct flp_consumer *consumer,
                                          const struct flp_event *events, size_t count,
                                          struct flp_error *err)
{
    return consumer->events(consumer, events, count, err);
}

static inline enum flp_status flp_consume_watermark(struct flp_consumer *consumer, int64_t time,
                                                    struct flp_error *err)
{
    return consumer->watermark ? consumer->watermark(consumer, time, err) : FLP_OK;
}

static inline enum flp_status flp_consume_break(struct flp_consumer *consumer, int64_t time,
                                                struct flp_error *err)
{
    const struct flp_event event = { .time = time, .kind = FLP_EVENT_BREAK };
    return flp_consume(consumer, &event, 1, err);
}

/* One that takes events and does nothing with them. */
struct flp_consumer flp_consumer_nobody(void);

#endif
