#include "formats/native/merged.h"
#include "formats/native/reader.h"

static enum flp_status list_runs(struct flp_merged_reader *reader, struct flp_provenance *out,
                                 struct flp_error *err)
{
    for (;;) {
        struct flp_run *run = flp_array_push(&out->runs);
        const enum flp_status status =
            run ? flp_merged_next(reader, run, err) : flp_fail_memory(err);
        if (run && status == FLP_OK && run->name)
            continue;
        if (run)
            flp_run_free(&out->runs.at[--out->runs.count]);
        return status;
    }
}

static enum flp_status describe(struct flp_input *in, struct flp_provenance *out,
                                struct flp_error *err)
{
    struct flp_merged_reader reader;
    out->format = flp_native_importer.name;
    enum flp_status status = flp_merged_open(&reader, in, err);
    if (status == FLP_OK)
        status = flp_pairs_put_all(&out->metadata, &reader.metadata) ? list_runs(&reader, out, err)
                                                                     : flp_fail_memory(err);
    flp_merged_free(&reader);
    return status;
}

static enum flp_status relabel(struct flp_input *in, const struct flp_provenance *provenance,
                               FILE *out, struct flp_error *err)
{
    struct flp_merged_reader reader;
    enum flp_status status = flp_merged_open(&reader, in, err);
    if (status == FLP_OK)
        status = flp_merged_write_head(out, reader.count, &provenance->metadata, err);
    flp_merged_free(&reader);
    for (struct flp_bytes rest = { .size = 1 }; status == FLP_OK && rest.size;) {
        status = flp_input_peek_all(in, 1, &rest, err);
        if (status != FLP_OK)
            break;
        fwrite(rest.data, 1, rest.size, out);
        flp_input_skip(in, rest.size);
    }
    return status;
}

const struct flp_carrier flp_merged_carrier = {
    .name = "flowprof",
    .recognizes = flp_merged_recognizes,
    .describe = describe,
    .relabel = relabel,
};
