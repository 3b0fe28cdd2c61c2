/* An execution trace held whole, as a graph. It is a consumer, and can be read once finished. */
#ifndef FLP_MODEL_JOB_H
#define FLP_MODEL_JOB_H

#include "model/catalog.h"
#include "model/consumer.h"
#include "model/execution.h"

#define FLP_MAX_NODES (UINT32_C(1) << 30)
#define FLP_NO_NODE UINT32_MAX /* also in place of a point or any other index */

enum flp_node_flag {
    FLP_NODE_UNTIMED = 1,   /* its length is unknown, and its two ends are one */
    FLP_NODE_UNENDED = 2,   /* it is taken to end with the last that is known of its track */
    FLP_NODE_DUPLICATE = 4, /* an earlier node of its rank has its id, and gets the links */
};

/* Nodes are in the order of their starts. */
struct flp_node {
    int64_t start, end;
    uint64_t id;
    uint32_t track, stage;
    /* On an ordered track: the node around it, the one before it in there, and its own last. */
    uint32_t parent, previous, last_child;
    uint32_t first_link; /* its links last until the next node's */
    uint32_t exchange;   /* an index, if that is its role */
    uint8_t role;        /* enum flp_node_role */
    uint8_t flags;       /* enum flp_node_flag */
};

struct flp_link {
    uint64_t id;
    uint32_t node; /* that has the id; FLP_NO_NODE if the link dangles */
    uint8_t kind;  /* enum flp_link_kind */
    bool inferred;
};

struct flp_exchange {
    int64_t bytes, peer, tag; /* or FLP_UNKNOWN */
    uint32_t node;
    uint32_t group; /* a key in the catalog; 0 for all ranks */
    uint32_t operation;
};

enum flp_job_times { FLP_TIMES_RECORDED, FLP_TIMES_SCHEDULED, FLP_TIMES_NONE };

struct flp_job {
    struct flp_consumer consumer;
    const struct flp_catalog *catalog;
    FLP_ARRAY(struct flp_node) nodes;
    FLP_ARRAY(struct flp_link) links;
    FLP_ARRAY(struct flp_exchange) exchanges; /* in the order of their nodes */
    FLP_ARRAY(uint32_t) ranks;                /* those that have a node, in order */
    enum flp_job_times times;

    FLP_ARRAY(struct flp_job_track) tracks;
    struct flp_map async_spans; /* open nodes by span id */
};

void flp_job_init(struct flp_job *job, const struct flp_catalog *catalog);

/* After the last event: ends what is open, and finds the node that each link names. */
enum flp_status flp_job_finish(struct flp_job *job, struct flp_error *err);

void flp_job_free(struct flp_job *job);

/* As FLP_FEATURE_EXECUTION spells it. */
const char *flp_job_times_name(enum flp_job_times times);

/* The place of a rank in `ranks`, or FLP_NO_NODE. */
uint32_t flp_job_find_rank(const struct flp_job *job, uint64_t rank);

/* As the trace states it, or else one more than its highest rank. */
uint32_t flp_job_world_size(const struct flp_job *job);

/* While it is fed: the node that the next event, an attribute, is of; or FLP_NO_NODE. */
uint32_t flp_job_owner_of(const struct flp_job *job, const struct flp_event *attribute);

/* `fact` is an enum flp_fact. A group's value is its key. */
void flp_exchange_learn(struct flp_exchange *exchange, uint32_t fact, int64_t value);

/* "operation", "size" or "peer" if that is unknown and needed to simulate it; otherwise NULL. */
const char *flp_exchange_lack(const struct flp_exchange *exchange);

static inline const struct flp_track *flp_job_track_of(const struct flp_job *job, uint32_t node)
{
    return &job->catalog->tracks.at[job->nodes.at[node].track];
}

static inline uint32_t flp_job_rank_of(const struct flp_job *job, uint32_t node)
{
    return flp_job_track_of(job, node)->rank;
}

static inline bool flp_job_is_on_device(const struct flp_job *job, uint32_t node)
{
    return (flp_job_track_of(job, node)->flags & FLP_TRACK_DEVICE) != 0;
}

static inline uint32_t flp_job_links_end(const struct flp_job *job, uint32_t node)
{
    return node + 1 < job->nodes.count ? job->nodes.at[node + 1].first_link
                                       : (uint32_t)job->links.count;
}

static inline int64_t flp_node_length(const struct flp_job *job, uint32_t node)
{
    return job->nodes.at[node].end - job->nodes.at[node].start;
}

static inline bool flp_node_is_timed(const struct flp_job *job, uint32_t node)
{
    return !(job->nodes.at[node].flags & (FLP_NODE_UNTIMED | FLP_NODE_UNENDED));
}

#endif
