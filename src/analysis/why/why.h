/* The causes of latency, as plain data. Stages, streams and sources are ids in the catalog. */
#ifndef FLP_ANALYSIS_WHY_WHY_H
#define FLP_ANALYSIS_WHY_WHY_H

#include "analysis/summary/summary.h"
#include "analysis/why/cause.h"

/* Time by stream, or by input awaited; the largest first. */
struct flp_split {
    struct flp_split_share {
        uint32_t id;
        uint64_t ns;
    } * at;
    size_t count, capacity;
};

/* The items that a mean is taken over. */
enum flp_group {
    FLP_GROUP_ALL,
    FLP_GROUP_TYPICAL, /* the middle half by latency */
    FLP_GROUP_TAIL,    /* the slowest 1%, and at least one item */
    FLP_GROUP_MISSED,  /* those over the deadline */
    FLP_GROUP_LAG,     /* those with a due time; these means are of lag, not of latency */
    FLP_GROUPS
};

struct flp_cause_row {
    uint32_t stage, kind;
    uint64_t total_ns;
    int64_t mean_ns[FLP_GROUPS]; /* FLP_UNKNOWN for an empty group */
    struct flp_split streams, awaited;
};

/* One item's way from its birth to its sink, or to where it was dropped. */
struct flp_journey {
    flp_item id;
    uint64_t number; /* among its source's */
    uint32_t source, end;
    bool dropped;
    uint32_t drop_reason;
    int64_t born;           /* since the start of the trace */
    int64_t latency, lag;   /* the lag is FLP_UNKNOWN without a due time */
    struct flp_part *parts; /* in the order of the legs; they sum to the latency */
    size_t part_count;
};

struct flp_journey_list {
    struct flp_journey *at;
    size_t count, capacity;
};

struct flp_why_path {
    uint32_t source, sink;
    uint64_t items, left_out, missed;
    uint64_t total_ns;
    bool is_saturated;                      /* by weights, so all its items are left out */
    int64_t mean_ns[FLP_GROUPS];            /* each is exactly the sum of the causes' */
    FLP_ARRAY(struct flp_cause_row) causes; /* largest first */
    struct flp_journey_list slowest;
};

/* A path whose thread is blocked by another branch of a fork. */
struct flp_throttle_row {
    uint32_t source, sink;
    uint32_t stream; /* the full one, at the head of the other branch */
    uint32_t stage;  /* that keeps it full */
    double blocked;  /* the share of the thread's time */
};

/* A join that used this source's items again, for want of new ones. */
struct flp_repeat_row {
    uint32_t source, stage;
    uint64_t uses, repeats;
    bool starved; /* the source is behind, silent or losing items, and not just slower by design */
};

/* Shares of a stage's self time. The last two are NAN without the scheduler's figures. */
struct flp_cpu_row {
    uint32_t stage;
    double running, ready, sleeping;
    double measured_ns; /* the self time that they are shares of */
};

struct flp_why {
    struct flp_summary summary;
    int64_t deadline;                     /* 0 for none */
    FLP_ARRAY(struct flp_why_path) paths; /* in the summary's order */
    struct flp_journey_list wanted;
    FLP_ARRAY(struct flp_throttle_row) throttles;
    FLP_ARRAY(struct flp_repeat_row) repeats;
    FLP_ARRAY(struct flp_cpu_row) cpu;
};

/* The cause with the largest mean in a group; NULL if the path has none. */
const struct flp_cause_row *flp_main_cause(const struct flp_why_path *path, enum flp_group group);

/* The mean latency that is not on purpose, by which paths are ranked. */
int64_t flp_unpaced_latency(const struct flp_why_path *path);

static inline int64_t flp_journey_arrival(const struct flp_journey *journey)
{
    return journey->born + journey->latency;
}

/* The copy owns its parts. Fails only for want of memory. */
bool flp_journey_copy(struct flp_journey *copy, const struct flp_journey *journey);

/* Slowest first. */
int flp_journey_compare(const void *left, const void *right);

/* Frees all but the first `count`. */
void flp_journeys_truncate(struct flp_journey_list *list, size_t count);

void flp_why_path_free(struct flp_why_path *path);
void flp_why_free(struct flp_why *why);

#endif
