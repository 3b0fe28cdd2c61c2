/* A binary GraphProfile: through the analyses, and through the writer, whose output must be sound.
 */
#include "formats/mediapipe/binary.h"
#include "formats/mediapipe/mediapipe.h"
#include "fuzz/analyses.h"

#include <stdlib.h>

static void rewrite(struct flp_bytes input)
{
    char *written = NULL;
    size_t size = 0;
    struct flp_catalog catalog;
    const struct flp_export export = { .out = open_memstream(&written, &size),
                                       .path = "output",
                                       .catalog = &catalog,
                                       .bucket_count = input.size % 3 };
    if (!export.out || flp_catalog_init(&catalog, NULL) != FLP_OK)
        abort();
    struct flp_writer *writer = flp_mediapipe_exporter.open(&export);
    if (!writer)
        abort();
    fuzz_import(input, &flp_mediapipe_importer, &catalog, &writer->consumer);
    const enum flp_status status = writer->finish(writer, NULL);
    writer->free(writer);
    fclose(export.out);
    const struct flp_bytes output = { (const uint8_t *)written, size };
    if (status == FLP_OK && flp_mp_binary_check(output, "output", NULL) != FLP_OK)
        abort();
    free(written);
    flp_catalog_free(&catalog);
}

static void parse(struct flp_bytes input, struct flp_catalog *catalog, struct flp_consumer *out)
{
    (void)flp_mp_binary_recognizes(input);
    fuzz_import(input, &flp_mediapipe_importer, catalog, out);
    rewrite(input);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_through_analyses(parse, data, size);
}
