#include "formats/chakra/order.h"

#include <stdlib.h>

/* A node's mark is 0 until it is seen. Then it is the number of the earliest node that it is known
 * to reach, and at last, with this bit, that of its strongly connected component. */
#define IN_COMPONENT (UINT32_C(1) << 31)

/* A node whose dependencies are being gone through. */
struct frame {
    uint32_t row, next_dep, number;
};

struct walk {
    struct et_run *run;
    uint32_t first_row, count;
    uint32_t *targets;
    struct et_turn *turns;
    uint32_t *marks;   /* from the first row */
    uint32_t *waiting; /* rows that are done with, and not yet in a component */
    uint32_t seen, ordered, waiting_count;
    FLP_ARRAY(struct frame) stack;
    bool has_cycle;
};

/* Leaves `*by_id` NULL if the rows are in that order already. */
static bool index_ids(const struct walk *walk, struct et_turn **by_id)
{
    const struct et_row *rows = &walk->run->rows.at[walk->first_row];
    uint32_t sorted = 1;
    while (sorted < walk->count && rows[sorted - 1].id < rows[sorted].id)
        sorted++;
    if (sorted == walk->count)
        return true;
    struct et_turn *turns = calloc(walk->count, sizeof *turns);
    for (uint32_t i = 0; turns && i < walk->count; i++)
        turns[i] = (struct et_turn){ rows[i].id, walk->first_row + i };
    *by_id = turns ? flp_et_sort_turns(turns, walk->count) : NULL;
    return *by_id != NULL;
}

/* The first row of the graph that has the id. Most ids count up, so `near` tells where to look. */
static uint32_t find_row(const struct walk *walk, const struct et_turn *by_id, uint64_t id,
                         uint32_t near)
{
    const struct et_row *rows = walk->run->rows.at;
    const uint64_t guess = near + (id - rows[near].id);
    if (!by_id && guess - walk->first_row < walk->count && rows[guess].id == id)
        return (uint32_t)guess;
    uint32_t low = 0;
    for (uint32_t high = walk->count - 1; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if ((by_id ? by_id[middle].key : rows[walk->first_row + middle].id) < id)
            low = middle + 1;
        else
            high = middle;
    }
    const uint32_t row = by_id ? by_id[low].row : walk->first_row + low;
    return rows[row].id == id ? row : ET_NO_ROW;
}

static bool find_targets(const struct walk *walk)
{
    struct et_run *run = walk->run;
    struct et_turn *by_id = NULL;
    if (!index_ids(walk, &by_id))
        return false;
    for (uint32_t row = walk->first_row; row < walk->first_row + walk->count; row++) {
        for (uint32_t dep = run->rows.at[row].first_dep; dep < et_deps_end(run, row); dep++) {
            const uint32_t target = find_row(walk, by_id, run->deps.at[dep], row);
            walk->targets[dep] = target == row ? ET_NO_ROW : target;
            run->doubts.loose_deps += walk->targets[dep] == ET_NO_ROW;
        }
    }
    free(by_id);
    return true;
}

static uint32_t *mark_of(const struct walk *walk, uint32_t row)
{
    return &walk->marks[row - walk->first_row];
}

static bool open_row(struct walk *walk, uint32_t row)
{
    struct frame *frame = flp_array_push_raw(&walk->stack);
    if (frame)
        *frame = (struct frame){ row, walk->run->rows.at[row].first_dep, ++walk->seen };
    *mark_of(walk, row) = walk->seen;
    return frame != NULL;
}

static void close_row(struct walk *walk)
{
    const struct frame *frame = &walk->stack.at[--walk->stack.count];
    walk->turns[walk->ordered++].row = frame->row;
    walk->waiting[walk->waiting_count++] = frame->row;
    walk->has_cycle |= *mark_of(walk, frame->row) < frame->number;
    while (walk->waiting_count &&
           *mark_of(walk, walk->waiting[walk->waiting_count - 1]) >= frame->number)
        *mark_of(walk, walk->waiting[--walk->waiting_count]) = frame->number | IN_COMPONENT;
}

/* Depth first, so that no edge needs reversing; and with Tarjan's marks. */
static bool walk_from(struct walk *walk, uint32_t root)
{
    bool ok = open_row(walk, root);
    while (ok && walk->stack.count) {
        struct frame *frame = &walk->stack.at[walk->stack.count - 1];
        if (frame->next_dep == et_deps_end(walk->run, frame->row)) {
            close_row(walk);
            continue;
        }
        const uint32_t target = walk->targets[frame->next_dep];
        const uint32_t reached = target == ET_NO_ROW ? IN_COMPONENT : *mark_of(walk, target);
        if (reached == 0) {
            ok = open_row(walk, target);
            continue;
        }
        uint32_t *own = mark_of(walk, frame->row);
        *own = FLP_MIN(*own, reached);
        frame->next_dep++;
    }
    return ok;
}

static bool walk_all(struct walk *walk)
{
    memset(walk->marks, 0, walk->count * sizeof *walk->marks);
    walk->seen = walk->ordered = 0;
    bool ok = true;
    for (uint32_t row = walk->first_row; ok && row < walk->first_row + walk->count; row++)
        ok = *mark_of(walk, row) || walk_from(walk, row);
    return ok;
}

static void drop_control_in_cycles(const struct walk *walk)
{
    for (uint32_t index = walk->first_row; index < walk->first_row + walk->count; index++) {
        const struct et_row *row = &walk->run->rows.at[index];
        for (uint32_t dep = row->first_dep; dep < row->first_data_dep; dep++)
            if (walk->targets[dep] != ET_NO_ROW &&
                *mark_of(walk, walk->targets[dep]) == *mark_of(walk, index))
                walk->targets[dep] = ET_NO_ROW;
    }
}

bool flp_et_order(struct et_run *run, const struct et_graph *graph, uint32_t *targets,
                  struct et_turn *turns)
{
    struct walk walk = { .run = run,
                         .first_row = graph->first_row,
                         .count = graph->end_row - graph->first_row,
                         .targets = targets,
                         .turns = turns };
    if (walk.count == 0)
        return true;
    walk.marks = calloc(walk.count, sizeof *walk.marks);
    walk.waiting = calloc(walk.count, sizeof *walk.waiting);
    bool ok = walk.marks && walk.waiting && find_targets(&walk) && walk_all(&walk);
    if (ok && walk.has_cycle) {
        run->doubts.has_cycle = true;
        drop_control_in_cycles(&walk);
        ok = walk_all(&walk);
    }
    free(walk.marks);
    free(walk.waiting);
    free(walk.stack.at);
    return ok;
}
