/* How the traces of one run fit together: their clocks and their threads. */
#include "formats/trace_event/run.h"

/* No symbol is so large. */
#define TID_OF_PROCESS (FLP_MAX_SYMBOLS + 1)

static uint32_t find_or_add(struct flp_te_run *run, uint32_t pid, uint32_t tid, uint32_t process)
{
    if (run->threads.count == FLP_TE_NONE ||
        !flp_array_reserve(&run->threads, run->threads.count + 1))
        return FLP_TE_NONE;
    struct flp_map_entry *entry = flp_map_find(&run->part.threads, flp_map_pair(pid, tid));
    if (entry)
        return (uint32_t)entry->index;
    entry = flp_map_insert(&run->part.threads, flp_map_pair(pid, tid));
    if (!entry)
        return FLP_TE_NONE;
    const uint32_t index = (uint32_t)run->threads.count++;
    run->threads.at[index] = (struct flp_te_thread){
        .pid = pid, .tid = tid, .process = tid == TID_OF_PROCESS ? index : process, .same_as = index
    };
    entry->index = index;
    return index;
}

uint32_t flp_te_thread_of(struct flp_te_run *run, uint32_t pid, uint32_t tid)
{
    const struct flp_map_entry *entry = flp_map_find(&run->part.threads, flp_map_pair(pid, tid));
    if (FLP_LIKELY(entry))
        return (uint32_t)entry->index;
    const uint32_t process = find_or_add(run, pid, TID_OF_PROCESS, 0);
    return process == FLP_TE_NONE ? process : find_or_add(run, pid, tid, process);
}

static bool shift_time(int64_t *time, int64_t by)
{
    return !__builtin_add_overflow(*time, by, time) && *time > -FLP_TE_TIME_LIMIT &&
           *time < FLP_TE_TIME_LIMIT;
}

/* Puts the part on the clock of the first that said what its times count from. */
static enum flp_status align_clock(struct flp_te_run *run, struct flp_error *err)
{
    struct flp_spans *rows = &run->rows;
    if (run->base_ns == FLP_UNKNOWN)
        run->base_ns = run->part.base_ns;
    const int64_t by = run->part.base_ns == FLP_UNKNOWN ? 0 : run->part.base_ns - run->base_ns;
    for (uint32_t row = run->part.first_row; by && row < rows->count; row++) {
        const bool has_end = !flp_spans_is_point(rows, row) && rows->end[row] != FLP_SPAN_UNENDED;
        if (!shift_time(&rows->start[row], by) || (has_end && !shift_time(&rows->end[row], by)))
            return flp_fail(err, FLP_ERR_LIMIT, "the traces' clocks are over 73 years apart");
    }
    return FLP_OK;
}

static bool join_group(struct flp_te_run *run, uint32_t index)
{
    struct flp_te_thread *thread = &run->threads.at[index];
    struct flp_map_entry *entry =
        flp_map_insert(&run->group.threads, flp_map_pair(thread->pid, thread->tid));
    if (!entry)
        return false;
    if (entry->index == 0)
        entry->index = (size_t)index + 1;
    thread->group = run->group.number;
    thread->same_as = (uint32_t)(entry->index - 1);
    thread->process = run->threads.at[thread->process].same_as;
    struct flp_te_thread *same = &run->threads.at[thread->same_as];
    same->name = thread->name ? thread->name : same->name;
    same->labels = thread->labels ? thread->labels : same->labels;
    return true;
}

/* Whether a producer made the span up to sum up others. It occupied no thread. */
static bool is_invented(const struct flp_te_run *run, uint32_t row)
{
    const struct flp_te_thread *thread = &run->threads.at[run->rows.track[row]];
    const struct flp_bytes name = flp_te_text(run, run->rows.name[row]);
    return (run->part.is_clang && name.size > 6 && memcmp(name.data, "Total ", 6) == 0) ||
           flp_json_is(flp_te_text(run, thread->name), "Critical Path") || /* Bazel */
           flp_json_is(flp_te_text(run, thread->tid), "PyTorch Profiler");
}

/* A trace that starts where the one before it stops continues it, as a rotated log does. Traces
 * that overlap in time are of different processes, whatever their ids: think of one per machine. */
enum flp_status flp_te_end_part(struct flp_te_run *run, struct flp_error *err)
{
    struct flp_spans *rows = &run->rows;
    const enum flp_status status = align_clock(run, err);
    if (status != FLP_OK)
        return status;
    int64_t earliest = INT64_MAX, latest = INT64_MIN;
    for (uint32_t row = run->part.first_row; row < rows->count; row++) {
        earliest = FLP_MIN(earliest, rows->start[row]);
        latest = FLP_MAX(latest, flp_spans_last_known(rows, row));
        if (rows->kind[row] == FLP_TE_SPAN && is_invented(run, row))
            rows->kind[row] |= FLP_SPAN_DETACHED;
    }
    run->earliest = FLP_MIN(run->earliest, earliest);
    const bool continues = earliest >= run->group.latest;
    if (!continues) {
        run->group.number++;
        flp_map_free(&run->group.threads);
    }
    run->group.latest = continues ? FLP_MAX(run->group.latest, latest) : latest;
    for (uint32_t i = run->part.first_thread; i < run->threads.count; i++)
        if (!join_group(run, i))
            return flp_fail_memory(err);
    for (uint32_t row = run->part.first_row; run->parts > 1 && row < rows->count; row++)
        rows->track[row] = run->threads.at[rows->track[row]].same_as;
    return FLP_OK;
}

enum flp_status flp_te_begin_part(struct flp_te_run *run, struct flp_error *err)
{
    const enum flp_status status = run->parts ? flp_te_end_part(run, err) : FLP_OK;
    flp_map_free(&run->part.threads);
    run->parts++;
    run->part = (struct flp_te_part){ .first_row = run->rows.count,
                                      .first_thread = (uint32_t)run->threads.count,
                                      .base_ns = FLP_UNKNOWN };
    return status;
}
