#include "model/job.h"

#include "model/features.h"

#include <stdlib.h>

struct flp_job_track {
    FLP_ARRAY(uint32_t) open; /* for each open span its node, or FLP_NO_NODE */
    uint32_t innermost;       /* of the open nodes */
    uint32_t last_outermost;
    uint32_t described;     /* the node that links and facts are about */
    struct flp_event begun; /* the span that may become a node; of kind 0 if there is none */
    int64_t latest;
    bool had_instant; /* as its latest event, but for attributes */
    bool in_use;
};

static struct flp_job_track *track_at(struct flp_job *job, uint32_t id)
{
    struct flp_job_track *track = flp_array_slot(&job->tracks, id);
    if (track && !track->in_use) {
        track->innermost = track->last_outermost = track->described = FLP_NO_NODE;
        track->in_use = true;
    }
    return track;
}

static void nest(struct flp_job *job, struct flp_job_track *track, uint32_t index)
{
    struct flp_node *node = &job->nodes.at[index];
    track->open.at[track->open.count - 1] = index;
    if (flp_job_track_of(job, index)->flags & FLP_TRACK_UNORDERED)
        return;
    uint32_t *last = track->innermost == FLP_NO_NODE ? &track->last_outermost
                                                     : &job->nodes.at[track->innermost].last_child;
    node->parent = track->innermost;
    node->previous = *last;
    *last = track->innermost = index;
}

static bool add_exchange(struct flp_job *job, uint32_t node)
{
    job->nodes.at[node].exchange = (uint32_t)job->exchanges.count;
    return flp_array_add(&job->exchanges,
                         (struct flp_exchange){ .bytes = FLP_UNKNOWN,
                                                .peer = FLP_UNKNOWN,
                                                .tag = FLP_UNKNOWN,
                                                .node = node,
                                                .operation = FLP_UNKNOWN_OPERATION });
}

static uint64_t span_key(uint64_t span_id)
{
    return span_id ? span_id : UINT64_MAX;
}

static bool open_async(struct flp_job *job, uint64_t span_id, uint32_t node)
{
    struct flp_map_entry *entry = flp_map_insert(&job->async_spans, span_key(span_id));
    if (entry)
        entry->index = node;
    return entry != NULL;
}

static bool add_node(struct flp_job *job, struct flp_job_track *track,
                     const struct flp_event *event)
{
    const struct flp_event begun = track->begun;
    const uint32_t index = (uint32_t)job->nodes.count;
    struct flp_node *node = flp_array_push(&job->nodes);
    if (!node)
        return false;
    *node = (struct flp_node){
        .start = begun.time,
        .end = begun.time,
        .id = event->value,
        .track = event->track,
        .stage = begun.subject,
        .parent = FLP_NO_NODE,
        .previous = FLP_NO_NODE,
        .last_child = FLP_NO_NODE,
        .first_link = (uint32_t)job->links.count,
        .exchange = FLP_NO_NODE,
        .role = event->detail < FLP_NODE_ROLES ? (uint8_t)event->detail : FLP_NODE_COMPUTE,
        .flags = begun.kind == FLP_EVENT_UNTIMED ? FLP_NODE_UNTIMED : FLP_NODE_UNENDED,
    };
    track->described = index;
    track->begun.kind = 0;
    if (begun.kind == FLP_EVENT_BEGIN)
        nest(job, track, index);
    return (begun.kind != FLP_EVENT_ASYNC_BEGIN || open_async(job, begun.value, index)) &&
           (node->role != FLP_NODE_EXCHANGE || add_exchange(job, index));
}

static bool add_link(struct flp_job *job, const struct flp_event *event)
{
    const uint32_t kind = flp_link_kind_of(event->detail);
    if (kind > FLP_LINK_AWAIT)
        return true; /* from a newer release */
    return flp_array_add(&job->links, (struct flp_link){ event->value, FLP_NO_NODE, (uint8_t)kind,
                                                         kind != event->detail });
}

void flp_exchange_learn(struct flp_exchange *exchange, uint32_t fact, int64_t value)
{
    if (fact == FLP_FACT_OPERATION)
        exchange->operation = (uint32_t)FLP_MIN((uint64_t)value, FLP_UNKNOWN_OPERATION);
    else if (fact == FLP_FACT_BYTES)
        exchange->bytes = value < 0 ? FLP_UNKNOWN : value;
    else if (fact == FLP_FACT_GROUP)
        exchange->group = (uint32_t)value;
    else if (fact == FLP_FACT_PEER)
        exchange->peer = value;
    else if (fact == FLP_FACT_TAG)
        exchange->tag = value;
}

static void end_node(struct flp_node *node, int64_t time)
{
    node->end = FLP_MAX(node->start, time);
    node->flags &= (uint8_t)~FLP_NODE_UNENDED;
}

/* Returns the node that the span was, if any. */
static struct flp_node *close_span(struct flp_job *job, struct flp_job_track *track)
{
    const uint32_t index = track->open.count ? track->open.at[--track->open.count] : FLP_NO_NODE;
    if (index == FLP_NO_NODE)
        return NULL;
    track->innermost = job->nodes.at[index].parent;
    return &job->nodes.at[index];
}

static void close_async(struct flp_job *job, const struct flp_event *event)
{
    struct flp_map_entry *entry = flp_map_find(&job->async_spans, span_key(event->value));
    if (entry) {
        end_node(&job->nodes.at[entry->index], event->time);
        flp_map_remove(&job->async_spans, entry);
    }
}

static void interrupt(struct flp_job *job, struct flp_job_track *track)
{
    while (track->open.count) {
        struct flp_node *node = close_span(job, track);
        if (node)
            node->end = FLP_MAX(node->start, track->latest);
    }
    track->begun.kind = 0;
    track->last_outermost = track->described = FLP_NO_NODE;
}

static void interrupt_all(struct flp_job *job)
{
    for (size_t i = 0; i < job->tracks.count; i++)
        if (job->tracks.at[i].in_use)
            interrupt(job, &job->tracks.at[i]);
}

static bool begin_span(struct flp_job_track *track, const struct flp_event *event)
{
    track->begun = *event;
    track->described = FLP_NO_NODE;
    if (event->kind != FLP_EVENT_BEGIN)
        return true;
    return flp_array_add(&track->open, FLP_NO_NODE);
}

static void end_span(struct flp_job *job, struct flp_job_track *track, int64_t time)
{
    struct flp_node *node = close_span(job, track);
    if (node)
        end_node(node, time);
    track->begun.kind = 0;
    track->described = FLP_NO_NODE;
}

static bool describe(struct flp_job *job, const struct flp_job_track *track,
                     const struct flp_event *event)
{
    /* Links lie in the order of their nodes, so only the newest can take any. */
    if (track->described == FLP_NO_NODE || track->described + 1 != job->nodes.count)
        return true;
    if (event->kind == FLP_EVENT_LINK)
        return add_link(job, event);
    const uint32_t exchange = job->nodes.at[track->described].exchange;
    if (exchange != FLP_NO_NODE)
        flp_exchange_learn(&job->exchanges.at[exchange], event->detail,
                           event->detail == FLP_FACT_GROUP ? event->subject
                                                           : (int64_t)event->value);
    return true;
}

/* Fails only for want of memory. */
static bool apply(struct flp_job *job, struct flp_job_track *track, const struct flp_event *event)
{
    switch (event->kind) {
    case FLP_EVENT_BEGIN:
    case FLP_EVENT_ASYNC_BEGIN:
    case FLP_EVENT_UNTIMED:
        return begin_span(track, event);
    case FLP_EVENT_END:
        end_span(job, track, event->time);
        return true;
    case FLP_EVENT_ASYNC_END:
        close_async(job, event);
        return true;
    case FLP_EVENT_NODE:
        return track->begun.kind == 0 || add_node(job, track, event);
    case FLP_EVENT_LINK:
    case FLP_EVENT_FACT:
        return describe(job, track, event);
    case FLP_EVENT_GAP_BEGIN:
    case FLP_EVENT_GAP_END:
        interrupt(job, track);
        return true;
    case FLP_EVENT_BREAK:
        interrupt_all(job);
        return true;
    default:
        return true;
    }
}

static enum flp_status take_events(struct flp_consumer *self, const struct flp_event *events,
                                   size_t count, struct flp_error *err)
{
    struct flp_job *job = (struct flp_job *)self;
    if (job->nodes.count + count > FLP_MAX_NODES || job->links.count + count >= FLP_NO_NODE)
        return flp_fail(err, FLP_ERR_LIMIT, "more than %u nodes or %u links", FLP_MAX_NODES,
                        FLP_NO_NODE);
    for (const struct flp_event *event = events; event != events + count; event++) {
        struct flp_job_track *track = track_at(job, event->track);
        if (!track || !apply(job, track, event))
            return flp_fail_memory(err);
        track->latest = event->time;
        if (event->kind != FLP_EVENT_ATTRIBUTE)
            track->had_instant = event->kind == FLP_EVENT_INSTANT;
    }
    return FLP_OK;
}

void flp_job_init(struct flp_job *job, const struct flp_catalog *catalog)
{
    *job = (struct flp_job){ .consumer = { .events = take_events, .ignores_attributes = true },
                             .catalog = catalog };
}

/* Nodes by rank and id. A slot holds an index plus one, a quarter of what a map's entry takes. */
struct directory {
    uint32_t *slots;
    unsigned bits;
};

static uint32_t *find_slot(const struct flp_job *job, const struct directory *directory,
                           uint32_t rank, uint64_t id)
{
    const uint64_t key = id + rank * UINT64_C(0xd6e8feb86659fd93);
    const size_t mask = ((size_t)1 << directory->bits) - 1;
    size_t at = (size_t)((key ^ key >> 32) * FLP_MAP_SPREAD >> (64 - directory->bits));
    for (; directory->slots[at]; at = (at + 1) & mask) {
        const uint32_t node = directory->slots[at] - 1;
        if (job->nodes.at[node].id == id && flp_job_rank_of(job, node) == rank)
            break;
    }
    return &directory->slots[at];
}

static bool resolve_links(struct flp_job *job)
{
    struct directory directory = { .bits = 1 };
    while ((size_t)1 << directory.bits < 2 * job->nodes.count)
        directory.bits++;
    directory.slots = calloc((size_t)1 << directory.bits, sizeof *directory.slots);
    if (!directory.slots)
        return false;
    for (uint32_t i = 0; i < job->nodes.count; i++) {
        uint32_t *slot = find_slot(job, &directory, flp_job_rank_of(job, i), job->nodes.at[i].id);
        if (*slot)
            job->nodes.at[i].flags |= FLP_NODE_DUPLICATE;
        else
            *slot = i + 1;
    }
    for (uint32_t i = 0; i < job->nodes.count; i++)
        for (uint32_t at = job->nodes.at[i].first_link; at < flp_job_links_end(job, i); at++) {
            struct flp_link *link = &job->links.at[at];
            link->node = *find_slot(job, &directory, flp_job_rank_of(job, i), link->id) - 1;
        }
    free(directory.slots);
    return true;
}

static int compare_ranks(const void *left, const void *right)
{
    return FLP_COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static bool list_ranks(struct flp_job *job)
{
    struct flp_map seen = { 0 };
    bool ok = true;
    for (uint32_t i = 0; ok && i < job->nodes.count; i++) {
        const uint32_t rank = flp_job_rank_of(job, i);
        if (flp_map_find(&seen, rank + 1))
            continue;
        ok =
            flp_map_insert(&seen, rank + 1) && flp_array_reserve(&job->ranks, job->ranks.count + 1);
        if (ok)
            job->ranks.at[job->ranks.count++] = rank;
    }
    flp_map_free(&seen);
    flp_array_sort(&job->ranks, compare_ranks);
    return ok;
}

const char *flp_job_times_name(enum flp_job_times times)
{
    static const char *const names[] = { [FLP_TIMES_RECORDED] = "recorded",
                                         [FLP_TIMES_SCHEDULED] = "scheduled",
                                         [FLP_TIMES_NONE] = "none" };
    return names[times];
}

enum flp_status flp_job_finish(struct flp_job *job, struct flp_error *err)
{
    const char *times = flp_catalog_metadata(job->catalog, FLP_FEATURE_EXECUTION);
    while (times && job->times != FLP_TIMES_NONE &&
           strcmp(times, flp_job_times_name(job->times)) != 0)
        job->times++;
    interrupt_all(job);
    return resolve_links(job) && list_ranks(job) ? FLP_OK : flp_fail_memory(err);
}

void flp_job_free(struct flp_job *job)
{
    for (size_t i = 0; i < job->tracks.count; i++)
        free(job->tracks.at[i].open.at);
    free(job->tracks.at);
    free(job->nodes.at);
    free(job->links.at);
    free(job->exchanges.at);
    free(job->ranks.at);
    flp_map_free(&job->async_spans);
}

uint32_t flp_job_find_rank(const struct flp_job *job, uint64_t rank)
{
    const uint32_t wanted = (uint32_t)FLP_MIN(rank, FLP_MAX_RANKS);
    const uint32_t *found = job->ranks.count ? bsearch(&wanted, job->ranks.at, job->ranks.count,
                                                       sizeof wanted, compare_ranks)
                                             : NULL;
    return found ? (uint32_t)(found - job->ranks.at) : FLP_NO_NODE;
}

uint32_t flp_job_owner_of(const struct flp_job *job, const struct flp_event *attribute)
{
    if (attribute->track >= job->tracks.count)
        return FLP_NO_NODE;
    const struct flp_job_track *track = &job->tracks.at[attribute->track];
    const bool follows_at_once = track->latest == attribute->time;
    if (!track->in_use || (follows_at_once && (track->begun.kind || track->had_instant)))
        return FLP_NO_NODE;
    if (follows_at_once && track->described != FLP_NO_NODE &&
        job->nodes.at[track->described].start == attribute->time)
        return track->described;
    return track->open.count ? track->open.at[track->open.count - 1] : FLP_NO_NODE;
}

const char *flp_exchange_lack(const struct flp_exchange *exchange)
{
    if (exchange->operation == FLP_UNKNOWN_OPERATION)
        return "operation";
    if (flp_operation_is_message(exchange->operation) && exchange->peer == FLP_UNKNOWN)
        return "peer";
    return exchange->bytes == FLP_UNKNOWN && exchange->operation != FLP_BARRIER ? "size" : NULL;
}

uint32_t flp_job_world_size(const struct flp_job *job)
{
    const char *text = flp_catalog_metadata(job->catalog, FLP_FEATURE_WORLD_SIZE);
    const uint64_t stated = text ? strtoull(text, NULL, 10) : 0;
    const uint32_t seen = job->ranks.count ? job->ranks.at[job->ranks.count - 1] + 1 : 0;
    return FLP_MAX(seen, (uint32_t)FLP_MIN(stated, FLP_MAX_RANKS));
}
