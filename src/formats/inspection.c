#include "formats/inspection.h"

#include "formats/registry.h"

static enum flp_status on_events(struct flp_consumer *consumer, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct flp_inspection *self = (struct flp_inspection *)consumer;
    const struct flp_rulebook *rules = self->inspector ? NULL : flp_rulebook_for(self->catalog);
    if (rules && rules->inspect) {
        self->inspector = (self->kind == FLP_MEND ? rules->mend : rules->inspect)(
            self->catalog, self->findings, self->next);
        if (!self->inspector)
            return flp_fail_memory(err);
    }
    return flp_consume(self->inspector ? &self->inspector->consumer : self->next, events, count,
                       err);
}

static enum flp_status on_watermark(struct flp_consumer *self, int64_t time, struct flp_error *err)
{
    return flp_consume_watermark(((struct flp_inspection *)self)->next, time, err);
}

void flp_inspection_init(struct flp_inspection *inspection, enum flp_inspection_kind kind,
                         const struct flp_catalog *catalog, struct flp_findings *findings,
                         struct flp_consumer *next)
{
    *inspection = (struct flp_inspection){
        { .events = on_events, .watermark = on_watermark }, kind, catalog, findings, next, NULL
    };
}

void flp_inspection_finish(const struct flp_inspection *inspection, bool compressed)
{
    const struct flp_rulebook *rules = flp_rulebook_for(inspection->catalog);
    if (rules)
        rules->judge(inspection->catalog, compressed, inspection->findings);
}

void flp_inspection_free(struct flp_inspection *inspection)
{
    if (inspection->inspector)
        inspection->inspector->free(inspection->inspector);
}
