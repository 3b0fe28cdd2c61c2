/* A Chakra trace in any form: through the analyses, and through both writers, whose output must be
 * readable. The binary form must then stay as it is. */
#include "formats/chakra/chakra.h"
#include "fuzz/analyses.h"

#include <stdlib.h>

/* Empty if there was nothing to write. */
static struct flp_buffer rewrite(struct flp_bytes input, const struct flp_exporter *exporter,
                                 bool must_be_sound)
{
    char *written = NULL;
    size_t size = 0;
    struct flp_catalog catalog;
    struct flp_input in;
    const struct flp_export export = { .out = open_memstream(&written, &size),
                                       .path = "output",
                                       .catalog = &catalog };
    if (!export.out || flp_catalog_init(&catalog, NULL) != FLP_OK ||
        flp_input_over(&in, input, "input", NULL) != FLP_OK)
        abort();
    struct flp_writer *writer = exporter->open(&export);
    if (!writer)
        abort();
    struct flp_error err;
    const enum flp_status read =
        flp_import(&in, &flp_chakra_importer, &catalog, &writer->consumer, &err);
    const bool is_written =
        (read == FLP_OK || read == FLP_ERR_DAMAGED) && writer->finish(writer, &err) == FLP_OK;
    if (must_be_sound && (read != FLP_OK || !is_written))
        abort();
    writer->free(writer);
    fclose(export.out);
    flp_input_close(&in);
    flp_catalog_free(&catalog);
    return (struct flp_buffer){ .data = (uint8_t *)written, .size = is_written ? size : 0 };
}

static void check_writer(struct flp_bytes input, const struct flp_exporter *exporter)
{
    struct flp_buffer first = rewrite(input, exporter, false), second = { 0 };
    if (first.size)
        second = rewrite(flp_buffer_bytes(&first), exporter, true);
    if (exporter == &flp_chakra_exporter && first.size &&
        (first.size != second.size || memcmp(first.data, second.data, first.size) != 0))
        abort();
    flp_buffer_free(&first);
    flp_buffer_free(&second);
}

static void parse(struct flp_bytes input, struct flp_catalog *catalog, struct flp_consumer *out)
{
    fuzz_import(input, &flp_chakra_importer, catalog, out);
    check_writer(input, &flp_chakra_exporter);
    check_writer(input, &flp_chakra_json_exporter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_through_analyses(parse, data, size);
}
