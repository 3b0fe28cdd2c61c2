/* Links the hops of each flow, binds them to spans, and names the sinks. */
#include "formats/trace_event/run.h"

#include <stdlib.h>

/* Flows of one name that end in more kinds of span are told apart by category instead, or each of a
 * program's kernels would be a path of its own. */
#define MAX_NAMED_SINKS 4

struct lane {
    FLP_ARRAY(uint32_t) open;
    uint32_t latest_outermost; /* the first span to begin when the latest did */
    uint32_t waiting;          /* hops that bind to the next span; a list by `next_waiting` */
};

struct sinks {
    uint32_t names[MAX_NAMED_SINKS + 1];
    uint32_t count;
};

struct linking {
    struct flp_te_run *run;
    struct lane *lanes;             /* by thread */
    struct flp_map latest_hops;     /* by the key of each flow that can go on */
    FLP_ARRAY(struct sinks) sinks;  /* by a flow's name */
    FLP_ARRAY(uint32_t) catch_alls; /* by category */
};

/* The innermost span that lasts until `time` or longer. */
static uint32_t open_at(const struct flp_spans *rows, struct lane *lane, int64_t time)
{
    while (lane->open.count && rows->end[lane->open.at[lane->open.count - 1]] < time)
        lane->open.count--;
    return lane->open.count ? lane->open.at[lane->open.count - 1] : FLP_TE_NONE;
}

static bool take_span(struct linking *linking, uint32_t row)
{
    const struct flp_spans *rows = &linking->run->rows;
    struct flp_te_hop *hops = linking->run->hops.at;
    struct lane *lane = &linking->lanes[rows->track[row]];
    for (; lane->waiting != FLP_TE_NONE; lane->waiting = hops[lane->waiting].next_waiting)
        hops[lane->waiting].span = row;
    if (lane->latest_outermost == FLP_TE_NONE ||
        rows->start[lane->latest_outermost] != rows->start[row])
        lane->latest_outermost = row;
    open_at(rows, lane, rows->start[row] + 1);
    uint32_t *slot = flp_array_push(&lane->open);
    if (slot)
        *slot = row;
    return slot != NULL;
}

static void bind_to_span(struct linking *linking, struct flp_te_hop *hop, uint32_t row)
{
    const struct flp_spans *rows = &linking->run->rows;
    struct lane *lane = &linking->lanes[rows->track[row]];
    if (!hop->binds_next) {
        hop->span = open_at(rows, lane, rows->start[row]);
    } else if (lane->latest_outermost != FLP_TE_NONE &&
               rows->start[lane->latest_outermost] == rows->start[row]) {
        hop->span = lane->latest_outermost;
    } else {
        hop->next_waiting = lane->waiting;
        lane->waiting = (uint32_t)rows->data[row];
    }
}

/* Items are linear, so each further receiver gets its own, which leaves from a copy of the sending
 * hop. Gives that copy, or FLP_TE_NONE for want of memory. */
static uint32_t add_branch(struct flp_te_run *run, uint32_t sender, uint32_t row)
{
    struct flp_te_hop *copy = flp_array_push(&run->hops);
    if (!copy)
        return FLP_TE_NONE;
    *copy = run->hops.at[sender];
    copy->item = row;
    return run->hops.at[sender].branch = (uint32_t)(run->hops.count - 1);
}

/* Makes the row's hop the next after `latest`, or after the sender of that if it was a finish. */
static bool continue_flow(struct flp_te_run *run, uint32_t latest, uint32_t row)
{
    const uint32_t previous = run->hops.at[latest].role == FLP_TE_FINISH
                                  ? add_branch(run, run->hops.at[latest].previous, row)
                                  : latest;
    if (previous == FLP_TE_NONE)
        return false;
    struct flp_te_hop *hop = &run->hops.at[run->rows.data[row]], *before = &run->hops.at[previous];
    hop->previous = previous;
    hop->first = before->first;
    hop->item = before->item;
    hop->is_last = true;
    before->is_last = false;
    before->to = run->rows.track[row];
    return true;
}

/* Ids are reused, and some flows are never finished, so a start always begins a new flow. */
static bool take_hop(struct linking *linking, uint32_t row)
{
    struct flp_te_run *run = linking->run;
    struct flp_te_hop *hop = &run->hops.at[run->rows.data[row]];
    const uint64_t key = flp_te_key_in_group(run, row, hop->key);
    struct flp_map_entry *latest = flp_map_find(&linking->latest_hops, key);
    if (!latest && hop->role >= FLP_TE_STEP) {
        run->oddities[FLP_TE_STRAY_HOP]++;
        run->rows.kind[row] = FLP_TE_NOTHING;
        return true;
    }
    hop->first = hop->item = row;
    hop->previous = hop->branch = hop->to = hop->held_on = FLP_TE_NONE;
    if (!hop->is_anchored)
        bind_to_span(linking, hop, row);
    const bool frees_id = hop->role == FLP_TE_FINISH && !hop->may_fan_out;
    if (latest && hop->role == FLP_TE_START)
        run->oddities[FLP_TE_REUSED_FLOW_ID] += run->hops.at[latest->index].role != FLP_TE_FINISH;
    else if (latest && !continue_flow(run, (uint32_t)latest->index, row))
        return false;
    if (frees_id) {
        flp_map_remove(&linking->latest_hops, latest);
        return true;
    }
    latest = flp_map_insert(&linking->latest_hops, key);
    if (latest)
        latest->index = run->rows.data[row];
    return latest != NULL;
}

static bool link_and_bind(struct linking *linking)
{
    const struct flp_spans *rows = &linking->run->rows;
    for (size_t i = 0; i < linking->run->threads.count; i++)
        linking->lanes[i].latest_outermost = linking->lanes[i].waiting = FLP_TE_NONE;
    bool ok = true;
    for (size_t i = 0; ok && i < rows->count; i++) {
        const uint32_t row = rows->order[i];
        if (rows->kind[row] == FLP_TE_HOP)
            ok = take_hop(linking, row);
        else if (rows->kind[row] >= FLP_TE_SPAN && rows->kind[row] <= FLP_TE_CLOSING)
            ok = take_span(linking, row);
    }
    return ok;
}

static void note_sink(struct sinks *sinks, uint32_t name)
{
    for (uint32_t i = 0; i < sinks->count; i++)
        if (sinks->names[i] == name)
            return;
    if (sinks->count < FLP_COUNT(sinks->names))
        sinks->names[sinks->count++] = name;
}

/* The symbol of "(any kernel)" for the name of a kernel; 0 for want of memory. */
static uint32_t catch_all_for(struct linking *linking, uint32_t name)
{
    struct flp_te_run *run = linking->run;
    const uint32_t category = run->categories.at[name];
    if (!flp_array_cover(&linking->catch_alls, category))
        return 0;
    uint32_t *symbol = &linking->catch_alls.at[category];
    if (*symbol == 0) {
        run->text.size = 0;
        flp_put_bytes(&run->text, flp_bytes_of("(any "));
        flp_put_bytes(&run->text, category ? flp_te_text(run, category) : flp_bytes_of("span"));
        flp_put_bytes(&run->text, flp_bytes_of(")"));
        *symbol = flp_symbol_of(&run->listener.symbols, flp_buffer_bytes(&run->text));
    }
    return *symbol;
}

static bool name_sinks(struct linking *linking)
{
    struct flp_te_run *run = linking->run;
    const uint32_t *names = run->rows.name;
    const uint32_t no_span = flp_symbol_of(&run->listener.symbols, flp_bytes_of("(no span)"));
    if (!flp_array_cover(&linking->sinks, run->listener.symbols.entries.count))
        return false;
    struct flp_te_hop *const end = run->hops.at + run->hops.count;
    for (struct flp_te_hop *hop = run->hops.at; hop != end; hop++) {
        hop->sink = hop->span == FLP_TE_NONE ? no_span : names[hop->span];
        if (hop->is_last && hop->span != FLP_TE_NONE)
            note_sink(&linking->sinks.at[names[hop->first]], hop->sink);
    }
    for (struct flp_te_hop *hop = run->hops.at; hop != end; hop++) {
        if (!hop->is_last || hop->span == FLP_TE_NONE ||
            linking->sinks.at[names[hop->first]].count <= MAX_NAMED_SINKS)
            continue;
        hop->sink = catch_all_for(linking, hop->sink);
        if (hop->sink == 0)
            return false;
    }
    return !run->text.failed && !run->listener.symbols.failed;
}

bool flp_te_link_flows(struct flp_te_run *run)
{
    if (run->hops.count == 0)
        return true;
    struct linking linking = { .run = run,
                               .lanes = calloc(run->threads.count, sizeof *linking.lanes) };
    const bool ok = linking.lanes && link_and_bind(&linking) && name_sinks(&linking);
    for (size_t i = 0; linking.lanes && i < run->threads.count; i++)
        free(linking.lanes[i].open.at);
    free(linking.lanes);
    flp_map_free(&linking.latest_hops);
    free(linking.sinks.at);
    free(linking.catch_alls.at);
    return ok;
}

void flp_te_drop_lone_starts(struct flp_te_run *run)
{
    for (size_t i = 0; i < run->hops.count; i++) {
        const struct flp_te_hop *hop = &run->hops.at[i];
        if (hop->role == FLP_TE_START && hop->to == FLP_TE_NONE)
            run->rows.kind[hop->first] = FLP_TE_NOTHING;
    }
}
