/* A Kanzi dump, through every analysis and back out. */
#include "formats/kanzi/kanzi.h"
#include "fuzz/analyses.h"
#include "present/resources/resources.h"

#include <stdlib.h>

static void parse(struct flp_bytes input, struct flp_catalog *catalog, struct flp_consumer *out)
{
    fuzz_import(input, &flp_kanzi_importer, catalog, out);
}

static void report(struct flp_bytes input, struct flp_catalog *catalog, FILE *out)
{
    struct flp_resource_log log;
    flp_resource_log_init(&log, catalog);
    parse(input, catalog, &log.consumer);
    flp_resource_log_finish(&log);
    struct flp_resources resources;
    struct flp_view view = { .catalog = catalog };
    if (flp_resources_analyze(&resources, &log, NULL) != FLP_OK ||
        flp_labels_make(&view.labels, catalog, NULL) != FLP_OK)
        abort();
    flp_resources_print(&(struct flp_page){ .out = out, .width = 60 }, &resources, &view);
    flp_resources_write_json(out, &resources, &view);
    flp_labels_free(&view.labels);
    flp_resources_free(&resources);
    flp_resource_log_free(&log);
}

static void write_back(struct flp_bytes input, struct flp_catalog *catalog, FILE *out)
{
    const struct flp_export export = { .out = out, .path = "output", .catalog = catalog };
    struct flp_writer *writer = flp_kanzi_exporter.open(&export);
    if (!writer)
        abort();
    parse(input, catalog, &writer->consumer);
    (void)writer->finish(writer, NULL);
    writer->free(writer);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    FILE *out = fopen("/dev/null", "w");
    struct flp_catalog catalog;
    if (!out || flp_catalog_init(&catalog, NULL) != FLP_OK)
        abort();
    report((struct flp_bytes){ data, size }, &catalog, out);
    write_back((struct flp_bytes){ data, size }, &catalog, out);
    flp_catalog_free(&catalog);
    fclose(out);
    return fuzz_through_analyses(parse, data, size);
}
