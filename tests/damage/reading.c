#include "damage/reading.h"
#include "formats/import.h"

#include "formats/native/merged.h"

#include <sys/mman.h>
#include <unistd.h>

/* No small file needs more memory than there is, whatever lengths it declares. */
static enum flp_status told(enum flp_status status, const struct flp_error *err)
{
    must(status != FLP_ERR_MEMORY && status != FLP_ERR_SYSTEM);
    must(status == FLP_OK || err->message[0]);
    return status;
}

static enum flp_status graver(enum flp_status one, enum flp_status other)
{
    return one == FLP_OK || (one == FLP_ERR_DAMAGED && other != FLP_OK) ? other : one;
}

struct flp_buffer load_file(const char *path)
{
    struct flp_buffer content = { 0 };
    FILE *file = fopen(path, "rb");
    must(file);
    uint8_t block[4096];
    for (size_t size; (size = fread(block, 1, sizeof block, file));)
        flp_put_bytes(&content, (struct flp_bytes){ block, size });
    must(!content.failed && !ferror(file) && fclose(file) == 0);
    return content;
}

enum flp_status open_file(struct flp_input *in, const struct file *file)
{
    const int fd = memfd_create("file", 0);
    must(pwrite(fd, file->bytes.data, file->bytes.size, 0) == (ssize_t)file->bytes.size);
    struct flp_error err = { "" };
    return told(flp_input_adopt(in, fd, file->name, &err), &err);
}

static enum flp_status visit_plain(struct flp_input *in, const struct flp_importer *otherwise,
                                   struct visitor *visitor)
{
    const struct flp_importer *importer = flp_importer_for(in);
    importer = importer ? importer : otherwise;
    if (importer && importer->place)
        (void)importer->place(in);
    struct flp_catalog catalog;
    struct flp_error err = { "" };
    must(flp_catalog_init(&catalog, NULL) == FLP_OK);
    struct flp_consumer *out = visitor->begin(visitor, &catalog);
    const enum flp_status status = told(flp_import(in, importer, &catalog, out, &err), &err);
    visitor->end(visitor, NULL, status);
    flp_catalog_free(&catalog);
    return status;
}

static enum flp_status visit_member(struct flp_merged_reader *reader, const struct flp_run *run,
                                    struct visitor *visitor)
{
    struct flp_catalog catalog;
    struct flp_error err = { "" };
    must(flp_catalog_init(&catalog, NULL) == FLP_OK);
    struct flp_consumer *out = visitor->begin(visitor, &catalog);
    const enum flp_status status =
        told(flp_merged_read_run(reader, run, &catalog, out, &err), &err);
    visitor->end(visitor, run, status);
    flp_catalog_free(&catalog);
    return status;
}

static enum flp_status visit_merged(struct flp_input *in, struct visitor *visitor)
{
    struct flp_merged_reader reader;
    struct flp_error err = { "" };
    enum flp_status status = told(flp_merged_open(&reader, in, &err), &err);
    for (bool more = true; more && has_result(status);) {
        struct flp_run run = { 0 };
        const enum flp_status found = told(flp_merged_next(&reader, &run, &err), &err);
        more = found == FLP_OK && run.name;
        status = graver(status, more ? visit_member(&reader, &run, visitor) : found);
        flp_run_free(&run);
    }
    flp_merged_free(&reader);
    return status;
}

enum flp_status visit_runs(const struct file *file, struct visitor *visitor)
{
    struct flp_input in;
    enum flp_status status = open_file(&in, file);
    if (status == FLP_OK)
        status = flp_merged_recognizes(&in) ? visit_merged(&in, visitor)
                                            : visit_plain(&in, file->format, visitor);
    flp_input_close(&in);
    return status;
}

enum flp_status describe_file(const struct file *file, struct flp_provenance *out)
{
    struct flp_input in;
    struct flp_error err = { "" };
    const struct flp_carrier *carrier =
        open_file(&in, file) == FLP_OK ? flp_carrier_for(&in) : NULL;
    const enum flp_status status =
        carrier ? told(carrier->describe(&in, out, &err), &err) : FLP_ERR_FORMAT;
    flp_input_close(&in);
    return status;
}

static enum flp_status relabel(const struct file *file, const struct flp_provenance *provenance,
                               struct flp_buffer *out)
{
    char *written = NULL;
    struct flp_input in;
    struct flp_error err = { "" };
    FILE *copy = open_memstream(&written, &out->size);
    must(copy && open_file(&in, file) == FLP_OK);
    const enum flp_status status = flp_carrier_for(&in)->relabel(&in, provenance, copy, &err);
    flp_input_close(&in);
    must(fclose(copy) == 0);
    out->data = (uint8_t *)written;
    out->capacity = out->size;
    return told(status, &err);
}

enum flp_status tag_file(const struct file *file, struct flp_buffer *out)
{
    struct flp_provenance provenance = { 0 };
    enum flp_status status = describe_file(file, &provenance);
    if (status == FLP_OK) {
        must(flp_pairs_put(&provenance.metadata, "tagged", "yes"));
        status = relabel(file, &provenance, out);
    }
    flp_provenance_free(&provenance);
    return status;
}
