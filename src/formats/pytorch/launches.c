/* Finds the call that launched each piece of device work. */
#include "base/row_sort.h"
#include "formats/pytorch/run.h"

/* Rows with one correlation id: a call, and all that it launched, as a graph does. Where a runtime
 * call has a driver call inside it, the outer comes first and counts. */
static void link_to_call(struct flp_pt_run *run, uint32_t *rows, size_t count)
{
    size_t at = 0;
    while (at < count && flp_pt_category_of(run, rows[at]) != FLP_PT_CALL)
        at++;
    if (at == count)
        return;
    const uint32_t call = rows[at];
    memmove(rows + 1, rows, at * sizeof *rows); /* the device's clock can run ahead */
    rows[0] = call;
    for (size_t i = 1; i < count; i++)
        if (flp_pt_is_on_device(flp_pt_category_of(run, rows[i])))
            run->nodes.at[rows[i]].parent = call;
}

/* A thread can have a stream's pid and tid, and so its track. The order there may then put the work
 * before a call that starts at the same time. */
static bool may_come_first(const struct flp_pt_run *run, uint32_t call, uint32_t work)
{
    return !(run->te.threads.at[flp_pt_track(run, call)].flags & FLP_TRACK_DEVICE) ||
           flp_pt_start(run, call) != flp_pt_start(run, work);
}

void flp_pt_link_launches(struct flp_pt_run *run, struct flp_pt_trace *trace)
{
    const int64_t *serials = run->serials.at;
    uint32_t *rows = trace->issued.at;
    const size_t count = trace->issued.count;
    if (!flp_pt_got(run, flp_sort_rows(rows, count, serials)))
        return;
    for (size_t first = 0, end = 1; first < count; first = end++) {
        while (end < count && serials[rows[end]] == serials[rows[first]])
            end++;
        if (serials[rows[first]] != FLP_UNKNOWN)
            link_to_call(run, rows + first, end - first);
    }
    for (size_t i = 0; i < count; i++) {
        const struct flp_pt_node *node = &run->nodes.at[rows[i]];
        if (flp_pt_is_on_device(flp_pt_category_of(run, rows[i])) && node->parent != FLP_PT_NONE &&
            may_come_first(run, node->parent, rows[i]))
            flp_pt_link(run, rows[i], node->parent, FLP_LINK_LAUNCH);
    }
}
