/* The calls that record an event: each is one record in the thread's ring. */
#include "base/text.h"
#include "record/process.h"
#include "record/ring.h"

#include <flowprof/flowprof.h>

/* Threads take ids in batches, so that they do not fight over one cache line. */
#define IDS_PER_BATCH 64

static uint64_t new_id(void)
{
    struct flp_ring *ring = &flp_ring;
    if (ring->spare_ids == 0) {
        ring->next_id = flp_process_take_ids(IDS_PER_BATCH);
        ring->spare_ids = IDS_PER_BATCH;
    }
    ring->spare_ids--;
    return ring->next_id++;
}

static FLP_ALWAYS_INLINE void emit_for_item(enum flp_record_type type, uint32_t id, flp_item item)
{
    if (item)
        flp_ring_emit(type, id, 1, item, 0, 0);
}

flp_item flp_record_born(flp_stage source)
{
    const flp_item item = new_id();
    emit_for_item(FLP_RECORD_BORN, source, item);
    return item;
}

flp_item flp_record_born_due(flp_stage source, int64_t due_ns)
{
    const flp_item item = new_id();
    flp_ring_emit(FLP_RECORD_BORN_DUE, source, 2, item, (uint64_t)due_ns, 0);
    return item;
}

flp_item flp_record_derive(const flp_item *parents, size_t count)
{
    flp_item item = 0;
    for (size_t i = 0; parents && i < count; i++) {
        if (!parents[i])
            continue;
        if (!item)
            item = new_id();
        if (count == 1)
            flp_ring_emit(FLP_RECORD_DERIVED, 0, 2, item, parents[i], 0);
        else
            flp_ring_emit(FLP_RECORD_JOINED, 0, 3, item, parents[i], i);
    }
    return item;
}

flp_item flp_record_derive_part(flp_item whole, uint32_t index)
{
    const flp_item item = whole ? new_id() : 0;
    if (item)
        flp_ring_emit(FLP_RECORD_PARTED, 0, 3, item, whole, index);
    return item;
}

void flp_record_send(flp_stream stream, flp_item item)
{
    emit_for_item(FLP_RECORD_SENT, stream, item);
}

void flp_record_receive(flp_stream stream, flp_item item)
{
    emit_for_item(FLP_RECORD_RECEIVED, stream, item);
}

void flp_record_done(flp_stage sink, flp_item item)
{
    emit_for_item(FLP_RECORD_DONE, sink, item);
}

void flp_record_drop(flp_place where, flp_item item, enum flp_drop_reason reason)
{
    flp_ring_emit(FLP_RECORD_DROPPED, where, 3, item, 0, reason);
}

void flp_record_release(flp_item item)
{
    emit_for_item(FLP_RECORD_RELEASED, 0, item);
}

void flp_record_begin(flp_stage stage, flp_item item)
{
    if (item)
        flp_ring_emit(FLP_RECORD_BEGIN, stage, 1, item, 0, 0);
    else
        flp_ring_emit(FLP_RECORD_BEGIN, stage, 0, 0, 0, 0);
}

void flp_record_begin_kind(flp_stage stage, flp_item item, enum flp_span_kind kind)
{
    flp_ring_emit(FLP_RECORD_BEGIN, stage, 3, item, 0, kind);
}

void flp_record_end(void)
{
    flp_ring_emit(FLP_RECORD_END, 0, 0, 0, 0, 0);
}

void flp_record_worked(flp_stage stage, flp_item item, uint64_t ns)
{
    flp_ring_emit(FLP_RECORD_WORKED, stage, 2, item, ns, 0);
}

flp_async flp_record_async_begin(flp_stage stage, flp_item item)
{
    const flp_async span = new_id();
    flp_ring_emit(FLP_RECORD_ASYNC_BEGIN, stage, 2, item, span, 0);
    return span;
}

void flp_record_async_end(flp_async span)
{
    if (span)
        flp_ring_emit(FLP_RECORD_ASYNC_END, 0, 2, 0, span, 0);
}

void flp_record_wait(enum flp_wait_reason reason, flp_place on)
{
    flp_ring_emit(FLP_RECORD_WAIT, on, 3, 0, 0, reason);
}

void flp_record_resume(void)
{
    flp_ring_emit(FLP_RECORD_RESUME, 0, 0, 0, 0, 0);
}

void flp_record_waited(enum flp_wait_reason reason, flp_place on, uint64_t ns)
{
    flp_ring_emit(FLP_RECORD_WAITED, on, 3, 0, ns, reason);
}

void flp_record_attribute_int(flp_key key, int64_t value)
{
    flp_ring_emit(FLP_RECORD_INT, key, 2, 0, (uint64_t)value, 0);
}

void flp_record_attribute_real(flp_key key, double value)
{
    flp_ring_emit(FLP_RECORD_REAL, key, 2, 0, flp_real_to_bits(value), 0);
}

void flp_record_attribute_text(flp_key key, const char *value)
{
    const struct flp_bytes text = flp_text_prefix(value, FLP_RECORD_MAX_TEXT);
    uint64_t words[FLP_RECORD_MAX_WORDS] = { text.size };
    memcpy(words + 1, text.data, text.size);
    flp_ring_write(FLP_RECORD_TEXT, key, words, 1 + (uint32_t)(text.size + 7) / 8);
}

void flp_record_counter(flp_key counter, double value)
{
    flp_ring_emit(FLP_RECORD_COUNTER, counter, 2, 0, flp_real_to_bits(value), 0);
}

void flp_record_sample_cpu(void)
{
    flp_ring_emit(FLP_RECORD_CPU, 0, 2, 0, (uint64_t)flp_clock_ns(CLOCK_THREAD_CPUTIME_ID), 0);
}
