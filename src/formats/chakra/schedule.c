#include "formats/chakra/schedule.h"

#include "formats/chakra/order.h"
#include "model/execution.h"

#include <stdlib.h>

/* A first start this late is a reading of some clock, and 0 cannot be a time in that graph. */
#define CLOCK_READING_US (UINT64_C(3600) * 1000 * 1000)

static uint64_t origin_of(const struct et_run *run, const struct et_graph *graph)
{
    uint64_t earliest = ET_TIME_LIMIT_US;
    for (uint32_t row = graph->first_row; graph->has_starts && row < graph->end_row; row++)
        if (run->rows.at[row].start_us)
            earliest = FLP_MIN(earliest, run->rows.at[row].start_us);
    return graph->has_starts && earliest >= CLOCK_READING_US ? earliest : 0;
}

/* A dependency that is not yet settled closes a cycle. */
static uint64_t ready_time(const struct et_run *run, const uint32_t *targets, uint32_t row)
{
    uint64_t ready = 0;
    for (uint32_t dep = run->rows.at[row].first_dep; dep < et_deps_end(run, row); dep++) {
        const struct et_row *other = targets[dep] == ET_NO_ROW ? NULL : &run->rows.at[targets[dep]];
        if (other && other->is_settled)
            ready = FLP_MAX(ready, other->start_us + other->duration_us);
    }
    return ready;
}

static void settle(struct et_row *row, uint64_t ready_us, const struct et_graph *graph,
                   struct et_doubts *doubts)
{
    const bool is_too_late = row->start_us >= ET_TIME_LIMIT_US;
    if (row->start_us == 0 || is_too_late) {
        row->start_us = ready_us;
        *(graph->has_starts ? &doubts->placed : &doubts->scheduled) += ready_us != 0;
    }
    const bool is_too_long = row->duration_us >= ET_TIME_LIMIT_US - row->start_us;
    row->is_untimed = is_too_long || !graph->has_durations;
    row->duration_us = row->is_untimed ? 0 : row->duration_us;
    row->is_settled = true;
    doubts->out_of_range += is_too_late || is_too_long;
    doubts->untimed += !graph->has_durations;
    doubts->instantaneous +=
        row->role == FLP_NODE_EXCHANGE && !row->is_untimed && !row->duration_us;
}

static bool schedule_graph(struct et_run *run, const struct et_graph *graph, uint32_t *targets,
                           struct et_turn *turns)
{
    if (!flp_et_order(run, graph, targets, turns))
        return false;
    const uint64_t origin = origin_of(run, graph);
    for (struct et_turn *turn = turns; turn < turns + (graph->end_row - graph->first_row); turn++) {
        struct et_row *row = &run->rows.at[turn->row];
        const uint64_t ready = ready_time(run, targets, turn->row);
        settle(row, FLP_MAX(ready, origin), graph, &run->doubts);
        turn->key = row->start_us;
    }
    return true;
}

/* Only a stream that is named is known to run one node at a time. */
static bool is_scheduled_stream(const struct et_run *run, uint32_t symbol)
{
    const struct et_thread thread = et_thread_of(run, symbol);
    return !thread.is_host && thread.id != FLP_UNKNOWN && !run->graphs.at[thread.graph].has_starts;
}

static bool has_scheduled_stream(const struct et_run *run)
{
    for (uint32_t symbol = 1; symbol <= run->threads.entries.count; symbol++)
        if (is_scheduled_stream(run, symbol))
            return true;
    return false;
}

static bool count_crowded(struct et_run *run, const struct et_turn *turns)
{
    if (!has_scheduled_stream(run))
        return true;
    uint64_t *busy_until = calloc(run->threads.entries.count + 1, sizeof *busy_until);
    if (!busy_until)
        return false;
    for (size_t i = 0; i < run->rows.count; i++) {
        const struct et_row *row = &run->rows.at[turns[i].row];
        uint64_t *until = &busy_until[row->thread];
        run->doubts.crowded +=
            row->start_us < *until && row->duration_us && is_scheduled_stream(run, row->thread);
        *until = FLP_MAX(*until, row->start_us + row->duration_us);
    }
    free(busy_until);
    return true;
}

struct et_turn *flp_et_schedule(struct et_run *run)
{
    struct et_turn *turns = calloc(run->rows.count + 1, sizeof *turns);
    uint32_t *targets = calloc(run->deps.count + 1, sizeof *targets);
    bool ok = turns && targets;
    for (size_t i = 0; ok && i < run->graphs.count; i++)
        ok = schedule_graph(run, &run->graphs.at[i], targets, turns + run->graphs.at[i].first_row);
    free(targets);
    if (ok)
        turns = flp_et_sort_turns(turns, run->rows.count);
    if (ok && turns && count_crowded(run, turns))
        return turns;
    free(turns);
    return NULL;
}
