#include "fuzz/analyses.h"

#include "analysis/summarizer.h"
#include "present/summary.h"

static void present(struct flp_summarizer *summarizer, const struct flp_catalog *catalog)
{
    static FILE *nowhere;
    if (!nowhere)
        nowhere = fopen("/dev/null", "w");
    struct flp_summary summary;
    struct flp_view view = { .catalog = catalog };
    if (flp_summarizer_finish(summarizer, &summary, NULL) != FLP_OK ||
        flp_labels_make(&view.labels, catalog, NULL) != FLP_OK || !nowhere)
        abort();
    flp_summary_print(&(struct flp_page){ .out = nowhere, .width = 60 }, &summary, &view);
    flp_summary_write_json(nowhere, &summary, &view);
    flp_labels_free(&view.labels);
    flp_summary_free(&summary);
}

int fuzz_through_analyses(fuzz_parser *parse, const uint8_t *data, size_t size)
{
    struct flp_catalog catalog;
    if (flp_catalog_init(&catalog, NULL) != FLP_OK)
        abort();
    struct flp_summarizer summarizer;
    flp_summarizer_init(&summarizer, &catalog);
    parse((struct flp_bytes){ data, size }, &catalog, &summarizer.consumer);
    present(&summarizer, &catalog);
    flp_summarizer_free(&summarizer);
    flp_catalog_free(&catalog);
    return 0;
}
