/* Any sequence of events, through the writers that take any trace. Six bytes make an event. */
#include "formats/dot/writer.h"
#include "formats/mediapipe/mediapipe.h"
#include "formats/perfetto/writer.h"
#include "formats/pprof/writer.h"
#include "formats/trace_event/writer.h"
#include "fuzz/analyses.h"

#include <stdlib.h>

enum { NAMES = 6, TRACKS = 3, ITEMS = 8, EVENT_BYTES = 6 };

static void check(enum flp_status status)
{
    if (status != FLP_OK)
        abort();
}

static void fill_catalog(struct flp_catalog *catalog, struct flp_cursor *input)
{
    check(flp_catalog_init(catalog, NULL));
    for (uint32_t i = 0; i < NAMES; i++) {
        struct flp_declaration declaration = { .kind = i % 2 ? FLP_NAME_STREAM : FLP_NAME_STAGE };
        declaration.name = flp_take_bytes(input, flp_take_byte(input) % 4);
        declaration.scope = flp_take_bytes(input, flp_take_byte(input) % 8);
        declaration.traits.from = flp_take_byte(input) % (uint32_t)catalog->names.count;
        check(flp_catalog_declare(catalog, &declaration, &(uint32_t){ 0 }, NULL));
    }
    for (uint32_t i = 0; i < TRACKS; i++)
        check(flp_catalog_set_track(catalog, &(uint32_t){ 0 }, i, 1, flp_bytes_of("thread"),
                                    flp_bytes_of(""), NULL));
}

static void write_events(const struct flp_exporter *exporter, const struct flp_export *export,
                         struct flp_cursor input)
{
    struct flp_writer *writer = exporter->open(export);
    if (!writer)
        abort();
    struct flp_event event = { 0 };
    for (const uint8_t *at = input.at; input.end - at >= EVENT_BYTES; at += EVENT_BYTES) {
        event = (struct flp_event){
            .kind = at[0] % 32,
            .time = event.time + at[1] % 4,
            .track = at[1] / 4 % (TRACKS + 1),
            .subject = at[2] % (uint32_t) export->catalog->names.count,
            .item = at[3] % ITEMS,
            .value = at[4] < 128 ? at[4] % ITEMS : (uint64_t)at[4] << 56,
            .detail = at[5],
        };
        check(writer->consumer.events(&writer->consumer, &event, 1, NULL));
    }
    check(writer->finish(writer, NULL));
    writer->free(writer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const struct flp_exporter *const exporters[] = {
        &flp_trace_event_exporter, &flp_perfetto_exporter,  &flp_pprof_exporter,
        &flp_dot_exporter,         &flp_mediapipe_exporter,
    };
    struct flp_cursor input = flp_cursor_over((struct flp_bytes){ data, size });
    struct flp_catalog catalog;
    fill_catalog(&catalog, &input);
    const struct flp_export export = { .out = fopen("/dev/null", "w"),
                                       .path = "nowhere",
                                       .catalog = &catalog };
    if (!export.out)
        abort();
    for (size_t i = 0; i < FLP_COUNT(exporters); i++)
        write_events(exporters[i], &export, input);
    fclose(export.out);
    flp_catalog_free(&catalog);
    return 0;
}
