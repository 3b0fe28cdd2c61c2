/* Trace-event JSON, from detection to the analyses, with and without attributes. */
#include "formats/trace_event/reader.h"
#include "fuzz/analyses.h"

#include <stdlib.h>

struct checker {
    struct flp_consumer consumer;
    const struct flp_catalog *catalog;
    int64_t time;
};

/* What every consumer relies on. */
static enum flp_status check(struct flp_consumer *self, const struct flp_event *events,
                             size_t count, struct flp_error *err)
{
    (void)err;
    struct checker *checker = (struct checker *)self;
    for (const struct flp_event *event = events; event != events + count; event++) {
        if (event->time < checker->time || event->time >= FLP_TIME_LIMIT || event->track == 0 ||
            event->track >= checker->catalog->tracks.count ||
            event->subject >= checker->catalog->names.count)
            abort();
        checker->time = event->time;
    }
    return FLP_OK;
}

static void parse(struct flp_bytes input, struct flp_catalog *catalog, struct flp_consumer *out)
{
    struct checker checker = { .consumer.events = check, .catalog = catalog };
    fuzz_import(input, &flp_trace_event_importer, catalog, &checker.consumer);
    fuzz_import(input, &flp_trace_event_importer, catalog, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_through_analyses(parse, data, size);
}
