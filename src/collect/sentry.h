/* A consumer that tells when a condition begins to hold for a source. It tells again only after
 * the condition has not held for a second, so lasting trouble is one breach. */
#ifndef FLP_COLLECT_SENTRY_H
#define FLP_COLLECT_SENTRY_H

#include "analysis/summary/summarizer.h"
#include "collect/condition.h"

struct flp_breach {
    const struct flp_condition *condition;
    int64_t time;
    uint32_t source; /* 0 for drops of any source */
    uint32_t place;  /* the sink, or where the latest item was dropped */
    flp_item item;   /* the late one, or the dropped one; or 0 */
    int64_t born;    /* that item's birth */
    int64_t ns;      /* its latency or lag; or the stretch of time that `amount` is of */
    double amount;   /* the rate, or the number of drops */
};

struct flp_breach_listener {
    void (*breached)(struct flp_breach_listener *self, const struct flp_breach *breach);
};

struct flp_sentry {
    struct flp_consumer consumer;
    struct flp_arrival_listener arrivals;
    struct flp_breach_listener *listener;
    const struct flp_condition *conditions;
    size_t condition_count;
    struct flp_summarizer summarizer;
    FLP_KEYED(struct flp_post) posts; /* by condition and source */
    int64_t swept_at;
};

void flp_sentry_init(struct flp_sentry *sentry, const struct flp_catalog *catalog,
                     const struct flp_condition *conditions, size_t count,
                     struct flp_breach_listener *listener);
void flp_sentry_free(struct flp_sentry *sentry);

#endif
