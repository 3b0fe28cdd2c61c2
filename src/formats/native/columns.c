#include "formats/native/columns.h"

/* The byte after the kind says which fields follow. An absent one is 0, or for a track the same. */
enum field {
    HAS_TRACK = 1,
    HAS_SUBJECT = 2,
    HAS_DETAIL = 4,
    HAS_ITEM = 8,
    HAS_VALUE = 16,
    HAS_DATA = 32,
    VALUE_NEAR_ITEM = 64, /* the value is an id too, so it is stored as a difference */
    /* 128 is kept for a later column */
};

#define MAX_SHAPE_BYTES (2 + 3 * 5)

static void reset(struct flp_column_predictor *predictor, int64_t start)
{
    memset(predictor, 0, sizeof *predictor);
    for (size_t i = 0; i < FLP_COUNT(predictor->tracks); i++)
        predictor->tracks[i].time = (uint64_t)start;
}

static FLP_ALWAYS_INLINE struct flp_track_memory *memory_of(struct flp_column_predictor *predictor,
                                                            uint32_t track)
{
    return &predictor->tracks[track % FLP_COUNT(predictor->tracks)];
}

/* A stage takes about as long as it did before, so only the surprise needs storing. */
static FLP_ALWAYS_INLINE uint64_t predicted_time(const struct flp_column_predictor *predictor,
                                                 const struct flp_track_memory *memory)
{
    return memory->time + predictor->delay_after_site[memory->site];
}

static FLP_ALWAYS_INLINE void learn(struct flp_column_predictor *predictor,
                                    struct flp_track_memory *memory, const struct flp_event *event)
{
    uint64_t *estimate = &predictor->delay_after_site[memory->site];
    const uint64_t delay = (uint64_t)event->time - memory->time;
    *estimate = FLP_LIKELY(*estimate) ? *estimate - *estimate / 4 + delay / 4 : delay;
    memory->time = (uint64_t)event->time;
    memory->site = (event->subject * 32 + event->kind) % FLP_COUNT(predictor->delay_after_site);
}

static FLP_ALWAYS_INLINE bool value_is_id(const struct flp_event *event)
{
    return flp_event_is_derivation(event) || event->kind == FLP_EVENT_ASYNC_BEGIN ||
           event->kind == FLP_EVENT_ASYNC_END;
}

/* Local copies of the columns' ends, which the compiler can keep in registers. */
struct pens {
    uint8_t *shape, *time, *item;
    struct flp_track_memory *memory; /* of the latest event's track */
};

/* Returns the fields that it stored. */
static FLP_ALWAYS_INLINE unsigned encode_value(struct flp_column_encoder *encoder,
                                               const struct flp_event *event, uint64_t last_item)
{
    if (event->data) {
        flp_put_sized(&encoder->columns[FLP_COLUMN_DATA],
                      (struct flp_bytes){ event->data, event->value });
        return HAS_DATA;
    }
    const bool near = value_is_id(event);
    flp_put_varint(&encoder->columns[FLP_COLUMN_VALUE],
                   flp_zigzag(event->value - (near ? last_item : 0)));
    return near ? HAS_VALUE | VALUE_NEAR_ITEM : HAS_VALUE;
}

static FLP_ALWAYS_INLINE void encode_one(struct flp_column_encoder *encoder, struct pens *out,
                                         const struct flp_event *event)
{
    struct flp_column_predictor *predictor = &encoder->predictor;
    uint8_t *head = out->shape;
    unsigned fields = 0;
    out->shape += 2;
    if (event->track != predictor->track) {
        fields |= HAS_TRACK;
        predictor->track = event->track;
        out->memory = memory_of(predictor, event->track);
        out->shape = flp_store_varint(out->shape, event->track);
    }
    struct flp_track_memory *memory = out->memory;
    const uint64_t surprise = (uint64_t)event->time - predicted_time(predictor, memory);
    learn(predictor, memory, event);
    out->time = flp_store_varint(out->time, flp_zigzag(surprise));
    if (event->subject) {
        fields |= HAS_SUBJECT;
        out->shape = flp_store_varint(out->shape, event->subject);
    }
    if (FLP_UNLIKELY(event->detail)) {
        fields |= HAS_DETAIL;
        out->shape = flp_store_varint(out->shape, event->detail);
    }
    if (event->item) {
        fields |= HAS_ITEM;
        out->item = flp_store_varint(out->item, flp_zigzag(event->item - memory->item));
        memory->item = event->item;
    }
    if (FLP_UNLIKELY(event->value || event->data))
        fields |= encode_value(encoder, event, memory->item);
    head[0] = (uint8_t)event->kind;
    head[1] = (uint8_t)fields;
}

static uint8_t *room_in(struct flp_buffer *column, size_t size)
{
    return flp_buffer_reserve(column, size) ? column->data + column->size : NULL;
}

bool flp_columns_encode(struct flp_column_encoder *encoder, const struct flp_event *events,
                        size_t count)
{
    struct flp_buffer *columns = encoder->columns;
    if (count == 0)
        return true;
    struct pens out = {
        room_in(&columns[FLP_COLUMN_SHAPE], count * MAX_SHAPE_BYTES),
        room_in(&columns[FLP_COLUMN_TIME], count * FLP_VARINT_MAX_BYTES),
        room_in(&columns[FLP_COLUMN_ITEM], count * FLP_VARINT_MAX_BYTES),
        memory_of(&encoder->predictor, encoder->predictor.track),
    };
    if (!out.shape || !out.time || !out.item)
        return false;
    for (const struct flp_event *event = events; event != events + count; event++)
        encode_one(encoder, &out, event);
    columns[FLP_COLUMN_SHAPE].size = (size_t)(out.shape - columns[FLP_COLUMN_SHAPE].data);
    columns[FLP_COLUMN_TIME].size = (size_t)(out.time - columns[FLP_COLUMN_TIME].data);
    columns[FLP_COLUMN_ITEM].size = (size_t)(out.item - columns[FLP_COLUMN_ITEM].data);
    encoder->count += count;
    return !columns[FLP_COLUMN_VALUE].failed && !columns[FLP_COLUMN_DATA].failed;
}

void flp_columns_restart(struct flp_column_encoder *encoder, int64_t start)
{
    reset(&encoder->predictor, start);
    for (size_t i = 0; i < FLP_COLUMNS; i++)
        encoder->columns[i].size = 0;
    encoder->count = 0;
}

void flp_columns_free(struct flp_column_encoder *encoder)
{
    for (size_t i = 0; i < FLP_COLUMNS; i++)
        flp_buffer_free(&encoder->columns[i]);
}

bool flp_columns_open(struct flp_column_decoder *decoder, struct flp_bytes payload, int64_t start,
                      int64_t watermark)
{
    struct flp_cursor cursor = flp_cursor_over(payload);
    for (size_t i = 0; i < FLP_COLUMNS; i++)
        decoder->columns[i] = flp_cursor_over(flp_take_sized(&cursor));
    reset(&decoder->predictor, start);
    decoder->time = start;
    decoder->watermark = watermark;
    return !cursor.overrun;
}

/* Ids and the steps between items nearly always take one byte. */
static FLP_ALWAYS_INLINE bool next_is_small(const struct flp_cursor *cursor)
{
    return FLP_LIKELY(!flp_cursor_at_end(cursor) && *cursor->at < 0x80);
}

static FLP_ALWAYS_INLINE uint32_t take_id(struct flp_cursor *cursor)
{
    if (next_is_small(cursor))
        return *cursor->at++;
    const uint64_t value = flp_take_varint(cursor);
    cursor->overrun |= value > UINT32_MAX;
    return (uint32_t)value;
}

static FLP_ALWAYS_INLINE uint64_t take_step(struct flp_cursor *cursor)
{
    return flp_unzigzag(next_is_small(cursor) ? *cursor->at++ : flp_take_varint(cursor));
}

/* A varint whose length no branch predictor could guess: up to four bytes need no branch. */
static FLP_ALWAYS_INLINE uint64_t take_surprise(struct flp_cursor *cursor)
{
    const uint32_t word = cursor->end - cursor->at >= 4 ? flp_load_le32(cursor->at) : UINT32_MAX;
    const uint32_t last_bytes = ~word & 0x80808080;
    if (FLP_UNLIKELY(!last_bytes))
        return flp_take_varint(cursor);
    cursor->at += (unsigned)__builtin_ctz(last_bytes) / 8 + 1;
    const uint32_t own = word & (last_bytes ^ (last_bytes - 1));
    const uint32_t halves = (own & 0x007f007f) | (own & 0x7f007f00) >> 1;
    return (halves & 0x3fff) | (halves & 0x3fff0000) >> 2;
}

static void decode_value(struct flp_cursor *columns, unsigned fields, uint64_t last_item,
                         struct flp_event *event)
{
    if (fields & HAS_DATA) {
        const struct flp_bytes data = flp_take_sized(&columns[FLP_COLUMN_DATA]);
        event->data = data.data;
        event->value = data.size;
    } else if (fields & HAS_VALUE) {
        event->value = flp_unzigzag(flp_take_varint(&columns[FLP_COLUMN_VALUE])) +
                       (fields & VALUE_NEAR_ITEM ? last_item : 0);
    }
}

static FLP_ALWAYS_INLINE void decode_one(struct flp_column_decoder *decoder,
                                         struct flp_cursor *shape, struct flp_cursor *time,
                                         struct flp_event *event)
{
    struct flp_column_predictor *predictor = &decoder->predictor;
    event->kind = flp_take_byte(shape);
    const unsigned fields = flp_take_byte(shape);
    if (fields & HAS_TRACK)
        predictor->track = take_id(shape);
    event->track = predictor->track;
    struct flp_track_memory *memory = memory_of(predictor, event->track);
    event->subject = fields & HAS_SUBJECT ? take_id(shape) : 0;
    event->detail = fields & HAS_DETAIL ? take_id(shape) : 0;
    event->item = event->value = 0;
    event->data = NULL;
    if (fields & HAS_ITEM)
        event->item = memory->item += take_step(&decoder->columns[FLP_COLUMN_ITEM]);
    if (fields & (HAS_VALUE | HAS_DATA))
        decode_value(decoder->columns, fields, memory->item, event);
    event->time = (int64_t)(predicted_time(predictor, memory) + flp_unzigzag(take_surprise(time)));
    learn(predictor, memory, event);
}

bool flp_columns_decode(struct flp_column_decoder *decoder, struct flp_event *events, size_t *count)
{
    struct flp_cursor shape = decoder->columns[FLP_COLUMN_SHAPE];
    struct flp_cursor time = decoder->columns[FLP_COLUMN_TIME];
    struct flp_event *event = events, *const end = events + *count;
    bool sound = true;
    while (event != end && !flp_cursor_at_end(&shape)) {
        decode_one(decoder, &shape, &time, event);
        sound &= event->time >= decoder->time;
        decoder->time = event->time;
        if (FLP_LIKELY(event->kind >= FLP_EVENT_BEGIN && event->kind < FLP_EVENT_KINDS))
            event++;
    }
    *count = (size_t)(event - events);
    decoder->columns[FLP_COLUMN_SHAPE] = shape;
    decoder->columns[FLP_COLUMN_TIME] = time;
    for (size_t column = 0; column < FLP_COLUMNS; column++)
        sound &= !decoder->columns[column].overrun;
    return sound && decoder->time <= decoder->watermark;
}
