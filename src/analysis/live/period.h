/* What happened in a stretch of time, in a form that adds up: a step, or a window of steps. */
#ifndef FLP_ANALYSIS_LIVE_PERIOD_H
#define FLP_ANALYSIS_LIVE_PERIOD_H

#include "analysis/live/places.h"
#include "analysis/summary/summarizer.h"
#include "model/meters.h"

enum flp_topic_kind {
    /*                        place   other   times                    */
    FLP_TOPIC_SOURCE = 1, /* source          latency, to every sink   */
    FLP_TOPIC_LAG,        /* source          lag                      */
    FLP_TOPIC_PATH,       /* source  sink    latency                  */
    FLP_TOPIC_STAGE,      /* stage           self time                */
    FLP_TOPIC_STREAM,     /* stream          stays                    */
    FLP_TOPIC_DROP,       /* where   reason                           */
    FLP_TOPIC_MODEL,      /* stage           latency in the model     */
    FLP_TOPIC_FEED,       /* stage   source  the same                 */
    FLP_TOPIC_METER,      /* key             the same                 */
    FLP_TOPIC_METER_FEED, /* key     an id   the same                 */
};

struct flp_topic {
    enum flp_topic_kind kind;
    uint32_t place, other;
};

static inline uint64_t flp_topic_key(struct flp_topic topic)
{
    return (uint64_t)topic.kind << 56 | (uint64_t)topic.place << 32 | topic.other;
}

/* The second name that it is about, or 0. */
static inline uint32_t flp_topic_partner(struct flp_topic topic)
{
    return topic.kind == FLP_TOPIC_PATH || topic.kind == FLP_TOPIC_FEED ? topic.other : 0;
}

static inline bool flp_topic_is_of_a_model(struct flp_topic topic)
{
    return topic.kind >= FLP_TOPIC_MODEL;
}

static inline bool flp_topic_is_metered(struct flp_topic topic)
{
    return topic.kind >= FLP_TOPIC_METER;
}

/* A topic's part of a period. */
struct flp_portion {
    struct flp_topic topic;
    struct flp_traffic traffic; /* its total may hold a meter's frames from before the period */
    struct flp_rate rate;       /* of a source or a path */
    struct flp_trend trend;     /* of a lag or a path */
    uint64_t level;             /* at the end: a stream's depth, or the last lag */
    uint64_t total_ns;          /* of a stage, as is the next */
    struct flp_occupancy async;
};

struct flp_thread_portion {
    uint32_t track;
    uint64_t ns[FLP_USES];
    bool handles_items, gives_birth;
};

/* A zeroed one is empty. */
struct flp_period {
    int64_t start, end;
    bool has_losses;
    FLP_KEYED(struct flp_portion) portions;
    FLP_ARRAY(struct flp_thread_portion) threads; /* in a window, one for each step; so too: */
    FLP_ARRAY(struct flp_share) shares;
};

/* Empty if it is new; NULL for want of memory. It stays where it is until the next call. */
struct flp_portion *flp_period_portion(struct flp_period *period, struct flp_topic topic);

/* An empty one if the period has none. */
const struct flp_portion *flp_period_find(const struct flp_period *period, struct flp_topic topic);

/* The rest fail only for want of memory. */

/* Counts one item that ends a stay of `ns` at `time`. */
bool flp_period_count(struct flp_period *period, struct flp_topic topic, int64_t time, int64_t ns);

/* `key` names the meter. */
bool flp_period_take_news(struct flp_period *period, uint32_t key,
                          const struct flp_meter_news *news);

/* Moves in all that the summarizer has counted, which leaves it only what is under way. */
bool flp_period_harvest(struct flp_period *period, struct flp_summarizer *summarizer,
                        struct flp_places *places);

bool flp_period_append(struct flp_period *period, const struct flp_period *next);

void flp_period_free(struct flp_period *period);

#endif
