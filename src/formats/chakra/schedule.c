#include "formats/chakra/schedule.h"

#include "model/execution.h"

#include <stdlib.h>

#define NO_ROW UINT32_MAX
#define DIGIT_BITS 11

/* A first start this late is a reading of some clock, and 0 cannot be a time in that graph. */
#define CLOCK_READING_US (UINT64_C(3600) * 1000 * 1000)

enum visit { UNSEEN, OPEN, DONE };

/* A node that waits for the rest of its dependencies to be scheduled. */
struct frame {
    uint32_t row, next_dep;
    uint64_t ready_us;
};

struct scheduler {
    struct et_run *run;
    const struct et_graph *graph;
    uint64_t origin_us;
    struct et_turn *by_id; /* the graph's rows; NULL if they are in that order already */
    FLP_ARRAY(struct frame) stack;
    struct et_turn *order;
    size_t done;
};

static bool are_sorted(const struct et_turn *turns, size_t count, uint64_t *varying)
{
    bool sorted = true;
    *varying = 0;
    for (size_t i = 1; i < count; i++) {
        sorted &= turns[i - 1].key <= turns[i].key;
        *varying |= turns[i - 1].key ^ turns[i].key;
    }
    return sorted;
}

static void sort_by_digit(const struct et_turn *from, struct et_turn *to, size_t count,
                          unsigned shift)
{
    const uint64_t mask = (1U << DIGIT_BITS) - 1;
    uint32_t places[1U << DIGIT_BITS] = { 0 };
    for (size_t i = 0; i < count; i++)
        places[from[i].key >> shift & mask]++;
    for (uint32_t digit = 0, place = 0; digit <= mask; digit++) {
        place += places[digit];
        places[digit] = place - places[digit];
    }
    for (size_t i = 0; i < count; i++)
        to[places[from[i].key >> shift & mask]++] = from[i];
}

/* A stable radix sort, which takes over `turns` and returns them; NULL for want of memory. */
static struct et_turn *sort_turns(struct et_turn *turns, size_t count)
{
    uint64_t varying;
    if (are_sorted(turns, count, &varying))
        return turns;
    struct et_turn *spare = calloc(count, sizeof *spare);
    if (!spare) {
        free(turns);
        return NULL;
    }
    for (unsigned shift = 0; shift < 64 && varying >> shift; shift += DIGIT_BITS) {
        struct et_turn *sorted = spare;
        sort_by_digit(turns, sorted, count, shift);
        spare = turns;
        turns = sorted;
    }
    free(spare);
    return turns;
}

static bool index_ids(struct scheduler *scheduler)
{
    const struct et_row *rows = scheduler->run->rows.at;
    const uint32_t first = scheduler->graph->first_row, end = scheduler->graph->end_row;
    uint32_t row = first + 1;
    while (row < end && rows[row - 1].id < rows[row].id)
        row++;
    if (row >= end)
        return true;
    struct et_turn *by_id = calloc(end - first, sizeof *by_id);
    for (row = first; by_id && row < end; row++)
        by_id[row - first] = (struct et_turn){ rows[row].id, row };
    scheduler->by_id = by_id ? sort_turns(by_id, end - first) : NULL;
    return scheduler->by_id != NULL;
}

/* The first row of the graph that has the id. Most ids count up, so `near` tells where to look. */
static uint32_t find_row(const struct scheduler *scheduler, uint64_t id, uint32_t near)
{
    const struct et_row *rows = scheduler->run->rows.at;
    const struct et_turn *by_id = scheduler->by_id;
    const uint32_t first = scheduler->graph->first_row, count = scheduler->graph->end_row - first;
    const uint64_t guess = near + (id - rows[near].id);
    if (!by_id && guess - first < count && rows[guess].id == id)
        return (uint32_t)guess;
    uint32_t low = 0;
    for (uint32_t high = count - 1; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if ((by_id ? by_id[middle].key : rows[first + middle].id) < id)
            low = middle + 1;
        else
            high = middle;
    }
    const uint32_t row = by_id ? by_id[low].row : first + low;
    return rows[row].id == id ? row : NO_ROW;
}

static uint64_t origin_of(const struct et_run *run, const struct et_graph *graph)
{
    uint64_t earliest = ET_TIME_LIMIT_US;
    for (uint32_t row = graph->first_row; graph->has_starts && row < graph->end_row; row++)
        if (run->rows.at[row].start_us)
            earliest = FLP_MIN(earliest, run->rows.at[row].start_us);
    return graph->has_starts && earliest >= CLOCK_READING_US ? earliest : 0;
}

static bool open_row(struct scheduler *scheduler, uint32_t index)
{
    struct et_row *row = &scheduler->run->rows.at[index];
    struct frame *frame = flp_array_push(&scheduler->stack);
    if (frame)
        *frame = (struct frame){ index, row->first_dep, scheduler->origin_us };
    row->visit = OPEN;
    return frame != NULL;
}

static void settle(struct scheduler *scheduler, const struct frame *frame)
{
    const struct et_graph *graph = scheduler->graph;
    struct et_doubts *doubts = &scheduler->run->doubts;
    struct et_row *row = &scheduler->run->rows.at[frame->row];
    const bool is_too_late = row->start_us >= ET_TIME_LIMIT_US;
    if (row->start_us == 0 || is_too_late) {
        row->start_us = frame->ready_us;
        *(graph->has_starts ? &doubts->placed : &doubts->scheduled) += row->start_us != 0;
    }
    const bool is_too_long = row->duration_us >= ET_TIME_LIMIT_US - row->start_us;
    row->is_untimed = is_too_long || !graph->has_durations;
    row->duration_us = row->is_untimed ? 0 : row->duration_us;
    row->visit = DONE;
    doubts->out_of_range += is_too_late || is_too_long;
    doubts->untimed += !graph->has_durations;
    doubts->instantaneous +=
        row->role == FLP_NODE_EXCHANGE && !row->is_untimed && !row->duration_us;
    scheduler->order[scheduler->done++] = (struct et_turn){ row->start_us, frame->row };
}

/* Depth first, so that no edge needs reversing, and the edge that closes a cycle shows itself. */
static bool schedule_from(struct scheduler *scheduler, uint32_t root)
{
    struct et_run *run = scheduler->run;
    bool ok = open_row(scheduler, root);
    while (ok && scheduler->stack.count) {
        struct frame *frame = &scheduler->stack.at[scheduler->stack.count - 1];
        if (frame->next_dep == et_deps_end(run, frame->row)) {
            settle(scheduler, frame);
            scheduler->stack.count--;
            continue;
        }
        const uint32_t found = find_row(scheduler, run->deps.at[frame->next_dep], frame->row);
        const struct et_row *dep =
            found == NO_ROW || found == frame->row ? NULL : &run->rows.at[found];
        if (dep && dep->visit == UNSEEN) {
            ok = open_row(scheduler, found);
            continue;
        }
        if (dep && dep->visit == DONE)
            frame->ready_us = FLP_MAX(frame->ready_us, dep->start_us + dep->duration_us);
        run->doubts.cycles += dep && dep->visit == OPEN;
        frame->next_dep++;
    }
    return ok;
}

static bool schedule_graph(struct scheduler *scheduler, const struct et_graph *graph)
{
    scheduler->graph = graph;
    scheduler->origin_us = origin_of(scheduler->run, graph);
    bool ok = index_ids(scheduler);
    for (uint32_t row = graph->first_row; ok && row < graph->end_row; row++)
        ok = scheduler->run->rows.at[row].visit == DONE || schedule_from(scheduler, row);
    free(scheduler->by_id);
    scheduler->by_id = NULL;
    return ok;
}

struct et_turn *flp_et_schedule(struct et_run *run)
{
    struct scheduler scheduler = { .run = run,
                                   .order = calloc(run->rows.count + 1, sizeof(struct et_turn)) };
    bool ok = scheduler.order != NULL;
    for (size_t i = 0; ok && i < run->graphs.count; i++)
        ok = schedule_graph(&scheduler, &run->graphs.at[i]);
    free(scheduler.stack.at);
    if (ok)
        return sort_turns(scheduler.order, scheduler.done);
    free(scheduler.order);
    return NULL;
}
