/* A merged file: every other run is read, and the rest passed over. */
#include "formats/native/merged.h"
#include "fuzz/analyses.h"

static enum flp_status discard(struct flp_consumer *self, const struct flp_event *events,
                               size_t count, struct flp_error *err)
{
    (void)self, (void)events, (void)count, (void)err;
    return FLP_OK;
}

static void read_run(struct flp_merged_reader *reader, const struct flp_run *run)
{
    struct flp_catalog catalog;
    if (flp_catalog_init(&catalog, NULL) != FLP_OK)
        abort();
    (void)flp_merged_read_run(reader, run, &catalog, &(struct flp_consumer){ .events = discard },
                              NULL);
    flp_catalog_free(&catalog);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct flp_input in;
    struct flp_merged_reader reader = { 0 };
    bool more = flp_input_over(&in, (struct flp_bytes){ data, size }, "input", NULL) == FLP_OK &&
                flp_merged_open(&reader, &in, NULL) == FLP_OK;
    while (more) {
        struct flp_run run = { 0 };
        more = flp_merged_next(&reader, &run, NULL) == FLP_OK && run.name;
        if (more && reader.place % 2)
            read_run(&reader, &run);
        flp_run_free(&run);
    }
    flp_merged_free(&reader);
    flp_input_close(&in);
    return 0;
}
