#include "formats/import.h"

#include "formats/llvm/llvm.h"
#include "formats/native/reader.h"
#include "formats/registry.h"
#include "model/features.h"
#include "model/job.h"

static enum flp_status refuse(struct flp_input *in, struct flp_error *err)
{
    struct flp_bytes start;
    enum flp_status status = flp_input_peek(in, 1, &start, err);
    if (status == FLP_OK)
        status = flp_input_check_limits(in, err);
    if (status != FLP_OK)
        return status;
    if (flp_llvm_carrier_for(in))
        return flp_fail(err, FLP_ERR_FORMAT,
                        "%.256s: an LLVM profile holds counts and no times, so it is no trace; "
                        "`flowprof info`, `tag` and `merge` take it",
                        in->path);
    if (in->broken || start.size == 0)
        return flp_fail_at(
            err, FLP_ERR_FORMAT, in->path, 0, "%s",
            in->broken
                ? "its compression is damaged or cut short, before anything that tells its format"
                : "the file is empty");
    char known[200] = "";
    for (size_t i = 0; flp_importer_at(i); i++)
        snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", i ? ", " : "",
                 flp_importer_at(i)->name);
    return flp_fail_at(err, FLP_ERR_FORMAT, in->path, 0, "not a trace in any known format (%s)",
                       known);
}

static enum flp_status begin_part(struct flp_import *import, struct flp_error *err)
{
    const enum flp_status status =
        import->delivered ? flp_consume_break(import->out, 0, err) : FLP_OK;
    import->delivered = true;
    return status;
}

/* Beside a job's files, those of another format are mostly its export. */
static enum flp_status refuse_mixture(const struct flp_import *import, struct flp_error *err)
{
    if (!import->stranger || !flp_catalog_is_execution(import->catalog))
        return FLP_OK;
    return flp_fail(err, FLP_ERR_ARGUMENT,
                    "these are %s and %s files, and a job that is in both would count twice; name "
                    "those of one kind, or pick them from a folder with --format %s",
                    import->catalog->format, import->stranger->name, import->catalog->format);
}

enum flp_status flp_import_finish(struct flp_import *import, struct flp_error *err)
{
    const bool holds_events = import->state && import->importer->deliver;
    enum flp_status status = holds_events ? begin_part(import, err) : FLP_OK;
    if (status == FLP_OK && holds_events)
        status = import->importer->deliver(import, err);
    flp_import_free(import);
    return status == FLP_OK ? refuse_mixture(import, err) : status;
}

void flp_import_free(struct flp_import *import)
{
    if (import->state)
        import->importer->free_state(import->state);
    import->state = NULL;
}

static bool note_unmarked(struct flp_catalog *catalog, const char *feature)
{
    return flp_catalog_set_metadata(catalog, flp_bytes_of(feature), flp_bytes_of("unmarked"),
                                    NULL) == FLP_OK;
}

/* A recording of ours says it all, also on its way through another format. Fails only for want of
 * memory. */
static bool note_what_goes_unsaid(const struct flp_import *import)
{
    if (import->importer == &flp_native_importer ||
        flp_catalog_metadata(import->catalog, FLP_FEATURE_CLOCK))
        return true;
    return note_unmarked(import->catalog, FLP_FEATURE_LOSSES) &&
           (!import->importer->unmarked_waits || note_unmarked(import->catalog, FLP_FEATURE_WAITS));
}

enum flp_status flp_import_file(struct flp_import *import, struct flp_input *in,
                                const struct flp_importer *importer, struct flp_error *err)
{
    if (!importer)
        importer = flp_importer_for(in);
    if (!importer)
        return refuse(in, err);
    if (import->importer && importer != import->importer && !import->stranger)
        import->stranger = importer;
    enum flp_status status = importer == import->importer ? FLP_OK : flp_import_finish(import, err);
    if (status == FLP_OK && !importer->deliver &&
        !(importer->continues && importer->continues(in, import)))
        status = begin_part(import, err);
    if (status != FLP_OK)
        return status;
    import->importer = importer;
    if (!import->catalog->format)
        import->catalog->format = importer->name;
    status = importer->read(in, import, err);
    if (status != FLP_OK && status != FLP_ERR_DAMAGED)
        return status;
    if (flp_input_check_limits(in, err) != FLP_OK)
        return FLP_ERR_LIMIT;
    if (!note_what_goes_unsaid(import))
        return flp_fail_memory(err);
    if (status == FLP_OK && in->broken)
        return flp_fail_at(err, FLP_ERR_DAMAGED, in->path, in->offset,
                           "the compression is damaged or cut short here");
    return status;
}

enum flp_status flp_import(struct flp_input *in, const struct flp_importer *importer,
                           struct flp_catalog *catalog, struct flp_consumer *out,
                           struct flp_error *err)
{
    struct flp_import import = { .catalog = catalog, .out = out };
    const enum flp_status read = flp_import_file(&import, in, importer, err);
    const enum flp_status finished =
        read == FLP_OK || read == FLP_ERR_DAMAGED ? flp_import_finish(&import, err) : FLP_OK;
    flp_import_free(&import);
    return finished == FLP_OK ? read : finished;
}
