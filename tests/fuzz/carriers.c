/* Metadata without events: what a carrier has read it must also write, and then read again. */
#include "base/secrets.h"
#include "fuzz/analyses.h"
#include "present/provenance.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static bool open_from_start(struct flp_input *in, int fd)
{
    return flp_input_adopt(in, lseek(fd, 0, SEEK_SET) == 0 ? dup(fd) : -1, "input", NULL) == FLP_OK;
}

/* The file's carrier, or NULL unless it is whole. */
static const struct flp_carrier *describe(int fd, struct flp_provenance *out)
{
    struct flp_input in;
    struct flp_error err;
    const struct flp_carrier *carrier = open_from_start(&in, fd) ? flp_carrier_for(&in) : NULL;
    const bool is_whole = carrier && carrier->describe(&in, out, &err) == FLP_OK;
    flp_input_close(&in);
    return is_whole ? carrier : NULL;
}

static void tag(const struct flp_carrier *carrier, int fd, struct flp_provenance *provenance)
{
    FILE *copy = fdopen(memfd_create("copy", 0), "w+");
    if (!copy || !flp_pairs_put(&provenance->metadata, "site", "lab"))
        abort();
    struct flp_input in;
    struct flp_error err;
    struct flp_provenance again = { 0 };
    if (open_from_start(&in, fd) && carrier->relabel(&in, provenance, copy, &err) == FLP_OK &&
        fflush(copy) == 0 && describe(fileno(copy), &again) &&
        !flp_pairs_get(&again.metadata, "site"))
        abort();
    if (again.format)
        flp_provenance_write_yaml(copy, &again, "input");
    flp_provenance_free(&again);
    flp_input_close(&in);
    fclose(copy);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const int fd = memfd_create("input", 0);
    char *text = malloc(size + 1);
    if (!text || pwrite(fd, data, size, 0) != (ssize_t)size ||
        flp_mask_secrets(memcpy(text + 1, data, size), size) > size)
        abort();
    free(text);
    struct flp_provenance provenance = { 0 };
    const struct flp_carrier *carrier = describe(fd, &provenance);
    if (carrier)
        tag(carrier, fd, &provenance);
    flp_provenance_free(&provenance);
    close(fd);
    return 0;
}
