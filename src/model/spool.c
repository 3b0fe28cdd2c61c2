#include "model/spool.h"

bool flp_spool_add(struct flp_spool *spool, const struct flp_event *event)
{
    const uint64_t fields[] = {
        (uint64_t)event->kind << 1 | (event->data != NULL),
        (uint64_t)(event->time - spool->time),
        event->item,
        event->value,
        event->track,
        event->subject,
        event->detail,
    };
    for (size_t i = 0; i < FLP_COUNT(fields); i++)
        flp_put_varint(&spool->bytes, fields[i]);
    if (event->data)
        flp_put_bytes(&spool->bytes, (struct flp_bytes){ event->data, event->value });
    spool->time = event->time;
    return !spool->bytes.failed;
}

bool flp_spool_next(struct flp_cursor *cursor, struct flp_event *event)
{
    if (flp_cursor_at_end(cursor))
        return false;
    const uint64_t shape = flp_take_varint(cursor);
    event->kind = (uint32_t)(shape >> 1);
    event->time += (int64_t)flp_take_varint(cursor);
    event->item = flp_take_varint(cursor);
    event->value = flp_take_varint(cursor);
    event->track = (uint32_t)flp_take_varint(cursor);
    event->subject = (uint32_t)flp_take_varint(cursor);
    event->detail = (uint32_t)flp_take_varint(cursor);
    event->data = shape & 1 ? flp_take_bytes(cursor, event->value).data : NULL;
    return true;
}
