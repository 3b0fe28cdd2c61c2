#include "model/window.h"

static bool holds(struct flp_window *window, int64_t time)
{
    if (window->origin < 0)
        window->origin = time;
    return time - window->origin >= window->from && time - window->origin < window->to;
}

static enum flp_status cross_edge(struct flp_window *window, int64_t time, struct flp_error *err)
{
    window->inside = !window->inside;
    const int64_t edge = window->origin + (window->inside ? window->from : window->to);
    return flp_consume_break(window->next, FLP_MIN(edge, time), err);
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_window *window = (struct flp_window *)self;
    enum flp_status status = FLP_OK;
    for (size_t first = 0, end = 0; status == FLP_OK && first < count; first = end) {
        if (holds(window, events[first].time) != window->inside)
            status = cross_edge(window, events[first].time, err);
        while (end < count && holds(window, events[end].time) == window->inside)
            end++;
        if (status == FLP_OK && window->inside)
            status = window->next->events(window->next, events + first, end - first, err);
    }
    return status;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_window *window = (struct flp_window *)self;
    const enum flp_status status =
        holds(window, time) != window->inside ? cross_edge(window, time, err) : FLP_OK;
    return status == FLP_OK && window->inside ? flp_consume_watermark(window->next, time, err)
                                              : status;
}

void flp_window_init(struct flp_window *window, int64_t from, int64_t to, struct flp_consumer *next)
{
    *window = (struct flp_window){ { on_events, on_watermark, next->ignores_attributes,
                                     next->ignores_nodes },
                                   next,
                                   from,
                                   to,
                                   -1,
                                   false };
}
