/* Writes a .flowprof file of N frames to standard output, faster than Python could. A frame is a
 * span of `make` and one of `use`, inside one of `main`. Its item never ends. The first item waits
 * to be used until all the others have been. */
#include "formats/native/exporter.h"

#include <stdlib.h>

static struct flp_catalog catalog;
static struct flp_writer *writer;
static uint32_t track;

static void check(enum flp_status status)
{
    if (status != FLP_OK)
        exit(1);
}

static uint32_t declare(uint32_t kind, const char *name)
{
    uint32_t id = 0;
    check(flp_catalog_declare(&catalog,
                              &(struct flp_declaration){ .kind = kind, .name = flp_bytes_of(name) },
                              &id, NULL));
    return id;
}

/* Each event comes a microsecond after the last. */
static void emit(struct flp_event event)
{
    static int64_t now;
    event.time = now += FLP_US;
    event.track = track;
    check(writer->consumer.events(&writer->consumer, &event, 1, NULL));
}

static void emit_span(uint32_t stage, flp_item item)
{
    emit((struct flp_event){ .kind = FLP_EVENT_BEGIN, .subject = stage, .item = item });
    emit((struct flp_event){ .kind = FLP_EVENT_END });
}

static void emit_text(uint32_t key, const char *text)
{
    emit((struct flp_event){ .kind = FLP_EVENT_ATTRIBUTE,
                             .subject = key,
                             .detail = FLP_VALUE_TEXT,
                             .data = (const uint8_t *)text,
                             .value = strlen(text) });
}

int main(int argc, char **argv)
{
    const struct flp_export export = { .out = stdout, .path = "-", .catalog = &catalog };
    check(flp_catalog_init(&catalog, NULL));
    writer = flp_native_exporter.open(&export);
    if (argc != 2 || !writer)
        return 1;
    check(
        flp_catalog_set_track(&catalog, &track, 1, 1, flp_bytes_of("a"), flp_bytes_of("p"), NULL));
    const uint32_t make = declare(FLP_NAME_STAGE, "make"), use = declare(FLP_NAME_STAGE, "use");
    emit((struct flp_event){ .kind = FLP_EVENT_BEGIN, .subject = declare(FLP_NAME_STAGE, "main") });
    emit_text(declare(FLP_NAME_KEY, "early"), "first");
    emit_span(make, 1);
    for (flp_item item = 2, last = strtoull(argv[1], NULL, 10); item <= last; item++) {
        emit_span(make, item);
        emit_span(use, item);
    }
    emit_span(use, 1);
    check(flp_catalog_set_track(&catalog, &track, 1, 1, flp_bytes_of("renamed"), flp_bytes_of("p"),
                                NULL));
    emit_text(declare(FLP_NAME_KEY, "late"), "last");
    emit((struct flp_event){ .kind = FLP_EVENT_END });
    check(writer->finish(writer, NULL));
    writer->free(writer);
    flp_catalog_free(&catalog);
    return 0;
}
