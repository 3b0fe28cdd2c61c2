/* Numbers and writes the pieces of each rank, in the order of time as far as their edges allow. */
#include "formats/chakra/export_nodes.h"

#define UNSEEN 0 /* also the id of the node that lists the groups */
#define ON_PATH UINT32_MAX

struct frame {
    uint32_t piece;
    uint32_t edge; /* the next to follow, plus one */
};

struct scribe {
    struct et_flat_graph *graph;
    struct et_output *output;
    struct et_describer describer;
    uint32_t *ids;          /* by piece */
    uint32_t *next_of_rank; /* by piece, plus one */
    uint32_t latest_id;
    FLP_ARRAY(struct frame) path;
    FLP_ARRAY(uint64_t) deps[2]; /* by enum et_edge_kind */
};

static int by_id(const void *left, const void *right)
{
    return FLP_COMPARE(*(const uint64_t *)left, *(const uint64_t *)right);
}

static struct et_ids sorted_once(uint64_t *ids, size_t count)
{
    flp_sort(ids, count, sizeof *ids, by_id);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (kept == 0 || ids[i] != ids[kept - 1])
            ids[kept++] = ids[i];
    return (struct et_ids){ ids, kept };
}

static bool list_deps(struct scribe *self, const struct et_piece *piece, struct et_node *node)
{
    self->deps[ET_EDGE_CONTROL].count = self->deps[ET_EDGE_DATA].count = 0;
    for (uint32_t at = piece->edges; at; at = self->graph->edges.at[at - 1].earlier) {
        const struct et_edge *edge = &self->graph->edges.at[at - 1];
        if (self->ids[edge->from] == ON_PATH)
            continue;
        uint64_t *slot = flp_array_push(&self->deps[edge->kind]);
        if (!slot)
            return false;
        *slot = self->ids[edge->from];
    }
    node->ctrl_deps =
        sorted_once(self->deps[ET_EDGE_CONTROL].at, self->deps[ET_EDGE_CONTROL].count);
    node->data_deps = sorted_once(self->deps[ET_EDGE_DATA].at, self->deps[ET_EDGE_DATA].count);
    return true;
}

static enum flp_status write_piece(struct scribe *self, uint32_t index, struct flp_error *err)
{
    const struct et_piece *piece = &self->graph->pieces.at[index];
    struct et_node node;
    if (!flp_et_describe_piece(&self->describer, piece, &node) || !list_deps(self, piece, &node))
        return flp_fail_memory(err);
    node.id = self->ids[index] = ++self->latest_id;
    return flp_et_write_node(self->output, &node, err);
}

static enum flp_status visit(struct scribe *self, uint32_t piece, struct flp_error *err)
{
    if (self->ids[piece] != UNSEEN)
        return FLP_OK;
    struct frame *frame = flp_array_push(&self->path);
    if (!frame)
        return flp_fail_memory(err);
    *frame = (struct frame){ piece, self->graph->pieces.at[piece].edges };
    self->ids[piece] = ON_PATH;
    return FLP_OK;
}

static enum flp_status write_with_deps(struct scribe *self, uint32_t piece, struct flp_error *err)
{
    enum flp_status status = visit(self, piece, err);
    while (status == FLP_OK && self->path.count) {
        struct frame *frame = &self->path.at[self->path.count - 1];
        if (frame->edge) {
            const struct et_edge *edge = &self->graph->edges.at[frame->edge - 1];
            frame->edge = edge->earlier;
            status = visit(self, edge->from, err);
        } else {
            status = write_piece(self, self->path.at[--self->path.count].piece, err);
        }
    }
    return status;
}

/* `first` is a piece plus one. */
static enum flp_status write_rank(struct scribe *self, uint32_t rank, uint32_t first,
                                  struct flp_error *err)
{
    struct flp_bytes header;
    struct et_node groups;
    enum flp_status status = flp_et_describe_header(&self->describer, &header)
                                 ? flp_et_begin_rank(self->output, rank, header, err)
                                 : flp_fail_memory(err);
    if (status != FLP_OK)
        return status;
    if (!flp_et_describe_groups(&self->describer, rank, &groups))
        return flp_fail_memory(err);
    if (self->graph->job && self->graph->job->times == FLP_TIMES_RECORDED)
        groups.start_us = et_microseconds(self->graph->pieces.at[first - 1].start);
    if (groups.name.size)
        status = flp_et_write_node(self->output, &groups, err);
    self->latest_id = 0;
    for (uint32_t at = first; status == FLP_OK && at; at = self->next_of_rank[at - 1])
        status = write_with_deps(self, at - 1, err);
    return status;
}

/* `firsts` is zeroed, and has room for each rank. */
static enum flp_status write_ranks(struct scribe *self, uint32_t *firsts, size_t ranks,
                                   struct flp_error *err)
{
    const struct flp_job *job = self->graph->job;
    for (uint32_t i = (uint32_t)self->graph->pieces.count; i-- > 0;) {
        const uint32_t span = self->graph->pieces.at[i].span;
        uint32_t *first = &firsts[job ? flp_job_find_rank(job, flp_job_rank_of(job, span)) : 0];
        self->next_of_rank[i] = *first;
        *first = i + 1;
    }
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < ranks && firsts[i]; i++)
        status = write_rank(self, job ? job->ranks.at[i] : 0, firsts[i], err);
    return status;
}

enum flp_status flp_et_write_graph(struct et_flat_graph *graph, struct et_output *output,
                                   struct flp_error *err)
{
    const size_t ranks = graph->job ? graph->job->ranks.count : 1;
    struct scribe self = { .graph = graph,
                           .output = output,
                           .describer.graph = graph,
                           .ids = calloc(graph->pieces.count + 1, sizeof(uint32_t)),
                           .next_of_rank = calloc(graph->pieces.count + 1, sizeof(uint32_t)) };
    uint32_t *firsts = calloc(ranks + 1, sizeof *firsts);
    const bool ready = !graph->failed && !graph->kept.failed && self.ids && self.next_of_rank &&
                       firsts && flp_et_describer_init(&self.describer);
    const enum flp_status status =
        ready ? write_ranks(&self, firsts, ranks, err) : flp_fail_memory(err);
    free(firsts);
    free(self.ids);
    free(self.next_of_rank);
    free(self.path.at);
    free(self.deps[ET_EDGE_CONTROL].at);
    free(self.deps[ET_EDGE_DATA].at);
    flp_et_describer_free(&self.describer);
    return status;
}
