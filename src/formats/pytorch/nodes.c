/* The rows that are nodes: their roles, ids, nesting and links. */
#include "formats/pytorch/run.h"

/* An empty last step is none if the one before is this many times as long. */
#define STUB_RATIO 10

static enum flp_node_role role_of(enum flp_pt_category category, enum flp_pt_meaning meaning)
{
    if (category == FLP_PT_CALL)
        return FLP_NODE_RUNTIME;
    if (category == FLP_PT_COPY || (category == FLP_PT_KERNEL && meaning == FLP_PT_DMA))
        return FLP_NODE_MEMORY;
    if (category == FLP_PT_KERNEL)
        return meaning == FLP_PT_NCCL_KERNEL ? FLP_NODE_EXCHANGE : FLP_NODE_COMPUTE;
    switch (meaning) {
    case FLP_PT_STEP:
        return FLP_NODE_STEP;
    case FLP_PT_MARKER:
    case FLP_PT_GROUP_LIST:
        return FLP_NODE_NOTE;
    case FLP_PT_HOST_EXCHANGE:
        return FLP_NODE_EXCHANGE;
    default:
        return category == FLP_PT_ANNOTATION ? FLP_NODE_RANGE : FLP_NODE_COMPUTE;
    }
}

void flp_pt_mark(struct flp_pt_run *run, uint32_t row, enum flp_pt_category category)
{
    if (flp_pt_got(run, flp_array_cover(&run->categories, row)))
        run->categories.at[row] = (uint8_t)category;
    if (flp_pt_is_on_device(category) || category == FLP_PT_SYNC)
        run->te.threads.at[flp_pt_track(run, row)].flags |= FLP_TRACK_DEVICE;
}

struct flp_pt_node *flp_pt_add_node(struct flp_pt_run *run, uint32_t row, int64_t serial)
{
    if (run->failed ||
        !flp_pt_got(run, flp_array_cover(&run->nodes, row) && flp_array_cover(&run->serials, row)))
        return NULL;
    run->serials.at[row] = serial;
    run->nodes.at[row] = (struct flp_pt_node){
        .parent = FLP_PT_NONE,
        .role = (uint8_t)role_of(flp_pt_category_of(run, row), flp_pt_meaning_of(run, row)),
    };
    return &run->nodes.at[row];
}

void flp_pt_link(struct flp_pt_run *run, uint32_t row, uint32_t other, unsigned kind)
{
    const size_t index = FLP_MAX(run->links.count, 1);
    if (!flp_pt_got(run, index < FLP_PT_NONE && flp_array_cover(&run->links, index)))
        return;
    run->links.at[index] =
        (struct flp_pt_link){ other, run->nodes.at[row].first_link, (uint8_t)kind };
    run->nodes.at[row].first_link = (uint32_t)index;
}

/* Many traces count whole microseconds, so equal times must do. They are ordered so that no cycle
 * can come of them: first the ends on devices, then those on the host, and then the starts by id.
 */
static bool ends_before(const struct flp_pt_run *run, uint32_t other, uint32_t row, bool before_end)
{
    const int64_t end = flp_pt_end(run, other);
    const int64_t time = before_end ? flp_pt_end(run, row) : flp_pt_start(run, row);
    if (end != time)
        return end < time;
    if (flp_pt_is_on_device(flp_pt_category_of(run, other)))
        return flp_pt_start(run, other) < end &&
               !(before_end && flp_pt_is_on_device(flp_pt_category_of(run, row)));
    return !before_end && run->nodes.at[other].id < run->nodes.at[row].id;
}

/* Rules that run one after another can come to the same link. */
static bool has_recent_link(const struct flp_pt_run *run, uint32_t row, uint32_t other,
                            unsigned kind)
{
    uint32_t at = run->nodes.at[row].first_link;
    for (int seen = 0; at && seen < 8; seen++, at = run->links.at[at].next)
        if (run->links.at[at].row == other &&
            (run->links.at[at].kind | FLP_LINK_INFERRED) == (kind | FLP_LINK_INFERRED))
            return true;
    return false;
}

bool flp_pt_follow(struct flp_pt_run *run, uint32_t row, uint32_t other, unsigned kind)
{
    const bool is_await = flp_link_kind_of(kind) == FLP_LINK_AWAIT;
    if (other == FLP_PT_NONE || !ends_before(run, other, row, is_await))
        return false;
    if (!has_recent_link(run, row, other, kind))
        flp_pt_link(run, row, other, kind);
    return true;
}

struct lane {
    uint32_t open;            /* on a thread, the innermost node */
    uint32_t latest, earlier; /* on a stream, the last two that started */
};

static void nest_on_thread(struct flp_pt_run *run, struct lane *lane, uint32_t row)
{
    while (lane->open != FLP_PT_NONE && flp_pt_end(run, lane->open) <= flp_pt_start(run, row))
        lane->open = run->nodes.at[lane->open].parent;
    run->nodes.at[row].parent = lane->open;
    if (!flp_pt_is_detached(run, row))
        lane->open = row;
}

/* A kernel may start while the one before it drains. One of the two is then off the track, and
 * links must keep the stream's order. */
static void queue_on_stream(struct flp_pt_run *run, struct lane *lane, uint32_t row)
{
    const bool is_broken = lane->latest != FLP_PT_NONE &&
                           (flp_pt_is_detached(run, row) || flp_pt_is_detached(run, lane->latest));
    if (is_broken && !flp_pt_follow(run, row, lane->latest, FLP_LINK_ORDER)) {
        flp_pt_follow(run, row, lane->earlier, FLP_LINK_ORDER);
        flp_pt_follow(run, row, lane->latest, FLP_LINK_AWAIT | FLP_LINK_INFERRED);
    }
    lane->earlier = lane->latest;
    lane->latest = row;
}

static struct flp_pt_trace *trace_of(const struct flp_pt_run *run, uint32_t row)
{
    size_t low = 0;
    for (size_t high = run->traces.count; high - low > 1;) {
        const size_t middle = low + (high - low) / 2;
        if (run->te.parts.at[middle].first_row <= row)
            low = middle;
        else
            high = middle;
    }
    return &run->traces.at[low];
}

static void index_node(struct flp_pt_run *run, struct lane *lanes, uint32_t row)
{
    const enum flp_pt_category category = flp_pt_category_of(run, row);
    struct flp_pt_trace *trace = trace_of(run, row);
    if (!flp_pt_is_operator(category))
        flp_pt_append(run, &trace->issued, row);
    if (category == FLP_PT_SYNC || !flp_pt_got(run, flp_array_cover(&run->last_ids, trace->rank)))
        return;
    run->nodes.at[row].id = ++run->last_ids.at[trace->rank];
    flp_pt_append(run, &trace->nodes, row);
    struct lane *lane = &lanes[flp_pt_track(run, row)];
    if (flp_pt_is_on_device(category))
        queue_on_stream(run, lane, row);
    else if (flp_te_kind_of(&run->te, row) != FLP_TE_UNTIMED)
        nest_on_thread(run, lane, row);
}

static int64_t length_of(const struct flp_pt_run *run, uint32_t row)
{
    return flp_pt_end(run, row) - flp_pt_start(run, row);
}

/* A profiler that is stopped just after one step has begun another, which would spoil the mean. */
static void demote_stub(struct flp_pt_run *run, const struct flp_pt_trace *trace)
{
    uint32_t last = FLP_PT_NONE, before = FLP_PT_NONE;
    bool is_empty = true;
    for (size_t i = 0; i < trace->nodes.count; i++) {
        const uint32_t row = trace->nodes.at[i];
        is_empty &= run->nodes.at[row].parent != last;
        if (run->nodes.at[row].role == FLP_NODE_STEP) {
            before = last;
            last = row;
            is_empty = true;
        }
    }
    if (before != FLP_PT_NONE && is_empty &&
        length_of(run, last) < length_of(run, before) / STUB_RATIO)
        run->nodes.at[last].role = FLP_NODE_RANGE;
}

void flp_pt_index_nodes(struct flp_pt_run *run)
{
    const struct flp_spans *rows = &run->te.rows;
    struct lane *lanes = calloc(run->te.threads.count + 1, sizeof *lanes);
    if (!flp_pt_got(run, lanes))
        return;
    for (size_t i = 0; i < run->te.threads.count; i++)
        lanes[i] = (struct lane){ FLP_PT_NONE, FLP_PT_NONE, FLP_PT_NONE };
    for (size_t i = 0; i < rows->count; i++)
        if (flp_pt_category_of(run, rows->order[i]) != FLP_PT_COVER)
            index_node(run, lanes, rows->order[i]);
    free(lanes);
    for (size_t i = 0; i < run->traces.count; i++)
        demote_stub(run, &run->traces.at[i]);
}
