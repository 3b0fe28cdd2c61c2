#include "formats/dot/sketch.h"

/* Graphviz takes seconds for these, and hours for a few times as many. */
#define EDGES_PER_NODE 3
#define MAX_FOLDED_RANKS 4
#define MAX_FOLDED_BOXES 120
#define MAX_FOLDED_ARROWS 300

static bool add_boxes(struct dot_sketch *sketch, const struct flp_job *job, uint32_t *box_of)
{
    for (uint32_t i = 0; i < job->nodes.count; i++) {
        const struct flp_node *node = &job->nodes.at[i];
        const uint32_t rank = flp_job_rank_of(job, i);
        box_of[i] = FLP_NO_NODE;
        if (rank > job->ranks.at[sketch->ranks_shown - 1])
            continue;
        const uint32_t name = 2 * node->stage + flp_job_is_on_device(job, i);
        struct dot_box *box =
            flp_keyed_get(&sketch->boxes, flp_map_pair(rank, sketch->is_folded ? name : i));
        if (!box)
            return false;
        if (box->nodes++ == 0)
            *box = (struct dot_box){ .node = i, .rank = rank, .nodes = 1, .shown = true };
        box_of[i] = (uint32_t)(box - sketch->boxes.at);
        box->self_ns += (uint64_t)(node->end - node->start);
        if (node->parent != FLP_NO_NODE && box_of[node->parent] != FLP_NO_NODE)
            sketch->boxes.at[box_of[node->parent]].self_ns -= (uint64_t)(node->end - node->start);
    }
    return true;
}

static int by_weight(const void *left, const void *right)
{
    const struct dot_box *a = *(struct dot_box *const *)left, *b = *(struct dot_box *const *)right;
    return a->self_ns != b->self_ns ? FLP_COMPARE(b->self_ns, a->self_ns)
           : a->nodes != b->nodes   ? FLP_COMPARE(b->nodes, a->nodes)
                                    : FLP_COMPARE(a, b);
}

static bool choose_boxes(struct dot_sketch *sketch)
{
    struct dot_box **rivals = calloc(sketch->boxes.count + 1, sizeof *rivals);
    if (!rivals)
        return false;
    for (size_t i = 0; i < sketch->boxes.count; i++)
        rivals[i] = &sketch->boxes.at[i];
    flp_sort(rivals, sketch->boxes.count, sizeof *rivals, by_weight);
    for (size_t i = MAX_FOLDED_BOXES; i < sketch->boxes.count; i++, sketch->boxes_left_out++)
        rivals[i]->shown = false;
    free(rivals);
    return true;
}

static bool is_shown(const struct dot_sketch *sketch, uint32_t box)
{
    return box != FLP_NO_NODE && sketch->boxes.at[box].shown;
}

static bool add_arrow(struct dot_sketch *sketch, struct dot_arrow more)
{
    const bool dangles = more.from == FLP_NO_NODE;
    if (!is_shown(sketch, more.to) || (dangles ? sketch->is_folded : !is_shown(sketch, more.from)))
        return true;
    const uint64_t key = sketch->is_folded
                             ? flp_map_pair(more.from, more.to) * DOT_ARROW_KINDS + more.kind + 1
                             : sketch->arrows.count + 1;
    struct dot_arrow *arrow = flp_keyed_get(&sketch->arrows, key);
    if (arrow) {
        more.count = arrow->count + 1;
        *arrow = more;
    }
    return arrow != NULL;
}

static bool add_arrows(struct dot_sketch *sketch, const struct flp_job *job, uint32_t index,
                       const uint32_t *box_of)
{
    const struct flp_node *node = &job->nodes.at[index];
    const bool follows = node->previous != FLP_NO_NODE;
    const uint32_t before = follows ? node->previous : node->parent;
    struct dot_arrow arrow = { .to = box_of[index], .kind = follows ? DOT_FOLLOWS : DOT_CALLS };
    arrow.from = before == FLP_NO_NODE ? FLP_NO_NODE : box_of[before];
    bool ok = arrow.from == FLP_NO_NODE || add_arrow(sketch, arrow);
    for (uint32_t at = node->first_link; ok && at < flp_job_links_end(job, index); at++) {
        const struct flp_link *link = &job->links.at[at];
        arrow.from = link->node == FLP_NO_NODE ? FLP_NO_NODE : box_of[link->node];
        if (arrow.from == FLP_NO_NODE && job->catalog->is_excerpt)
            continue; /* the node may lie outside the stretch */
        arrow.kind = link->kind;
        arrow.id = link->id;
        ok = add_arrow(sketch, arrow);
    }
    return ok;
}

static int by_count(const void *left, const void *right)
{
    const struct dot_arrow *a = left, *b = right;
    return a->is_first_in != b->is_first_in ? FLP_COMPARE(b->is_first_in, a->is_first_in)
           : a->count != b->count           ? FLP_COMPARE(b->count, a->count)
           : a->from != b->from             ? FLP_COMPARE(a->from, b->from)
           : a->to != b->to                 ? FLP_COMPARE(a->to, b->to)
                                            : FLP_COMPARE(a->kind, b->kind);
}

/* Each box keeps its commonest way in, so that none floats. */
static void choose_arrows(struct dot_sketch *sketch)
{
    flp_array_sort(&sketch->arrows, by_count);
    for (size_t i = 0; i < sketch->arrows.count; i++) {
        struct dot_arrow *arrow = &sketch->arrows.at[i];
        struct dot_box *to = &sketch->boxes.at[arrow->to];
        arrow->is_first_in = !to->has_way_in && arrow->from != arrow->to;
        to->has_way_in |= arrow->is_first_in;
    }
    flp_array_sort(&sketch->arrows, by_count);
    sketch->arrows_left_out = FLP_MAX(sketch->arrows.count, MAX_FOLDED_ARROWS) - MAX_FOLDED_ARROWS;
    sketch->arrows.count -= sketch->arrows_left_out;
}

bool flp_dot_sketch(struct dot_sketch *sketch, const struct flp_job *job, uint64_t most_nodes)
{
    sketch->is_folded =
        job->nodes.count > most_nodes || job->links.count / EDGES_PER_NODE > most_nodes;
    sketch->ranks_shown =
        FLP_MIN(job->ranks.count, sketch->is_folded ? MAX_FOLDED_RANKS : SIZE_MAX);
    uint32_t *box_of = calloc(job->nodes.count, sizeof *box_of);
    bool ok =
        box_of && add_boxes(sketch, job, box_of) && (!sketch->is_folded || choose_boxes(sketch));
    for (uint32_t i = 0; ok && i < job->nodes.count; i++)
        ok = add_arrows(sketch, job, i, box_of);
    if (ok && sketch->is_folded)
        choose_arrows(sketch);
    free(box_of);
    return ok;
}

void flp_dot_sketch_free(struct dot_sketch *sketch)
{
    flp_keyed_free(&sketch->boxes);
    flp_keyed_free(&sketch->arrows);
}
