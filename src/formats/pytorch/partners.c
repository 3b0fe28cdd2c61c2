/* Finds the Kineto trace that belongs with each host trace. */
#include "formats/pytorch/run.h"

#include <inttypes.h>

enum trait {
    PID = 1,
    RANK = 2,
    OPERATORS = 4,
    STEP = 8,
    NUMBER = 16, /* in the file's name */
};

#define SEVERAL SIZE_MAX

/* 0 if the file does not tell one of the traits. */
static uint64_t key_of(const struct flp_pt_origin *origin, unsigned traits)
{
    const int64_t values[] = {
        origin->pid,
        origin->rank,
        (int64_t)(origin->operators >> 1),
        origin->first_step ? origin->first_step : FLP_UNKNOWN,
        flp_pt_number_in_name(origin->file_name),
    };
    uint64_t key = 1;
    for (size_t i = 0; i < FLP_COUNT(values); i++) {
        if (!(traits & 1U << i))
            continue;
        if (values[i] == FLP_UNKNOWN)
            return 0;
        key = flp_te_mix(key, (uint64_t)values[i]);
    }
    return key | UINT64_C(1) << 63;
}

static void enrol(struct flp_pt_run *run, struct flp_map *map, uint64_t key, size_t index)
{
    struct flp_map_entry *entry = key ? flp_map_insert(map, key) : NULL;
    if (key && flp_pt_got(run, entry))
        entry->index = entry->index ? SEVERAL : index + 1;
}

/* The one that has the key, or FLP_PT_NONE. */
static uint32_t only(const struct flp_map *map, uint64_t key)
{
    const struct flp_map_entry *entry = key ? flp_map_find(map, key) : NULL;
    return entry && entry->index != SEVERAL ? (uint32_t)entry->index - 1 : FLP_PT_NONE;
}

static void try_pair(struct flp_pt_run *run, uint32_t host_index, uint32_t trace_index)
{
    struct flp_pt_host *host = &run->hosts.at[host_index];
    struct flp_pt_trace *trace = &run->traces.at[trace_index];
    struct flp_pt_origin *ours = &host->origin, *theirs = &trace->origin;
    if ((ours->rank != theirs->rank && ours->rank != FLP_UNKNOWN && theirs->rank != FLP_UNKNOWN) ||
        !flp_pt_join(run, host_index, trace_index))
        return;
    trace->host = host_index;
    host->trace = host->trace == FLP_PT_NONE ? trace_index : host->trace;
    ours->rank = theirs->rank = FLP_MAX(ours->rank, theirs->rank);
    if (ours->pid != theirs->pid && ours->pid != FLP_UNKNOWN && theirs->pid != FLP_UNKNOWN)
        flp_pt_caveat(run, FLP_PT_OTHER_RUN,
                      "%s and %s are from different runs (pids %" PRId64 " and %" PRId64
                      "); they are joined where their operators agree.",
                      ours->file_name, theirs->file_name, ours->pid, theirs->pid);
}

static bool is_single(const struct flp_pt_host *host)
{
    return host->trace == FLP_PT_NONE && !host->is_repeat;
}

/* Pairs the files that alone, of those left on either side, have certain traits in common. */
static void pair_by(struct flp_pt_run *run, unsigned traits)
{
    struct flp_map hosts = { 0 }, traces = { 0 };
    for (size_t i = 0; i < run->hosts.count; i++)
        if (is_single(&run->hosts.at[i]))
            enrol(run, &hosts, key_of(&run->hosts.at[i].origin, traits), i);
    for (size_t i = 0; hosts.count && i < run->traces.count; i++)
        if (run->traces.at[i].host == FLP_PT_NONE)
            enrol(run, &traces, key_of(&run->traces.at[i].origin, traits), i);
    for (uint32_t i = 0; traces.count && i < run->hosts.count; i++) {
        const uint64_t key = key_of(&run->hosts.at[i].origin, traits);
        if (only(&hosts, key) == i && only(&traces, key) != FLP_PT_NONE)
            try_pair(run, i, only(&traces, key));
    }
    flp_map_free(&hosts);
    flp_map_free(&traces);
}

/* One host trace can last through several of the profiler's windows. */
static void pair_further_windows(struct flp_pt_run *run)
{
    struct flp_map hosts = { 0 };
    for (size_t i = 0; i < run->hosts.count; i++)
        if (!run->hosts.at[i].is_repeat)
            enrol(run, &hosts, key_of(&run->hosts.at[i].origin, PID), i);
    for (uint32_t i = 0; i < run->traces.count; i++) {
        const uint32_t host = only(&hosts, key_of(&run->traces.at[i].origin, PID));
        if (run->traces.at[i].host == FLP_PT_NONE && host != FLP_PT_NONE)
            try_pair(run, host, i);
    }
    flp_map_free(&hosts);
}

static uint64_t recording_of(const struct flp_pt_host *host, bool is_linked)
{
    const uint64_t key = flp_te_mix((uint64_t)host->origin.pid, (uint64_t)host->origin.first);
    return flp_te_mix(key, is_linked) | UINT64_C(1) << 63;
}

/* Chakra's linked form may lie beside the host trace that it was made from. It is the better of the
 * two only where there is no Kineto trace. */
static void find_repeats(struct flp_pt_run *run)
{
    struct flp_map known = { 0 };
    const bool prefers_linked = run->traces.count == 0;
    for (size_t i = 0; i < run->hosts.count; i++)
        enrol(run, &known, recording_of(&run->hosts.at[i], run->hosts.at[i].is_linked), i);
    for (size_t i = 0; i < run->hosts.count; i++) {
        struct flp_pt_host *host = &run->hosts.at[i];
        host->is_repeat = host->is_linked != prefers_linked &&
                          flp_map_find(&known, recording_of(host, prefers_linked));
    }
    flp_map_free(&known);
}

static void report_unjoined(struct flp_pt_run *run, const struct flp_pt_host *host)
{
    size_t operators = 0, unjoined = 0;
    for (size_t i = 0; i < host->nodes.count; i++) {
        const bool counts = flp_pt_is_joinable(run, &host->nodes.at[i]);
        operators += counts;
        unjoined += counts && host->nodes.at[i].row == FLP_PT_NONE;
    }
    if (unjoined)
        flp_pt_caveat(run, FLP_PT_PARTLY_JOINED,
                      "%zu of the %zu operators in %s are not in %s, and are left out.", unjoined,
                      operators, host->origin.file_name,
                      run->traces.at[host->trace].origin.file_name);
}

void flp_pt_find_partners(struct flp_pt_run *run)
{
    /* Containers give many ranks the same pid, and a pair from two runs has two. */
    static const unsigned in_one_run[] = { RANK | OPERATORS, RANK | STEP, RANK, OPERATORS, STEP, 0,
                                           STEP | NUMBER,    NUMBER };
    static const unsigned across_runs[] = { RANK | OPERATORS, RANK | STEP, RANK,
                                            OPERATORS,        NUMBER,      0 };
    find_repeats(run);
    for (size_t i = 0; i < FLP_COUNT(in_one_run); i++)
        pair_by(run, PID | in_one_run[i]);
    pair_further_windows(run);
    for (size_t i = 0; i < FLP_COUNT(across_runs); i++)
        pair_by(run, across_runs[i]);
    for (size_t i = 0; i < run->hosts.count; i++)
        if (run->wants_nodes && run->hosts.at[i].trace != FLP_PT_NONE)
            report_unjoined(run, &run->hosts.at[i]);
}
