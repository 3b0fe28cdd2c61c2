/* Events gathered in any order and replayed in time order, for formats that are not sorted. */
#ifndef FLP_MODEL_EVENT_LIST_H
#define FLP_MODEL_EVENT_LIST_H

#include "base/array.h"
#include "model/consumer.h"

/* A zeroed one is empty. A failed allocation is remembered, and reported by the replay. */
struct flp_event_list {
    FLP_ARRAY(struct flp_listed_event) events;
    struct flp_buffer data;
    bool failed;
};

/* Copies the event and its data. Its time may be any within half of FLP_TIME_LIMIT of zero. */
void flp_event_list_add(struct flp_event_list *list, const struct flp_event *event);

/* Events of the same time keep the order in which they were added. If any time is negative, all
 * are moved so that the first is 0. */
enum flp_status flp_event_list_replay(struct flp_event_list *list, struct flp_consumer *out,
                                      struct flp_error *err);

void flp_event_list_free(struct flp_event_list *list);

#endif
