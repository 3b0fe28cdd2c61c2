/* A whole file: detection, decompression, chunk framing and the search after damage. */
#include "fuzz/analyses.h"

static void parse(struct flp_bytes input, struct flp_catalog *catalog, struct flp_consumer *out)
{
    fuzz_import(input, NULL, catalog, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_through_analyses(parse, data, size);
}
