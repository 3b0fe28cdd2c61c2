#include "model/fork.h"

static struct flp_consumer *way_of(const struct flp_consumer *self)
{
    const struct flp_fork *fork = (const struct flp_fork *)self;
    return flp_catalog_is_execution(fork->catalog) ? fork->for_executions : fork->otherwise;
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_consumer *next = way_of(self);
    return flp_consume(next, events, count, err);
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    return flp_consume_watermark(way_of(self), time, err);
}

static bool wants(const struct flp_consumer *self, int64_t start, int64_t end)
{
    return flp_consumer_wants(way_of(self), start, end);
}

void flp_fork_init(struct flp_fork *fork, const struct flp_catalog *catalog,
                   struct flp_consumer *for_executions, struct flp_consumer *otherwise)
{
    const bool ignores = for_executions->ignores_attributes && otherwise->ignores_attributes;
    *fork = (struct flp_fork){
        { on_events, on_watermark, ignores, false, wants }, catalog, for_executions, otherwise
    };
}
