/* Makes rows of a host trace that has no Kineto trace. Chakra's linked form has times and kernels,
 * and any other only the tree of its calls. */
#include "formats/pytorch/run.h"

#include <inttypes.h>
#include <stdio.h>

static bool is_timed(const struct flp_pt_host_node *node)
{
    return node->start != FLP_UNKNOWN;
}

/* Linking gives a step no time. The nearest to be had is that of the operators in it. */
static void time_steps(struct flp_pt_run *run, struct flp_pt_host *host)
{
    bool has_guessed = false;
    for (size_t i = host->nodes.count; i-- > 0;) {
        const struct flp_pt_host_node *node = &host->nodes.at[i];
        struct flp_pt_host_node *step =
            node->parent == FLP_PT_NONE ? NULL : &host->nodes.at[node->parent];
        if (!step || flp_pt_meaning(run, step->name) != FLP_PT_STEP || !is_timed(node) ||
            !flp_pt_is_operator(node->category))
            continue;
        const int64_t end = FLP_MAX(node->start + node->duration,
                                    is_timed(step) ? step->start + step->duration : 0);
        has_guessed |= !is_timed(step);
        step->start = is_timed(step) ? FLP_MIN(step->start, node->start) : node->start;
        step->duration = end - step->start;
    }
    if (has_guessed)
        flp_pt_caveat(run, FLP_PT_GUESSED_TIMES,
                      "%s has no times for its steps; each is taken to last from its first "
                      "operator to its last.",
                      host->origin.file_name);
}

static int64_t earliest_time(const struct flp_pt_host *host)
{
    int64_t earliest = host->is_linked ? INT64_MAX : 0;
    for (size_t i = 0; i < host->nodes.count; i++)
        if (is_timed(&host->nodes.at[i]))
            earliest = FLP_MIN(earliest, host->nodes.at[i].start);
    return earliest;
}

static uint32_t thread_of(struct flp_pt_run *run, const struct flp_pt_host *host,
                          const struct flp_pt_host_node *node)
{
    char pid[32];
    snprintf(pid, sizeof pid, "%" PRId64, FLP_MAX(host->origin.pid, 0));
    const uint32_t owner = !flp_pt_is_on_device(node->category)
                               ? flp_pt_symbol(run, flp_bytes_of(pid))
                           : node->device ? node->device
                                          : flp_pt_symbol(run, flp_bytes_of("device"));
    return flp_te_thread_of(&run->te, owner, node->thread);
}

static enum flp_status add_row(struct flp_pt_run *run, struct flp_pt_host *host, uint32_t index,
                               int64_t earliest, struct flp_error *err)
{
    const struct flp_pt_host_node *node = &host->nodes.at[index];
    const struct flp_span_row row = {
        .start = is_timed(node) ? node->start : earliest,
        .end = is_timed(node) ? node->start + node->duration : FLP_SPAN_POINT(0),
        .track = thread_of(run, host, node),
        .name = node->name,
        .kind = is_timed(node) ? FLP_TE_SPAN : FLP_TE_UNTIMED,
    };
    if (row.track == FLP_TE_NONE)
        return flp_fail_memory(err);
    const enum flp_status status = flp_spans_add(&run->te.rows, row, err);
    if (status != FLP_OK)
        return status;
    const uint32_t added = run->te.rows.count - 1;
    const uint32_t parent =
        node->parent == FLP_PT_NONE ? FLP_PT_NONE : host->nodes.at[node->parent].row;
    /* Kernels are taken to be issued in the order in which their operators start. */
    const int64_t serial = parent == FLP_PT_NONE ? row.start : flp_pt_start(run, parent);
    flp_pt_mark(run, added, (enum flp_pt_category)node->category);
    struct flp_pt_node *made = flp_pt_add_node(run, added, serial);
    if (!made)
        return flp_fail_memory(err);
    if (parent != FLP_PT_NONE && flp_pt_is_operator(flp_pt_category_of(run, parent)) &&
        (!host->is_linked || (is_timed(node) && is_timed(&host->nodes.at[node->parent]))))
        made->parent = parent;
    flp_pt_attach(run, host, index, added);
    return FLP_OK;
}

/* With no times, the track tells nothing: each node needs links to its caller and to the node
 * before it. */
static void link_calls(struct flp_pt_run *run, const struct flp_pt_host *host)
{
    struct flp_map latest = { 0 }; /* by thread: a row plus one */
    for (size_t i = 0; i < host->nodes.count; i++) {
        const uint32_t row = host->nodes.at[i].row, caller = run->nodes.at[row].parent;
        struct flp_map_entry *entry =
            flp_map_insert(&latest, flp_map_pair(host->nodes.at[i].thread, 0));
        if (!flp_pt_got(run, entry))
            break;
        if (caller != FLP_PT_NONE)
            flp_pt_link(run, row, caller, FLP_LINK_LAUNCH);
        if (flp_pt_meaning_of(run, row) == FLP_PT_HOST_EXCHANGE)
            continue; /* it runs on a worker */
        if (entry->index && entry->index - 1 != caller)
            flp_pt_link(run, row, (uint32_t)entry->index - 1, FLP_LINK_CONTROL);
        entry->index = (size_t)row + 1;
    }
    flp_map_free(&latest);
}

static enum flp_status adopt(struct flp_pt_run *run, uint32_t index, struct flp_error *err)
{
    struct flp_pt_host *host = &run->hosts.at[index];
    enum flp_status status = flp_pt_begin_trace(run, err);
    if (status != FLP_OK)
        return status;
    struct flp_pt_trace *trace = &run->traces.at[run->traces.count - 1];
    time_steps(run, host);
    trace->host = index;
    trace->origin = host->origin;
    host->origin = (struct flp_pt_origin){ .pid = host->origin.pid };
    host->trace = (uint32_t)run->traces.count - 1;
    const int64_t earliest = earliest_time(host);
    for (uint32_t i = 0; status == FLP_OK && i < host->nodes.count; i++)
        status = add_row(run, host, i, earliest, err);
    if (status == FLP_OK && !host->is_linked)
        link_calls(run, host);
    return status;
}

enum flp_status flp_pt_adopt_lone_hosts(struct flp_pt_run *run, struct flp_error *err)
{
    run->overview.is_untimed = run->traces.count == 0;
    for (size_t i = 0; i < run->hosts.count; i++)
        run->overview.is_untimed &= !run->hosts.at[i].is_linked;
    enum flp_status status = FLP_OK;
    for (uint32_t i = 0; status == FLP_OK && i < run->hosts.count; i++) {
        const struct flp_pt_host *host = &run->hosts.at[i];
        if (host->trace != FLP_PT_NONE || host->is_repeat)
            continue;
        if (host->is_linked || run->overview.is_untimed)
            status = adopt(run, i, err);
        else
            flp_pt_caveat(run, FLP_PT_NO_PARTNER,
                          "The host trace %s belongs with none of the Kineto traces; it has no "
                          "times, and is left out.",
                          host->origin.file_name);
    }
    return status;
}
