/* A whole file: detection, decompression, chunk framing and the search after damage. */
#include "formats/registry.h"
#include "fuzz/analyses.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void parse(struct flp_bytes input, struct flp_catalog *catalog, struct flp_consumer *out)
{
    const int fd = memfd_create("input", 0);
    if (pwrite(fd, input.data, input.size, 0) != (ssize_t)input.size)
        abort();
    struct flp_input in;
    struct flp_error err;
    if (flp_input_adopt(&in, fd, "input", &err) == FLP_OK)
        (void)flp_import(&in, NULL, catalog, out, &err);
    flp_input_close(&in);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_through_analyses(parse, data, size);
}
