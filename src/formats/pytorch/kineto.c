/* Listens in while a Kineto trace is gathered as trace events, and notes which rows are nodes. */
#include "formats/pytorch/run.h"
#include "formats/pytorch/snippet.h"

/* `distributedInfo` lists every rank of every group. */
#define MAX_HEADER_BYTES ((size_t)64 << 20)

static struct flp_pt_origin *current_origin(const struct flp_pt_run *run)
{
    return &run->traces.at[run->traces.count - 1].origin;
}

static const struct flp_te_keys *wants_args(struct flp_te_listener *self,
                                            const struct flp_te_event *so_far)
{
    static const struct flp_te_keys of_operator = {
        3,
        { FLP_BYTES("External id"), FLP_BYTES("Record function id"), FLP_BYTES("Sequence number") }
    };
    static const struct flp_te_keys of_launch = { 1, { FLP_BYTES("correlation") } };
    struct flp_pt_run *run = (struct flp_pt_run *)self;
    const enum flp_pt_category category = flp_pt_category(run, so_far->cat);
    if (run->plain.wants_args(self, so_far) || !so_far->name || !so_far->cat ||
        category == FLP_PT_SYNC || flp_pt_is_communication(flp_pt_meaning(run, so_far->name)))
        return &flp_te_all_keys;
    if (category == FLP_PT_COVER)
        return NULL;
    return flp_pt_is_operator(category) ? &of_operator : &of_launch;
}

static void take_sync(struct flp_pt_run *run, uint32_t row, struct flp_bytes all_args)
{
    struct flp_pt_sync *sync = flp_keyed_get(&run->syncs, (uint64_t)row + 1);
    if (!flp_pt_got(run, sync))
        return;
    sync->awaited_record = FLP_UNKNOWN;
    struct flp_cursor args = flp_cursor_over(all_args);
    for (struct flp_te_arg arg; flp_te_next_arg(&args, &arg);) {
        const int64_t number = flp_pt_number(arg.value.text);
        if (number != FLP_UNKNOWN && flp_is_word(arg.key, "stream"))
            sync->stream = flp_pt_symbol(run, arg.value.text);
        else if (number != FLP_UNKNOWN && flp_is_word(arg.key, "wait_on_stream"))
            sync->awaited_stream = flp_pt_symbol(run, arg.value.text);
        else if (flp_is_word(arg.key, "wait_on_cuda_event_record_corr_id"))
            sync->awaited_record = number;
    }
}

static void note_origin(struct flp_pt_run *run, const struct flp_te_event *event,
                        enum flp_pt_category category)
{
    struct flp_pt_origin *origin = current_origin(run);
    if (origin->pid == FLP_UNKNOWN && (flp_pt_is_operator(category) || category == FLP_PT_CALL))
        origin->pid = flp_pt_number(flp_te_text(&run->te, event->pid));
    if (flp_pt_is_operator(category))
        flp_pt_note_operator(run, origin, event->name);
}

static void take_node(struct flp_pt_run *run, uint32_t row, const struct flp_te_event *event,
                      enum flp_pt_category category)
{
    const bool is_operator = flp_pt_is_operator(category);
    int64_t serial = FLP_UNKNOWN, record = 0, sequence = -1;
    struct flp_cursor args = flp_cursor_over(event->args);
    for (struct flp_te_arg arg; flp_te_next_arg(&args, &arg);) {
        if (is_operator ? flp_is_word(arg.key, "External id") : flp_is_word(arg.key, "correlation"))
            serial = flp_pt_number(arg.value.text);
        else if (flp_is_word(arg.key, "Record function id"))
            record = flp_pt_number(arg.value.text);
        else if (flp_is_word(arg.key, "Sequence number"))
            sequence = FLP_MAX(flp_pt_number(arg.value.text), -1);
    }
    struct flp_pt_node *node = flp_pt_add_node(run, row, serial);
    if (!node)
        return;
    node->record = (uint32_t)record;
    node->sequence = (uint32_t)sequence + 1;
    if (category == FLP_PT_SYNC) {
        take_sync(run, row, event->args);
    } else if (flp_pt_is_communication(flp_pt_meaning(run, event->name))) {
        const struct flp_pt_terms terms = flp_pt_terms_of(
            &run->te.listener.symbols, flp_te_text(&run->te, event->name), event->args);
        flp_pt_tell(run, row, &terms);
    }
}

static enum flp_status on_event(struct flp_te_listener *self, const struct flp_te_event *event,
                                struct flp_error *err)
{
    struct flp_pt_run *run = (struct flp_pt_run *)self;
    const uint32_t row = run->te.rows.count;
    const enum flp_status status = run->plain.event(self, event, err);
    if (status != FLP_OK || event->phase != 'X' || event->dur < 0 || run->te.rows.count == row)
        return status;
    const enum flp_pt_category category = flp_pt_category(run, event->cat);
    flp_pt_mark(run, row, category);
    note_origin(run, event, category);
    if (category != FLP_PT_COVER && run->wants_nodes)
        take_node(run, row, event, category);
    return run->failed ? flp_fail_memory(err) : FLP_OK;
}

static void take_distributed_info(struct flp_pt_run *run, struct flp_bytes info)
{
    const int64_t rank = flp_pt_number(flp_pt_member(info, "rank"));
    current_origin(run)->rank = rank < FLP_MAX_RANKS ? rank : FLP_UNKNOWN;
    run->overview.world_size =
        FLP_MAX(run->overview.world_size, flp_pt_number(flp_pt_member(info, "world_size")));
    flp_pt_note_groups(run, current_origin(run), flp_pt_member(info, "pg_config"));
}

static enum flp_status on_metadata(struct flp_te_listener *self, const struct flp_te_arg *member,
                                   struct flp_error *err)
{
    struct flp_pt_run *run = (struct flp_pt_run *)self;
    if (flp_is_word(member->key, "distributedInfo"))
        take_distributed_info(run, member->value.text);
    else if (flp_is_word(member->key, "host_name"))
        current_origin(run)->machine = flp_pt_symbol(run, member->value.text);
    return member->value.kind == FLP_JSON_STRING ||
                   member->value.text.size <= run->plain.max_metadata_bytes
               ? run->plain.metadata(self, member, err)
               : FLP_OK;
}

static enum flp_status on_trace(struct flp_te_listener *self, struct flp_error *err)
{
    struct flp_pt_run *run = (struct flp_pt_run *)self;
    const enum flp_status status = flp_pt_begin_trace(run, err);
    if (status == FLP_OK)
        flp_pt_origin_init(run, current_origin(run));
    return status;
}

void flp_pt_listen(struct flp_pt_run *run)
{
    struct flp_te_listener *listener = &run->te.listener;
    run->plain = *listener;
    listener->trace = on_trace;
    listener->event = on_event;
    listener->metadata = on_metadata;
    if (run->wants_nodes)
        listener->wants_args = wants_args;
    listener->max_metadata_bytes = MAX_HEADER_BYTES;
}
