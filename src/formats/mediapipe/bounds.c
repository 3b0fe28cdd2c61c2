/* A node that gets no packet on some input runs only once a timestamp bound tells it that none will
 * come. Bounds are not logged. But one passes a node only after that node's call at the timestamp,
 * so the call upstream that ended last is the one that raised it. */
#include "formats/mediapipe/run.h"

/* The first is for one call. The others keep time and memory in proportion to the file. A graph of
 * 234 nodes needs under a tenth of each. */
#define MAX_EDGES_SEARCHED 2048
#define MAX_EDGES_PER_MARK 64
#define MAX_BOUNDS_PER_MARK 2

struct node_notes {
    int64_t last_timestamp;
    uint64_t last_search;
    bool has_calls, is_immediate;
};

struct search {
    struct mp_run *run;
    const struct mp_index *calls; /* by node, type and timestamp */
    struct node_notes *nodes;
    uint32_t *taken_by; /* by edge: the latest call that had a packet on it */

    uint32_t call;
    const struct mp_mark *first;
    uint64_t number;                   /* one for each edge of each call */
    size_t edges_left, edges_searched; /* for this call; for those before */
};

/* A node that takes each input as it comes waits for no bound. Its timestamps give it away. */
static void find_immediate_nodes(const struct search *search)
{
    const struct mp_run *run = search->run;
    for (size_t id = 1; id < run->calls.count; id++) {
        const struct mp_mark *first = mp_first_mark(run, &run->calls.at[id]);
        struct node_notes *node = &search->nodes[first->node];
        if (first->type != MP_PROCESS)
            continue;
        node->is_immediate |= node->has_calls && first->timestamp <= node->last_timestamp;
        node->last_timestamp = first->timestamp;
        node->has_calls = true;
    }
}

/* From which its bound can be derived. */
static bool has_item(const struct mp_run *run, const struct mp_call *call)
{
    return run->marks.at[call->start].edge || run->marks.at[call->finish].stream ||
           call->bound_count;
}

/* A call with no finish may be heard from only after the next has started on another thread. */
static int64_t end_of(const struct search *search, const struct mp_call *upstream)
{
    return upstream->finish ? upstream->handed_on
                            : FLP_MAX(search->run->marks.at[upstream->start].time,
                                      FLP_MIN(upstream->left_by, search->first->time));
}

static void weigh(struct search *search, uint32_t upstream_id, struct mp_bound *bound)
{
    struct mp_call *calls = search->run->calls.at;
    const int64_t end = end_of(search, &calls[upstream_id]);
    const bool is_over = upstream_id < search->call && end <= search->first->time;
    calls[search->call].had_all_inputs &= is_over;
    if (is_over && end > bound->sent && has_item(search->run, &calls[upstream_id])) {
        bound->sent = end;
        bound->sender = upstream_id;
    }
}

/* Goes upstream from one of the call's own edges, as far as calls that had all their inputs. The
 * bound has no sender if none is found. */
static struct mp_bound search_behind(struct search *search, uint32_t own_edge)
{
    const struct mp_graph *graph = &search->run->graph;
    struct mp_bound bound = { .sent = INT64_MIN, .edge = own_edge };
    uint32_t pending[MAX_EDGES_SEARCHED + 1];
    size_t count = 0;
    search->number++;
    for (pending[count++] = own_edge; count;) {
        const struct mp_edge *edge = &graph->edges.at[pending[--count]];
        const uint32_t node = graph->streams.at[edge->stream].producer;
        if (edge->is_back_edge || !node || search->nodes[node].last_search == search->number)
            continue;
        search->nodes[node].last_search = search->number;
        const uint32_t upstream =
            flp_mp_index_get(search->calls, MP_TUPLE(node, MP_PROCESS, search->first->timestamp));
        if (upstream)
            weigh(search, upstream, &bound);
        if (search->run->calls.at[upstream].had_all_inputs)
            continue;
        for (uint32_t id = graph->nodes.at[node].first_input; id && search->edges_left;
             id = graph->edges.at[id].next_input, search->edges_left--)
            pending[count++] = id;
    }
    return bound;
}

static bool add_bound(struct mp_run *run, struct mp_call *taker, struct mp_bound bound)
{
    struct mp_call *sender = &run->calls.at[bound.sender];
    const size_t id = run->bounds.count;
    bound.next_of_sender = sender->first_bound_sent;
    if (id == INT32_MAX || !flp_array_add(&run->bounds, bound))
        return false;
    sender->first_bound_sent = (uint32_t)id;
    taker->bound_count++;
    return true;
}

static bool find_bounds_of(struct search *search, uint32_t id)
{
    struct mp_run *run = search->run;
    struct mp_call *call = &run->calls.at[id];
    search->call = id;
    search->first = mp_first_mark(run, call);
    search->edges_left = MAX_EDGES_SEARCHED;
    if (!mp_is_frame(search->first) || search->nodes[search->first->node].is_immediate)
        return true;
    for (uint32_t mark = call->start; mark; mark = run->marks.at[mark].next)
        search->taken_by[run->marks.at[mark].edge] = id;
    call->first_bound = (uint32_t)run->bounds.count;
    call->had_all_inputs = true;
    for (uint32_t edge = run->graph.nodes.at[search->first->node].first_input;
         edge && search->edges_left; edge = run->graph.edges.at[edge].next_input) {
        search->edges_left--;
        if (search->taken_by[edge] == id)
            continue;
        const struct mp_bound bound = search_behind(search, edge);
        if (bound.sender && !add_bound(run, call, bound))
            return false;
    }
    return true;
}

static bool is_in_proportion(const struct search *search)
{
    const size_t marks = search->run->marks.count;
    return search->edges_searched <= MAX_EDGES_PER_MARK * marks &&
           search->run->bounds.count <= MAX_BOUNDS_PER_MARK * marks;
}

bool flp_mp_find_bounds(struct mp_run *run, const struct mp_index *calls)
{
    struct search search = { .run = run,
                             .calls = calls,
                             .nodes = calloc(run->graph.nodes.count, sizeof *search.nodes),
                             .taken_by = calloc(run->graph.edges.count, sizeof *search.taken_by) };
    bool ok = search.nodes && search.taken_by;
    if (ok)
        find_immediate_nodes(&search);
    for (uint32_t id = 1; ok && id < run->calls.count && is_in_proportion(&search); id++) {
        ok = find_bounds_of(&search, id);
        search.edges_searched += MAX_EDGES_SEARCHED - search.edges_left;
    }
    free(search.nodes);
    free(search.taken_by);
    return ok;
}
