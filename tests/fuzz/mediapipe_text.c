/* The text form of a GraphProfile: whatever it is turned into must be a sound binary one. */
#include "formats/mediapipe/binary.h"
#include "formats/mediapipe/mediapipe.h"
#include "formats/mediapipe/text.h"
#include "fuzz/analyses.h"

#include <stdlib.h>

static void parse(struct flp_bytes input, struct flp_catalog *catalog, struct flp_consumer *out)
{
    struct flp_buffer binary = { 0 };
    const enum flp_status status = flp_mp_text_to_binary(input, "input", &binary, NULL);
    if ((status == FLP_OK || status == FLP_ERR_DAMAGED) &&
        flp_mp_binary_check(flp_buffer_bytes(&binary), "input", NULL) != FLP_OK)
        abort();
    flp_buffer_free(&binary);
    fuzz_import(input, &flp_mediapipe_importer, catalog, out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_through_analyses(parse, data, size);
}
