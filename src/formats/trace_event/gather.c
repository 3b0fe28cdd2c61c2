/* What each phase means: turns the parser's events into rows. */
#include "formats/json/decimal.h"
#include "formats/timeline/marks.h"
#include "formats/trace_event/run.h"
#include "model/features.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

/* The categories with which flowprof's own writer marks what is no ordinary span. */
#define OWN_PREFIX "flowprof."

/* An event on its way to becoming rows. */
struct arrival {
    struct flp_te_run *run;
    const struct flp_te_event *event;
    uint32_t thread;
    struct flp_error *err;
};

static FLP_ALWAYS_INLINE enum flp_status add_row(const struct arrival *in, unsigned kind,
                                                 int64_t end, uint64_t data)
{
    const struct flp_span_row row = { in->event->ts,   end,          data, in->thread,
                                      in->event->name, (uint8_t)kind };
    return flp_spans_add(&in->run->rows, row, in->err);
}

uint64_t flp_te_keep_attributes(struct flp_te_run *run, struct flp_bytes args)
{
    static const uint8_t no_more[8];
    struct flp_buffer *attributes = &run->attributes;
    if (!run->keeps_attributes || args.size == 0)
        return 0;
    if (attributes->size == 0)
        flp_put_varint(attributes, 0);
    const uint64_t offset = attributes->size;
    flp_put_bytes(attributes, (struct flp_bytes){ no_more, sizeof no_more });
    flp_put_sized(attributes, args);
    return offset;
}

static FLP_ALWAYS_INLINE uint64_t keep_attributes(const struct arrival *in)
{
    return flp_te_keep_attributes(in->run, in->event->args);
}

static struct flp_bytes find_arg(const struct flp_te_event *event, const char *key)
{
    struct flp_cursor args = flp_cursor_over(event->args);
    for (struct flp_te_arg arg; flp_te_next_arg(&args, &arg);)
        if (flp_is_word(arg.key, key) && arg.value.kind != FLP_JSON_NULL)
            return arg.value.text;
    return flp_bytes_of("");
}

static uint64_t key_of_id(const struct flp_te_event *event)
{
    const uint64_t key = flp_te_mix(event->id, flp_map_pair(event->cat, event->scope));
    return flp_te_mix(key, event->id_is_local ? event->pid + 1 : 0);
}

static bool is_flow_phase(uint8_t phase)
{
    return phase == 's' || phase == 't' || phase == 'f';
}

static enum flp_status add_hop(const struct arrival *in, uint64_t key, enum flp_te_role role,
                               uint32_t anchor)
{
    struct flp_te_run *run = in->run;
    struct flp_te_hop *hop = flp_array_push(&run->hops);
    if (!hop)
        return flp_fail_memory(in->err);
    *hop = (struct flp_te_hop){
        .key = key,
        .span = anchor,
        .is_anchored = anchor != FLP_TE_NONE,
        .role = (uint8_t)role,
        .may_fan_out = !is_flow_phase(in->event->phase),
        .binds_next = in->event->phase == 'f' && !in->event->binds_enclosing,
    };
    return add_row(in, FLP_TE_HOP, FLP_SPAN_POINT(role), run->hops.count - 1);
}

/* A flow event that follows a span with the same start means that span, even if others share it. */
static uint32_t anchor_of_flow(const struct arrival *in)
{
    const struct flp_te_run *run = in->run;
    const uint32_t last = run->rows.count - 1;
    if (run->rows.count == run->part.first_row || run->rows.start[last] != in->event->ts ||
        run->rows.track[last] != in->thread)
        return FLP_TE_NONE;
    const enum flp_te_kind kind = flp_te_kind_of(run, last);
    if (kind == FLP_TE_HOP)
        return run->hops.at[run->rows.data[last]].span;
    return kind <= FLP_TE_CLOSING || kind == FLP_TE_BEGIN ? last : FLP_TE_NONE;
}

static enum flp_status take_flow(const struct arrival *in, enum flp_te_role role)
{
    if (!in->event->has_id) {
        in->run->oddities[FLP_TE_STRAY_HOP]++;
        return FLP_OK;
    }
    return add_hop(in, flp_te_mix(key_of_id(in->event), in->event->name), role, anchor_of_flow(in));
}

static bool note_category(const struct arrival *in)
{
    uint32_t *category = flp_array_slot(&in->run->categories, in->event->name);
    if (category && !*category)
        *category = in->event->cat;
    return category != NULL;
}

/* A span or an instant, which may carry a flow of its own. */
static enum flp_status take_slice(const struct arrival *in, unsigned kind, int64_t end)
{
    const struct flp_te_event *event = in->event;
    if (!note_category(in))
        return flp_fail_memory(in->err);
    const enum flp_status status = add_row(in, kind, end, keep_attributes(in));
    if (status != FLP_OK || !event->has_bind_id || !(event->flow_in || event->flow_out))
        return status;
    const enum flp_te_role role = !event->flow_in   ? FLP_TE_START
                                  : event->flow_out ? FLP_TE_RELAY
                                                    : FLP_TE_FINISH;
    return add_hop(in, flp_te_mix(event->bind_id, 0), role, in->run->rows.count - 1);
}

static uint64_t wait_reason(struct flp_bytes name)
{
    for (uint32_t reason = 0; reason <= FLP_WAIT_LOCK; reason++)
        if (flp_is_word(name, flp_wait_reason_name(reason)))
            return reason;
    return FLP_WAIT_OTHER;
}

static enum flp_status take_own(const struct arrival *in, struct flp_bytes category, int64_t end)
{
    if (flp_is_word(category, OWN_PREFIX "wait"))
        return add_row(in, FLP_TE_WAIT, end, wait_reason(find_arg(in->event, "reason")));
    if (flp_is_word(category, OWN_PREFIX "gap")) {
        uint64_t lost = 0;
        flp_decimal_unsigned(find_arg(in->event, "lost_events"), &lost);
        return add_row(in, FLP_TE_GAP, end, lost);
    }
    if (flp_is_word(category, OWN_PREFIX "async"))
        return take_slice(in, FLP_TE_SPAN | FLP_SPAN_DETACHED, end);
    if (flp_is_word(category, OWN_PREFIX "unfinished"))
        return take_slice(in, FLP_TE_SPAN | FLP_SPAN_DETACHED, FLP_SPAN_UNENDED);
    return take_slice(in,
                      flp_is_word(category, OWN_PREFIX "open")    ? FLP_TE_OPENING
                      : flp_is_word(category, OWN_PREFIX "close") ? FLP_TE_CLOSING
                                                                  : FLP_TE_SPAN,
                      end);
}

/* Chrome leaves `dur` out of a span that was still open. Such a span cannot be placed among others,
 * since nothing tells which of them were inside it. */
static enum flp_status take_complete(const struct arrival *in)
{
    if (in->event->dur < 0) {
        in->run->oddities[FLP_TE_NO_DURATION]++;
        return take_slice(in, FLP_TE_SPAN | FLP_SPAN_DETACHED, FLP_SPAN_UNENDED);
    }
    const int64_t end = in->event->ts + in->event->dur;
    if (end >= FLP_TE_TIME_LIMIT)
        return flp_fail(in->err, FLP_ERR_FORMAT, "this span ends over 73 years after time 0");
    const struct flp_bytes category = flp_te_text(in->run, in->event->cat);
    return flp_begins_with(category, OWN_PREFIX) ? take_own(in, category, end)
                                                 : take_slice(in, FLP_TE_SPAN, end);
}

static enum flp_status take_async(const struct arrival *in, enum flp_te_kind kind)
{
    struct flp_te_async_mark *mark = flp_array_push(&in->run->async_marks);
    if (!mark || !note_category(in))
        return flp_fail_memory(in->err);
    mark->key = key_of_id(in->event);
    mark->attributes = keep_attributes(in);
    return add_row(in, kind, FLP_SPAN_POINT(0), in->run->async_marks.count - 1);
}

/* "name[id] key", without the parts that tell nothing. */
static uint32_t series_name(const struct arrival *in, struct flp_bytes key)
{
    struct flp_buffer *text = &in->run->text;
    text->size = 0;
    flp_put_bytes(text, flp_te_text(in->run, in->event->name));
    char id[32];
    if (in->event->has_id && in->event->id) {
        snprintf(id, sizeof id, "[%" PRIu64 "]", in->event->id);
        flp_put_bytes(text, flp_bytes_of(id));
    }
    if (key.size && !flp_is_word(key, "value")) {
        flp_put_bytes(text, flp_bytes_of(text->size ? " " : ""));
        flp_put_bytes(text, key);
    }
    return flp_symbol_of(&in->run->listener.symbols, flp_buffer_bytes(text));
}

static enum flp_status take_counter(const struct arrival *in)
{
    enum flp_status status = FLP_OK;
    struct flp_cursor args = flp_cursor_over(in->event->args);
    for (struct flp_te_arg arg; status == FLP_OK && flp_te_next_arg(&args, &arg);) {
        double value;
        if (!flp_decimal_real(arg.value.text, &value) || !isfinite(value))
            continue;
        const struct flp_span_row row = {
            in->event->ts, FLP_SPAN_POINT(0),        flp_real_to_bits(value),
            in->thread,    series_name(in, arg.key), FLP_TE_COUNTER
        };
        status = flp_spans_add(&in->run->rows, row, in->err);
    }
    return status;
}

static void take_naming(const struct arrival *in)
{
    struct flp_te_run *run = in->run;
    struct flp_te_thread *thread = &run->threads.at[in->thread];
    struct flp_te_thread *process = &run->threads.at[thread->process];
    const struct flp_bytes what = flp_te_text(run, in->event->name);
    if (flp_is_word(what, "thread_name"))
        thread->name = flp_symbol_of(&run->listener.symbols, find_arg(in->event, "name"));
    else if (flp_is_word(what, "process_name"))
        process->name = flp_symbol_of(&run->listener.symbols, find_arg(in->event, "name"));
    else if (flp_is_word(what, "process_labels"))
        process->labels = flp_symbol_of(&run->listener.symbols, find_arg(in->event, "labels"));
}

static enum flp_status take_timed(const struct arrival *in)
{
    switch (in->event->phase) {
    case 'X':
        return take_complete(in);
    case 'B':
        return take_slice(in, FLP_TE_BEGIN, FLP_SPAN_UNENDED);
    case 'E':
        return add_row(in, FLP_TE_END, FLP_SPAN_POINT(0), keep_attributes(in));
    case 'b':
    case 'S':
        return take_async(in, FLP_TE_ASYNC_BEGIN);
    case 'e':
    case 'F':
        return take_async(in, FLP_TE_ASYNC_END);
    case 's':
        return take_flow(in, FLP_TE_START);
    case 't':
        return take_flow(in, FLP_TE_STEP);
    case 'f':
        return take_flow(in, FLP_TE_FINISH);
    case 'C':
        return take_counter(in);
    default: /* instants, marks, async steps, samples, objects, and whatever is added next */
        return take_slice(in, FLP_TE_INSTANT, FLP_SPAN_POINT(0));
    }
}

static enum flp_status on_event(struct flp_te_listener *self, const struct flp_te_event *event,
                                struct flp_error *err)
{
    struct flp_te_run *run = (struct flp_te_run *)self;
    run->phases[event->phase]++;
    if (event->phase == 0)
        return FLP_OK;
    const struct arrival in = { run, event, flp_te_thread_of(run, event->pid, event->tid), err };
    if (in.thread == FLP_TE_NONE)
        return flp_fail_memory(err);
    enum flp_status status = FLP_OK;
    if (event->phase == 'M')
        take_naming(&in);
    else if (event->ts == FLP_UNKNOWN)
        run->oddities[FLP_TE_NO_TIME]++;
    else
        status = take_timed(&in);
    return run->attributes.failed || run->text.failed || self->symbols.failed ? flp_fail_memory(err)
                                                                              : status;
}

static const struct flp_te_keys *wants_args(struct flp_te_listener *self,
                                            const struct flp_te_event *so_far)
{
    const struct flp_te_run *run = (const struct flp_te_run *)self;
    const bool wants_all = run->keeps_attributes || so_far->phase == 0 || so_far->phase == 'C' ||
                           so_far->phase == 'M' ||
                           flp_begins_with(flp_te_text(run, so_far->cat), OWN_PREFIX);
    return wants_all ? &flp_te_all_keys : NULL;
}

static enum flp_status on_metadata(struct flp_te_listener *self, const struct flp_te_arg *member,
                                   struct flp_error *err)
{
    struct flp_te_run *run = (struct flp_te_run *)self;
    /* Only numbers count: flowprof's writer repeats these as strings, beside times of its own. */
    const bool is_number = member->value.kind == FLP_JSON_NUMBER;
    const bool is_clang = is_number && flp_is_word(member->key, "beginningOfTime");
    const bool is_kineto = is_number && flp_is_word(member->key, "baseTimeNanoseconds");
    int64_t ns;
    if ((is_clang || is_kineto) &&
        flp_decimal_scaled(member->value.text, is_clang ? FLP_NS_DIGITS_IN_US : 0, &ns) && ns >= 0)
        run->part.base_ns = ns;
    run->part.is_clang |= is_clang;
    if (flp_is_word(member->key, FLP_FEATURE_EXECUTION))
        return FLP_OK; /* an export keeps the metadata, but not the nodes */
    return flp_catalog_set_metadata(run->catalog, member->key, member->value.text, err);
}

static enum flp_status on_trace(struct flp_te_listener *self, struct flp_error *err)
{
    return flp_te_begin_part((struct flp_te_run *)self, err);
}

void flp_te_run_init(struct flp_te_run *run, struct flp_catalog *catalog, bool keeps_attributes)
{
    *run = (struct flp_te_run){
        .listener = { .trace = on_trace,
                      .event = on_event,
                      .metadata = on_metadata,
                      .wants_args = wants_args,
                      .max_metadata_bytes = FLP_TE_MAX_TEXT_BYTES },
        .catalog = catalog,
        .keeps_attributes = keeps_attributes,
        .base_ns = FLP_UNKNOWN,
        .earliest = INT64_MAX,
        .group.latest = INT64_MIN,
    };
}

void flp_te_run_free(struct flp_te_run *run)
{
    flp_symbols_free(&run->listener.symbols);
    flp_spans_free(&run->rows);
    flp_buffer_free(&run->attributes);
    free(run->async_marks.at);
    free(run->hops.at);
    free(run->threads.at);
    free(run->categories.at);
    free(run->parts.at);
    flp_map_free(&run->part_threads);
    flp_buffer_free(&run->text);
}
