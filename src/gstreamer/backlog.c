#include "gstreamer/backlog.h"

#include <string.h>

static void make_room(struct backlog *backlog)
{
    if (backlog->count >= backlog->capacity / 2) {
        backlog->capacity = MAX(2 * backlog->capacity, 4);
        backlog->slots = g_renew(struct input, backlog->slots, backlog->capacity);
    }
    memmove(backlog->slots, backlog_at(backlog, 0), backlog->count * sizeof *backlog->slots);
    backlog->first = 0;
}

struct input *backlog_add(struct backlog *backlog, const struct frame *frame, flp_item item,
                          int64_t now)
{
    if (backlog->first + backlog->count == backlog->capacity)
        make_room(backlog);
    struct input *input = backlog_at(backlog, backlog->count++);
    *input = (struct input){
        .frame = *frame,
        .item = item,
        .serial = ++backlog->last_serial,
        .arrived = now,
    };
    return input;
}

void backlog_remove(struct backlog *backlog, const struct input *input)
{
    const size_t older = backlog_index(backlog, input);
    if (older > 0)
        memmove(backlog_at(backlog, 1), backlog_at(backlog, 0), older * sizeof *input);
    backlog->first = --backlog->count ? backlog->first + 1 : 0;
}

void backlog_clear(struct backlog *backlog)
{
    g_free(backlog->slots);
    *backlog = (struct backlog){ .last_serial = backlog->last_serial };
}

struct input *backlog_by_serial(const struct backlog *backlog, uint64_t serial)
{
    for (size_t i = backlog->count; i-- > 0 && backlog_at(backlog, i)->serial >= serial;)
        if (backlog_at(backlog, i)->serial == serial)
            return backlog_at(backlog, i);
    return NULL;
}

struct input *backlog_oldest_unused(const struct backlog *backlog)
{
    for (size_t i = 0; i < backlog->count; i++)
        if (!backlog_at(backlog, i)->used)
            return backlog_at(backlog, i);
    return NULL;
}

struct input *backlog_find(const struct backlog *backlog, frame_test *test,
                           const struct frame *output)
{
    struct input *found = NULL;
    for (size_t i = 0; i < backlog->count && (!found || found->used); i++)
        if (test(&backlog_at(backlog, i)->frame, output))
            found = backlog_at(backlog, i);
    return found;
}

struct input *backlog_find_newest(const struct backlog *backlog, frame_test *test,
                                  const struct frame *output)
{
    for (size_t i = backlog->count; i-- > 0;)
        if (test(&backlog_at(backlog, i)->frame, output))
            return backlog_at(backlog, i);
    return NULL;
}
