/* How the traces of one run fit together: their clocks and their threads. */
#include "formats/trace_event/run.h"

/* No symbol is so large. */
#define TID_OF_PROCESS (FLP_MAX_SYMBOLS + 1)

static uint32_t find_or_add(struct flp_te_run *run, uint32_t pid, uint32_t tid, uint32_t process)
{
    if (run->threads.count == FLP_TE_NONE ||
        !flp_array_reserve(&run->threads, run->threads.count + 1))
        return FLP_TE_NONE;
    struct flp_map_entry *entry = flp_map_find(&run->part_threads, flp_map_pair(pid, tid));
    if (entry)
        return (uint32_t)entry->index;
    entry = flp_map_insert(&run->part_threads, flp_map_pair(pid, tid));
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
    const struct flp_map_entry *entry = flp_map_find(&run->part_threads, flp_map_pair(pid, tid));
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

/* Whether a producer made the span up to sum up others. It occupied no thread. */
static bool is_invented(const struct flp_te_run *run, uint32_t row)
{
    const struct flp_te_thread *thread = &run->threads.at[run->rows.track[row]];
    const struct flp_bytes name = flp_te_text(run, run->rows.name[row]);
    return (run->part.is_clang && flp_begins_with(name, "Total ")) ||
           flp_is_word(flp_te_text(run, thread->name), "Critical Path") || /* Bazel */
           flp_is_word(flp_te_text(run, thread->tid), "PyTorch Profiler");
}

/* A trace that starts where the one before it stops continues it, as a rotated log does. Traces
 * that overlap in time are of different processes, whatever their ids: think of one per machine. */
enum flp_status flp_te_end_part(struct flp_te_run *run, struct flp_error *err)
{
    struct flp_spans *rows = &run->rows;
    const enum flp_status status = run->in_part ? align_clock(run, err) : FLP_OK;
    if (status != FLP_OK || !run->in_part)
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
    run->group.number += !continues;
    run->group.latest = continues ? FLP_MAX(run->group.latest, latest) : latest;
    run->part.group = run->group.number;
    run->part.end_row = rows->count;
    run->part.end_thread = (uint32_t)run->threads.count;
    struct flp_te_part *ended = flp_array_push(&run->parts);
    if (!ended)
        return flp_fail_memory(err);
    *ended = run->part;
    run->in_part = false;
    return FLP_OK;
}

enum flp_status flp_te_begin_part(struct flp_te_run *run, struct flp_error *err)
{
    const enum flp_status status = flp_te_end_part(run, err);
    flp_map_free(&run->part_threads);
    run->in_part = true;
    run->part = (struct flp_te_part){ .first_row = run->rows.count,
                                      .first_thread = (uint32_t)run->threads.count,
                                      .base_ns = FLP_UNKNOWN };
    return status;
}

/* `known` has the first thread of each group, pid and tid. */
static bool join_group(struct flp_te_run *run, struct flp_map *known, uint32_t index,
                       uint32_t group)
{
    struct flp_te_thread *thread = &run->threads.at[index];
    const uint64_t key = flp_te_mix(flp_te_mix(flp_map_pair(thread->pid, thread->tid), 0), group);
    struct flp_map_entry *entry = flp_map_insert(known, key ? key : 1);
    if (!entry)
        return false;
    if (entry->index == 0)
        entry->index = (size_t)index + 1;
    thread->group = group;
    thread->same_as = (uint32_t)(entry->index - 1);
    thread->process = run->threads.at[thread->process].same_as;
    struct flp_te_thread *same = &run->threads.at[thread->same_as];
    same->name = thread->name ? thread->name : same->name;
    same->labels = thread->labels ? thread->labels : same->labels;
    return true;
}

bool flp_te_merge_threads(struct flp_te_run *run)
{
    struct flp_map known = { 0 };
    bool ok = true;
    for (size_t i = 0; ok && i < run->parts.count; i++) {
        const struct flp_te_part *part = &run->parts.at[i];
        for (uint32_t thread = part->first_thread; ok && thread < part->end_thread; thread++)
            ok = join_group(run, &known, thread, part->group);
        for (uint32_t row = part->first_row; i > 0 && row < part->end_row; row++)
            run->rows.track[row] = run->threads.at[run->rows.track[row]].same_as;
    }
    flp_map_free(&known);
    return ok;
}
