/* Infers where one host thread waited for another: the forward and the autograd threads for each
 * other, and any thread for an exchange that a worker does. */
#include "base/ascii.h"
#include "formats/pytorch/run.h"

/* The start or the end of a node. */
struct point {
    uint32_t row;
    bool is_end;
};

struct thread {
    FLP_ARRAY(struct point) points; /* in order */
    uint32_t open;                  /* the innermost node, while the points are gathered */
    size_t weight;                  /* its operators, with a step worth more than all of them */
    bool is_autograd;
};

struct threads {
    struct flp_pt_run *run;
    FLP_KEYED(struct thread) all; /* by track plus one */
    struct thread *forward;       /* the weightiest that is not autograd's */
};

static int64_t time_of(const struct flp_pt_run *run, struct point point)
{
    return point.is_end ? flp_pt_end(run, point.row) : flp_pt_start(run, point.row);
}

/* The node whose own time leads up to the point, or FLP_PT_NONE. */
static uint32_t owner_of(const struct flp_pt_run *run, struct point point)
{
    return point.is_end ? point.row : run->nodes.at[point.row].parent;
}

/* Whether the thread was in no operator just before the point, or in one that is there to wait. */
static bool may_have_waited(const struct flp_pt_run *run, struct point point)
{
    const uint32_t owner = owner_of(run, point);
    return owner == FLP_PT_NONE || flp_node_role_is_range(run->nodes.at[owner].role) ||
           flp_contains(flp_te_text(&run->te, run->te.rows.name[owner]), "wait");
}

static bool wait_for(struct flp_pt_run *run, struct point point, uint32_t other)
{
    return flp_pt_follow(run, point.row, other,
                         (point.is_end ? FLP_LINK_AWAIT : FLP_LINK_ORDER) | FLP_LINK_INFERRED);
}

/* NULL for want of memory. */
static struct thread *thread_of(struct threads *threads, uint32_t row)
{
    const size_t known = threads->all.count;
    struct thread *thread =
        flp_keyed_get(&threads->all, (uint64_t)flp_pt_track(threads->run, row) + 1);
    if (flp_pt_got(threads->run, thread) && threads->all.count > known)
        thread->open = FLP_PT_NONE;
    return thread;
}

static void close_up_to(struct flp_pt_run *run, struct thread *thread, uint32_t parent)
{
    for (; thread->open != parent && thread->open != FLP_PT_NONE;
         thread->open = run->nodes.at[thread->open].parent)
        flp_pt_append(run, &thread->points, (struct point){ thread->open, true });
}

static void gather_points(struct threads *threads, const struct flp_pt_trace *trace)
{
    struct flp_pt_run *run = threads->run;
    for (size_t i = 0; i < trace->nodes.count; i++) {
        const uint32_t row = trace->nodes.at[i];
        const struct flp_pt_node *node = &run->nodes.at[row];
        if (flp_pt_is_on_device(flp_pt_category_of(run, row)) ||
            run->te.rows.kind[row] != FLP_TE_SPAN)
            continue;
        struct thread *thread = thread_of(threads, row);
        if (!thread)
            return;
        close_up_to(run, thread, node->parent);
        flp_pt_append(run, &thread->points, (struct point){ row, false });
        thread->open = row;
        if (flp_pt_category_of(run, row) == FLP_PT_OPERATOR && thread->weight++ == 0)
            thread->is_autograd = flp_pt_meaning_of(run, row) == FLP_PT_BACKWARD;
        thread->weight += node->role == FLP_NODE_STEP ? trace->nodes.count : 0;
    }
    for (size_t i = 0; i < threads->all.count; i++)
        close_up_to(run, &threads->all.at[i], FLP_PT_NONE);
}

/* How many of the thread's points lie at or before `time`. */
static size_t points_until(const struct flp_pt_run *run, const struct thread *thread, int64_t time)
{
    size_t low = 0;
    for (size_t high = thread->points.count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        if (time_of(run, thread->points.at[middle]) <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void start_after(struct flp_pt_run *run, uint32_t row, struct point point)
{
    if (point.is_end)
        flp_pt_follow(run, row, point.row, FLP_LINK_ORDER | FLP_LINK_INFERRED);
    else if (run->nodes.at[point.row].id < run->nodes.at[row].id)
        flp_pt_link(run, row, point.row, FLP_LINK_LAUNCH | FLP_LINK_INFERRED);
}

/* backward() hands over to the autograd thread, and blocks. So that thread works in bursts, each
 * within one gap between the points of the forward thread. */
static void link_bursts(struct flp_pt_run *run, const struct thread *forward,
                        const struct thread *autograd)
{
    const struct point *points = autograd->points.at;
    for (size_t at = 0; at < autograd->points.count;) {
        const size_t next = points_until(run, forward, time_of(run, points[at]));
        if (next > 0 && owner_of(run, points[at]) == FLP_PT_NONE)
            start_after(run, points[at].row, forward->points.at[next - 1]);
        if (next == forward->points.count)
            return;
        const struct point resumed = forward->points.at[next];
        at = points_until(run, autograd, time_of(run, resumed));
        if (points[at - 1].is_end && run->nodes.at[points[at - 1].row].parent == FLP_PT_NONE &&
            may_have_waited(run, resumed))
            wait_for(run, resumed, points[at - 1].row);
    }
}

/* The thread stood still until just after the exchange ended, or did nothing between asking for it
 * and its end. False if it shows no sign of having waited. */
static bool link_waiter(struct flp_pt_run *run, const struct thread *thread, uint32_t exchange)
{
    const int64_t end = flp_pt_end(run, exchange);
    const uint32_t request = flp_pt_talk(run, exchange)->request;
    size_t next = points_until(run, thread, end);
    if (request != FLP_PT_NONE && end <= flp_pt_end(run, request))
        next = points_until(run, thread, flp_pt_end(run, request));
    if (next == 0 || next == thread->points.count || !may_have_waited(run, thread->points.at[next]))
        return false;
    const struct point before = thread->points.at[next - 1], after = thread->points.at[next];
    const bool was_released = time_of(run, after) - end < end - time_of(run, before);
    return (was_released || before.row == request) && wait_for(run, after, exchange);
}

static bool is_of_gradients(struct flp_pt_run *run, uint32_t exchange)
{
    const uint32_t request = flp_pt_talk(run, exchange)->request;
    return request != FLP_PT_NONE &&
           flp_pt_meaning_of(run, run->nodes.at[request].parent) == FLP_PT_BACKWARD;
}

static const struct thread *asker_of(const struct threads *threads, uint32_t exchange)
{
    const uint32_t request = flp_pt_talk(threads->run, exchange)->request;
    const struct flp_map_entry *entry =
        request == FLP_PT_NONE
            ? NULL
            : flp_map_find(&threads->all.index, (uint64_t)flp_pt_track(threads->run, request) + 1);
    return entry ? &threads->all.at[entry->index] : threads->forward;
}

/* Gradients that were exchanged in good time held nothing up, but the optimizer needs them. */
static void link_exchanges(const struct threads *threads, const struct flp_pt_trace *trace)
{
    struct flp_pt_run *run = threads->run;
    FLP_ARRAY(uint32_t) gradients = { 0 };
    for (size_t i = 0; i < trace->nodes.count; i++) {
        const uint32_t row = trace->nodes.at[i];
        const enum flp_pt_meaning meaning = flp_pt_meaning_of(run, row);
        while (meaning == FLP_PT_OPTIMIZER && gradients.count)
            wait_for(run, (struct point){ row, false }, gradients.at[--gradients.count]);
        if (meaning != FLP_PT_HOST_EXCHANGE || run->nodes.at[row].role != FLP_NODE_EXCHANGE)
            continue;
        const struct thread *asker = asker_of(threads, row);
        const bool is_inline =
            !flp_pt_is_detached(run, row) && run->nodes.at[row].parent != FLP_PT_NONE;
        if (!is_inline && !link_waiter(run, asker, row) &&
            (asker == threads->forward || !link_waiter(run, threads->forward, row)) &&
            is_of_gradients(run, row))
            flp_pt_append(run, &gradients, row);
    }
    free(gradients.at);
}

static bool has_handoffs(struct flp_pt_run *run, const struct flp_pt_trace *trace)
{
    for (size_t i = 0; i < trace->nodes.count; i++) {
        const enum flp_pt_meaning meaning = flp_pt_meaning_of(run, trace->nodes.at[i]);
        if (meaning == FLP_PT_BACKWARD || meaning == FLP_PT_HOST_EXCHANGE)
            return true;
    }
    return false;
}

void flp_pt_link_threads(struct flp_pt_run *run, const struct flp_pt_trace *trace)
{
    struct threads threads = { .run = run };
    if (has_handoffs(run, trace))
        gather_points(&threads, trace);
    for (size_t i = 0; !run->failed && i < threads.all.count; i++) {
        struct thread *thread = &threads.all.at[i];
        if (!thread->is_autograd && (!threads.forward || thread->weight > threads.forward->weight))
            threads.forward = thread;
    }
    if (threads.forward)
        link_exchanges(&threads, trace);
    for (size_t i = 0; i < threads.all.count; i++) {
        if (threads.forward && threads.all.at[i].is_autograd)
            link_bursts(run, threads.forward, &threads.all.at[i]);
    }
    for (size_t i = 0; i < threads.all.count; i++)
        free(threads.all.at[i].points.at);
    flp_keyed_free(&threads.all);
}
