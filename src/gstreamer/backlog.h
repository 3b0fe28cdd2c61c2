/* The inputs that entered an element through one pad and are not yet accounted for. */
#ifndef FLP_GSTREAMER_BACKLOG_H
#define FLP_GSTREAMER_BACKLOG_H

#include "gstreamer/frame.h"

#include <flowprof/flowprof.h>

#define BACKLOG_LIMIT 16384

struct input {
    struct frame frame;
    flp_item item;
    uint64_t serial; /* counts up from 1 in each backlog */
    int64_t arrived;
    uint16_t overtaken; /* by this many later inputs */
    bool queued;        /* sent to the pad's stream and not yet received */
    bool used;          /* an output was derived from it */
};

/* Oldest first. Pointers to inputs last until the next addition or removal. */
struct backlog {
    struct input *slots;
    size_t first, count, capacity;
    uint64_t last_serial;
};

static inline struct input *backlog_at(const struct backlog *backlog, size_t index)
{
    return &backlog->slots[backlog->first + index];
}

static inline size_t backlog_index(const struct backlog *backlog, const struct input *input)
{
    return (size_t)(input - backlog_at(backlog, 0));
}

struct input *backlog_add(struct backlog *backlog, const struct frame *frame, flp_item item,
                          int64_t now);

/* Takes time in proportion to the input's index. */
void backlog_remove(struct backlog *backlog, const struct input *input);

/* Forgets every input and frees the memory. The backlog stays usable. */
void backlog_clear(struct backlog *backlog);

/* Each of these gives NULL where there is no such input. */
struct input *backlog_by_serial(const struct backlog *backlog, uint64_t serial);
struct input *backlog_oldest_unused(const struct backlog *backlog);

/* The oldest unused input that passes the test, or else the newest used one. */
struct input *backlog_find(const struct backlog *backlog, frame_test *test,
                           const struct frame *output);

/* For tests of addresses: an older input with the same one was freed before this one came. */
struct input *backlog_find_newest(const struct backlog *backlog, frame_test *test,
                                  const struct frame *output);

#endif
