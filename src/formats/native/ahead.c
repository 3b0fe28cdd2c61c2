#include "formats/native/ahead.h"

#include "base/thread.h"
#include "formats/native/columns.h"

#include <stdlib.h>

#define LEAST_BYTES ((uint32_t)32 << 10) /* that pay for a thread */
#define MOST_BYTES ((uint32_t)4 << 20)
#define MOST_HOPS 8
#define MOST_EVENTS ((size_t)1 << 17)

static bool decode_events(struct flp_decoded_chunk *slot, struct flp_column_decoder *decoder)
{
    for (size_t count = 1; count; slot->events.count += count) {
        count = FLP_EVENT_BATCH;
        if (slot->events.count + count > MOST_EVENTS ||
            !flp_columns_decode(decoder, slot->events.at + slot->events.count, &count))
            return false;
    }
    return true;
}

static void *decode(void *argument)
{
    struct flp_decoded_chunk *slot = argument;
    struct flp_column_decoder decoder;
    slot->events.count = 0;
    slot->is_sound = flp_array_reserve_raw(&slot->events, MOST_EVENTS) &&
                     flp_chunk_unpack(&slot->unpacker, &slot->header,
                                      flp_buffer_bytes(&slot->stored), NULL) == FLP_OK &&
                     flp_columns_open(&decoder, flp_buffer_bytes(&slot->unpacker.payload),
                                      slot->header.start, slot->header.watermark) &&
                     decode_events(slot, &decoder);
    return NULL;
}

static bool is_worth_it(const struct flp_chunk *chunk, const struct flp_consumer *out)
{
    return chunk->raw_size >= LEAST_BYTES &&
           FLP_MAX(chunk->raw_size, chunk->stored_size) <= MOST_BYTES &&
           flp_chunk_is_plausible(chunk) && flp_consumer_wants(out, chunk->start, chunk->watermark);
}

/* Hops over the tables that the writer repeats between two chunks of events. */
static bool find_events(struct flp_input *in, size_t *distance, struct flp_chunk *chunk)
{
    const size_t furthest = *distance + MOST_BYTES;
    for (int hops = 0; hops < MOST_HOPS && *distance <= furthest; hops++) {
        const size_t payload = *distance + FLP_CHUNK_HEADER_BYTES;
        struct flp_bytes view;
        if (flp_input_peek(in, payload, &view, NULL) != FLP_OK || view.size < payload ||
            !flp_chunk_load(view.data + *distance, chunk))
            return false;
        if (chunk->type == FLP_CHUNK_EVENTS)
            return true;
        *distance = payload + chunk->stored_size;
    }
    return false;
}

/* A failure to read is left for the reader to meet. */
static void begin(struct flp_decoded_chunk *slot, struct flp_input *in, size_t distance,
                  const struct flp_consumer *out)
{
    if (!find_events(in, &distance, &slot->header) || !is_worth_it(&slot->header, out))
        return;
    const size_t payload = distance + FLP_CHUNK_HEADER_BYTES;
    struct flp_bytes view;
    if (flp_input_peek(in, payload + slot->header.stored_size, &view, NULL) != FLP_OK)
        return;
    slot->offset = in->offset + distance;
    slot->stored.size = 0;
    flp_put_bytes(&slot->stored, (struct flp_bytes){ view.data + payload, view.size - payload });
    slot->is_running = slot->stored.size == slot->header.stored_size &&
                       flp_thread_start(&slot->thread, decode, slot) == 0;
}

static bool finish(struct flp_decoded_chunk *slot)
{
    const bool was_running = slot->is_running;
    if (was_running)
        pthread_join(slot->thread, NULL);
    slot->is_running = false;
    return was_running && slot->is_sound;
}

struct flp_decoded_chunk *flp_read_ahead_step(struct flp_read_ahead *ahead, struct flp_input *in,
                                              const struct flp_chunk *chunk,
                                              const struct flp_consumer *out)
{
    struct flp_decoded_chunk *earlier = &ahead->slots[ahead->latest];
    ahead->latest ^= 1;
    begin(&ahead->slots[ahead->latest], in, FLP_CHUNK_HEADER_BYTES + (size_t)chunk->stored_size,
          out);
    return finish(earlier) && earlier->offset == in->offset ? earlier : NULL;
}

void flp_read_ahead_free(struct flp_read_ahead *ahead)
{
    for (struct flp_decoded_chunk *slot = ahead->slots;
         slot < ahead->slots + FLP_COUNT(ahead->slots); slot++) {
        finish(slot);
        free(slot->events.at);
        flp_buffer_free(&slot->stored);
        flp_unpacker_free(&slot->unpacker);
    }
}
