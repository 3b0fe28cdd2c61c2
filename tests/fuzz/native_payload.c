/* Chunks' payloads with no compression in the way: a table of names, then events. */
#include "formats/native/chunk.h"
#include "formats/native/columns.h"
#include "formats/native/tables.h"
#include "fuzz/analyses.h"

/* The time column is made to rise, or nearly every input would be refused at its second event. */
static void deliver(struct flp_column_decoder *decoder, struct flp_file_ids *ids,
                    struct flp_consumer *out)
{
    int64_t time = 0;
    for (size_t count = 1; count;) {
        struct flp_event event;
        (void)flp_columns_decode(decoder, &event, &count);
        if (count == 0)
            return;
        time += (int64_t)((uint64_t)event.time % (UINT64_C(1) << 40));
        event.time = time;
        if (flp_file_ids_apply(ids, &event, 1, NULL) != FLP_OK ||
            out->events(out, &event, 1, NULL) != FLP_OK)
            return;
    }
}

static void parse(struct flp_bytes input, struct flp_catalog *catalog, struct flp_consumer *out)
{
    static const uint32_t tables[] = { FLP_CHUNK_NAMES, FLP_CHUNK_TRACKS, FLP_CHUNK_METADATA };
    static struct flp_column_decoder decoder;
    struct flp_file_ids ids = { .catalog = catalog };
    struct flp_cursor cursor = flp_cursor_over(input);
    for (size_t i = 0; i < FLP_COUNT(tables); i++)
        (void)flp_table_read(&ids, tables[i], flp_take_sized(&cursor), NULL);
    const struct flp_bytes events = { cursor.at, (size_t)(cursor.end - cursor.at) };
    if (flp_columns_open(&decoder, events, 0, FLP_TIME_LIMIT - 1))
        deliver(&decoder, &ids, out);
    flp_file_ids_free(&ids);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_through_analyses(parse, data, size);
}
