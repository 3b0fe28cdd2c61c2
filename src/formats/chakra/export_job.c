/* Flattens a job by its points. A node's piece of the same index starts where it does, and lasts
 * until its first child, its first launch or a wait. One more piece may lead up to its start, and
 * one to its end. Each lasts only from the latest thing that its point waited for. */
#include "formats/chakra/export.h"
#include "formats/chakra/export_graph.h"
#include "model/points.h"

#include <stdlib.h>

#define NEVER INT64_C(-1)

struct outline {
    uint32_t last; /* the piece with which the node has ended */
    bool has_tail; /* that piece is the node's own, and not its first */
    bool launches;
};

struct flattener {
    struct et_maker base;
    struct flp_job job;
    struct et_flat_graph graph;
    struct outline *outlines; /* by node */
};

/* The time of the latest point that this one's links make it wait for, or NEVER. */
static int64_t awaited_until(const struct flp_job *job, uint32_t point)
{
    const uint32_t node = flp_point_node(point);
    int64_t until = NEVER;
    for (uint32_t at = job->nodes.at[node].first_link; at < flp_job_links_end(job, node); at++) {
        const uint32_t other = flp_point_linked(job, point, &job->links.at[at]);
        if (other != FLP_NO_NODE)
            until = FLP_MAX(until, flp_point_time(job, other));
    }
    return until;
}

static uint32_t launcher_of(const struct flp_job *job, uint32_t node)
{
    for (uint32_t at = job->nodes.at[node].first_link; at < flp_job_links_end(job, node); at++)
        if (job->links.at[at].kind == FLP_LINK_LAUNCH &&
            flp_point_linked(job, flp_start_of(node), &job->links.at[at]) != FLP_NO_NODE)
            return job->links.at[at].node;
    return FLP_NO_NODE;
}

/* A simulator times these by itself, so they must be one node. */
static bool stays_whole(const struct flp_job *job, uint32_t node)
{
    return job->nodes.at[node].role == FLP_NODE_EXCHANGE || flp_job_is_on_device(job, node);
}

static uint8_t role_of_piece(const struct flp_job *job, uint32_t node, enum et_part part)
{
    const uint8_t role = job->nodes.at[node].role;
    const bool is_filler =
        part == ET_PART_GAP ||
        (part == ET_PART_REST && (stays_whole(job, node) || role == FLP_NODE_STEP));
    return is_filler ? FLP_NODE_RANGE : role;
}

static struct et_piece piece_of(const struct flp_job *job, uint32_t index, enum et_part part,
                                int64_t start, int64_t end)
{
    const struct flp_node *node = &job->nodes.at[index];
    return (struct et_piece){
        .start = start,
        .end = end,
        .span = index,
        .track = node->track,
        .stage = node->stage,
        .part = (uint8_t)part,
        .role = role_of_piece(job, index, part),
        .flags = (flp_job_is_on_device(job, index) ? ET_PIECE_OFF_HOST : 0) |
                 (node->flags & FLP_NODE_UNTIMED && part == ET_PART_MAIN ? ET_PIECE_UNTIMED : 0) |
                 (node->flags & FLP_NODE_UNENDED && part == ET_PART_MAIN ? ET_PIECE_UNFINISHED : 0),
    };
}

static void shorten_head(struct flattener *self, uint32_t node, int64_t end)
{
    struct et_piece *head = &self->graph.pieces.at[node];
    head->end = FLP_MAX(head->start, FLP_MIN(head->end, end));
}

/* How much of the time before a wait was work is unknown, so none of it is taken to be. */
static void end_head_at(struct flattener *self, uint32_t node, uint32_t point)
{
    const int64_t start = self->job.nodes.at[node].start;
    const bool waits = awaited_until(&self->job, point) > start;
    shorten_head(self, node, waits ? start : flp_point_time(&self->job, point));
}

static void cut_heads(struct flattener *self, uint32_t index)
{
    const struct flp_job *job = &self->job;
    const struct flp_node *node = &job->nodes.at[index];
    if (node->parent != FLP_NO_NODE && node->previous == FLP_NO_NODE)
        end_head_at(self, node->parent, flp_start_of(index));
    if (node->last_child == FLP_NO_NODE && !stays_whole(job, index))
        end_head_at(self, index, flp_end_of(index));
    for (uint32_t at = node->first_link; at < flp_job_links_end(job, index); at++) {
        const uint32_t other = flp_point_linked(job, flp_start_of(index), &job->links.at[at]);
        if (other != FLP_NO_NODE && !flp_point_is_end(other)) {
            self->outlines[flp_point_node(other)].launches = true;
            shorten_head(self, flp_point_node(other), node->start);
        }
    }
}

/* The piece whose end stands for the point. */
static uint32_t piece_at(const struct flattener *self, uint32_t point)
{
    if (point == FLP_NO_NODE)
        return ET_NO_PIECE;
    const uint32_t node = flp_point_node(point);
    return flp_point_is_end(point) ? self->outlines[node].last : node;
}

/* When the point's track was free for what leads up to it. */
static int64_t free_since(const struct flattener *self, uint32_t before)
{
    return flp_point_is_end(before) ? flp_point_time(&self->job, before)
                                    : self->graph.pieces.at[flp_point_node(before)].end;
}

/* The node's children have theirs already. */
static void add_tail(struct flattener *self, uint32_t index)
{
    const struct flp_job *job = &self->job;
    const struct flp_node *node = &job->nodes.at[index];
    struct outline *outline = &self->outlines[index];
    struct et_piece *head = &self->graph.pieces.at[index];
    const uint32_t before = flp_point_before(job, flp_end_of(index));
    const int64_t awaited = stays_whole(job, index) ? NEVER : awaited_until(job, flp_end_of(index));
    const int64_t start = FLP_MAX(free_since(self, before), awaited);
    struct et_piece tail = piece_of(job, index, ET_PART_REST, start, node->end);
    outline->last = piece_at(self, before);
    if (node->last_child == FLP_NO_NODE && !outline->launches) {
        head->start = FLP_MAX(node->start, awaited);
        head->end = node->end;
        return;
    }
    if (stays_whole(job, index)) {
        *head = piece_of(job, index, ET_PART_REST, node->start, node->start);
        tail = piece_of(job, index, ET_PART_MAIN, node->start, node->end);
    } else if (node->role == FLP_NODE_STEP) {
        tail.role = FLP_NODE_STEP_END;
    } else if (awaited == NEVER && !et_lasts(start, node->end)) {
        return;
    }
    outline->last = flp_et_add_piece(&self->graph, tail);
    outline->has_tail = true;
}

/* Makes the piece depend on those of the point's links that it waited for until after `since`. */
static void add_links(struct flattener *self, uint32_t point, uint32_t piece, int64_t since)
{
    const struct flp_job *job = &self->job;
    const uint32_t node = flp_point_node(point);
    for (uint32_t at = job->nodes.at[node].first_link; at < flp_job_links_end(job, node); at++) {
        const uint32_t other = flp_point_linked(job, point, &job->links.at[at]);
        if (other != FLP_NO_NODE && flp_point_time(job, other) > since)
            flp_et_add_edge(&self->graph, piece_at(self, other), piece, ET_EDGE_DATA);
    }
}

/* A device between kernels does nothing, and nor does a worker before what it is handed. */
static bool has_gap_before(const struct flp_job *job, uint32_t node)
{
    return job->times == FLP_TIMES_RECORDED && launcher_of(job, node) == FLP_NO_NODE &&
           !(flp_job_track_of(job, node)->flags & (FLP_TRACK_DEVICE | FLP_TRACK_UNORDERED));
}

/* Returns the piece that comes just before the node's first on its track. */
static uint32_t add_lead(struct flattener *self, uint32_t index, int64_t rank_start)
{
    const struct flp_job *job = &self->job;
    const struct flp_node *node = &job->nodes.at[index];
    const uint32_t point = flp_start_of(index), before = flp_point_before(job, point);
    const int64_t since = before == FLP_NO_NODE ? rank_start : free_since(self, before);
    const int64_t start = FLP_MAX(since, awaited_until(job, point));
    const bool is_gap = node->parent == FLP_NO_NODE;
    if (!et_lasts(start, node->start) || (is_gap && !has_gap_before(job, index)))
        return piece_at(self, before);
    const uint32_t lead = flp_et_add_piece(
        &self->graph, piece_of(job, is_gap ? index : node->parent,
                               is_gap ? ET_PART_GAP : ET_PART_REST, start, node->start));
    flp_et_add_edge(&self->graph, piece_at(self, before), lead, ET_EDGE_DATA);
    flp_et_add_edge(&self->graph, node->parent, lead, ET_EDGE_CONTROL);
    add_links(self, point, lead, since);
    return lead;
}

/* As in Chakra's own traces, a control edge comes from the caller. It adds no constraint. */
static void connect(struct flattener *self, uint32_t index, int64_t rank_start)
{
    const struct flp_job *job = &self->job;
    const struct outline *outline = &self->outlines[index];
    const uint32_t launcher = launcher_of(job, index), end = flp_end_of(index);
    flp_et_add_edge(&self->graph, add_lead(self, index, rank_start), index, ET_EDGE_DATA);
    add_links(self, flp_start_of(index), index, NEVER);
    flp_et_add_edge(&self->graph, launcher == FLP_NO_NODE ? job->nodes.at[index].parent : launcher,
                    index, ET_EDGE_CONTROL);
    if (outline->has_tail) {
        const uint32_t before =
            stays_whole(job, index) ? index : piece_at(self, flp_point_before(job, end));
        flp_et_add_edge(&self->graph, before, outline->last, ET_EDGE_DATA);
        flp_et_add_edge(&self->graph, index, outline->last, ET_EDGE_CONTROL);
    }
    if (!stays_whole(job, index))
        add_links(self, end, outline->last, NEVER);
}

/* `first_nodes` is zeroed, and gets for each rank its first node plus one. */
static void flatten(struct flattener *self, uint32_t *first_nodes)
{
    const struct flp_job *job = &self->job;
    const uint32_t count = (uint32_t)job->nodes.count;
    for (uint32_t i = 0; i < count; i++)
        flp_et_add_piece(&self->graph, piece_of(job, i, ET_PART_MAIN, job->nodes.at[i].start,
                                                job->nodes.at[i].end));
    for (uint32_t i = 0; !self->graph.failed && i < count; i++)
        cut_heads(self, i);
    for (uint32_t i = count; !self->graph.failed && i-- > 0;)
        add_tail(self, i);
    for (uint32_t i = 0; !self->graph.failed && i < count; i++) {
        uint32_t *first = &first_nodes[flp_job_find_rank(job, flp_job_rank_of(job, i))];
        *first = *first ? *first : i + 1;
        connect(self, i, job->nodes.at[*first - 1].start);
    }
}

static enum flp_status write_all(struct et_maker *base, struct et_output *output,
                                 struct flp_error *err)
{
    struct flattener *self = (struct flattener *)base;
    const enum flp_status status = flp_job_finish(&self->job, err);
    if (status != FLP_OK)
        return status;
    self->outlines = calloc(self->job.nodes.count + 1, sizeof *self->outlines);
    uint32_t *first_nodes = calloc(self->job.ranks.count + 1, sizeof *first_nodes);
    if (self->outlines && first_nodes)
        flatten(self, first_nodes);
    else
        self->graph.failed = true;
    free(first_nodes);
    return flp_et_write_graph(&self->graph, output, err);
}

/* The job is brought up to each attribute, so that it can say whose that is. */
static enum flp_status on_events(struct flp_consumer *base, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flattener *self = (struct flattener *)base;
    enum flp_status status = FLP_OK;
    for (size_t first = 0, end = 0; status == FLP_OK && first < count; first = ++end) {
        while (end < count && events[end].kind != FLP_EVENT_ATTRIBUTE)
            end++;
        if (end > first)
            status = flp_consume(&self->job.consumer, events + first, end - first, err);
        if (end < count)
            flp_et_keep_attribute(&self->graph.kept, self->job.catalog,
                                  flp_job_owner_of(&self->job, &events[end]), &events[end]);
    }
    return status;
}

static void free_flattener(struct et_maker *base)
{
    struct flattener *self = (struct flattener *)base;
    flp_job_free(&self->job);
    flp_et_flat_graph_free(&self->graph);
    free(self->outlines);
    free(self);
}

struct et_maker *flp_et_export_job_new(const struct flp_catalog *catalog)
{
    struct flattener *self = malloc(sizeof *self);
    if (!self)
        return NULL;
    *self = (struct flattener){ .base = { { .events = on_events }, write_all, free_flattener },
                                .graph = { .catalog = catalog, .job = &self->job } };
    flp_job_init(&self->job, catalog);
    return &self->base;
}
