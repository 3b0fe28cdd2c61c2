#include "model/event_list.h"

#include <stdlib.h>

struct flp_listed_event {
    struct flp_event event; /* `data` only says whether there is any, since the buffer moves */
    size_t order, data_offset;
};

void flp_event_list_add(struct flp_event_list *list, const struct flp_event *event)
{
    struct flp_listed_event *listed = flp_array_push(&list->events);
    list->failed |= !listed;
    if (listed)
        *listed = (struct flp_listed_event){ *event, list->events.count, list->data.size };
    if (event->data)
        flp_put_bytes(&list->data, (struct flp_bytes){ event->data, event->value });
}

static int by_time(const void *left, const void *right)
{
    const struct flp_listed_event *a = left, *b = right;
    return a->event.time != b->event.time ? FLP_COMPARE(a->event.time, b->event.time)
                                          : FLP_COMPARE(a->order, b->order);
}

enum flp_status flp_event_list_replay(struct flp_event_list *list, struct flp_consumer *out,
                                      struct flp_error *err)
{
    if (list->failed || !flp_buffer_reserve(&list->data, 1))
        return flp_fail_memory(err);
    flp_array_sort(&list->events, by_time);
    const size_t total = list->events.count;
    const int64_t shift = total ? FLP_MAX(-list->events.at[0].event.time, 0) : 0;
    enum flp_status status = FLP_OK;
    for (size_t done = 0; status == FLP_OK && done < total;) {
        struct flp_event batch[FLP_EVENT_BATCH];
        size_t count = 0;
        for (; count < FLP_COUNT(batch) && done < total; count++, done++) {
            const struct flp_listed_event *listed = &list->events.at[done];
            batch[count] = listed->event;
            batch[count].time += shift;
            batch[count].data = listed->event.data ? list->data.data + listed->data_offset : NULL;
        }
        status = flp_consume(out, batch, count, err);
    }
    return status;
}

void flp_event_list_free(struct flp_event_list *list)
{
    free(list->events.at);
    flp_buffer_free(&list->data);
    *list = (struct flp_event_list){ 0 };
}
