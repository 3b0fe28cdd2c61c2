#include "model/excerpt.h"

static bool holds(struct flp_excerpt *excerpt, int64_t time)
{
    if (excerpt->origin < 0)
        excerpt->origin = time;
    return time - excerpt->origin >= excerpt->from && time - excerpt->origin < excerpt->to;
}

static enum flp_status cross_edge(struct flp_excerpt *excerpt, int64_t time, struct flp_error *err)
{
    excerpt->inside = !excerpt->inside;
    const int64_t edge = excerpt->origin + (excerpt->inside ? excerpt->from : excerpt->to);
    return flp_consume_break(excerpt->next, FLP_MIN(edge, time), err);
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_excerpt *excerpt = (struct flp_excerpt *)self;
    enum flp_status status = FLP_OK;
    for (size_t first = 0, end = 0; status == FLP_OK && first < count; first = end) {
        if (holds(excerpt, events[first].time) != excerpt->inside)
            status = cross_edge(excerpt, events[first].time, err);
        while (end < count && holds(excerpt, events[end].time) == excerpt->inside)
            end++;
        if (status == FLP_OK && excerpt->inside)
            status = flp_consume(excerpt->next, events + first, end - first, err);
    }
    return status;
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    struct flp_excerpt *excerpt = (struct flp_excerpt *)self;
    const enum flp_status status =
        holds(excerpt, time) != excerpt->inside ? cross_edge(excerpt, time, err) : FLP_OK;
    return status == FLP_OK && excerpt->inside ? flp_consume_watermark(excerpt->next, time, err)
                                               : status;
}

static bool wants(const struct flp_consumer *self, int64_t start, int64_t end)
{
    const struct flp_excerpt *excerpt = (const struct flp_excerpt *)self;
    return excerpt->origin < 0 ||
           (end - excerpt->origin >= excerpt->from && start - excerpt->origin < excerpt->to);
}

void flp_excerpt_init(struct flp_excerpt *excerpt, int64_t from, int64_t to,
                      struct flp_consumer *next)
{
    *excerpt = (struct flp_excerpt){ { on_events, on_watermark, next->ignores_attributes,
                                       next->ignores_nodes, wants },
                                     next,
                                     from,
                                     to,
                                     -1,
                                     false };
}
