#include "formats/registry.h"

#include "base/pattern.h"
#include "formats/chakra/chakra.h"
#include "formats/chakra/inspect.h"
#include "formats/dot/writer.h"
#include "formats/kanzi/kanzi.h"
#include "formats/llvm/llvm.h"
#include "formats/mediapipe/mediapipe.h"
#include "formats/native/carrier.h"
#include "formats/native/exporter.h"
#include "formats/native/merged.h"
#include "formats/native/reader.h"
#include "formats/perfetto/writer.h"
#include "formats/pprof/writer.h"
#include "formats/pytorch/reader.h"
#include "formats/trace_event/reader.h"
#include "formats/trace_event/writer.h"

/* The first match wins: exact magic numbers come before guesses. */
static const struct flp_importer *const importers[] = {
    &flp_native_importer,      &flp_chakra_importer,
    &flp_mediapipe_importer,   &flp_pytorch_importer, /* its Kineto traces are trace events too */
    &flp_trace_event_importer, &flp_kanzi_importer,
};

static const struct flp_exporter *const exporters[] = {
    &flp_native_exporter,      &flp_mediapipe_exporter,   &flp_chakra_exporter,
    &flp_chakra_json_exporter, &flp_trace_event_exporter, &flp_kanzi_exporter,
    &flp_perfetto_exporter,    &flp_pprof_exporter,       &flp_dot_exporter,
};

static const struct flp_carrier *const carriers[] = {
    &flp_merged_carrier,   &flp_native_carrier,   &flp_profraw_carrier,
    &flp_profdata_carrier, &flp_proftext_carrier,
};

static const struct flp_rulebook *const rulebooks[] = { &flp_chakra_rulebook,
                                                        &flp_trace_event_rulebook };

const struct flp_importer *flp_importer_at(size_t index)
{
    return index < FLP_COUNT(importers) ? importers[index] : NULL;
}

const struct flp_exporter *flp_exporter_at(size_t index)
{
    return index < FLP_COUNT(exporters) ? exporters[index] : NULL;
}

const struct flp_carrier *flp_carrier_at(size_t index)
{
    return index < FLP_COUNT(carriers) ? carriers[index] : NULL;
}

const struct flp_rulebook *flp_rulebook_for(const struct flp_catalog *catalog)
{
    for (size_t i = 0; i < FLP_COUNT(rulebooks); i++)
        if (flp_catalog_metadata(catalog, rulebooks[i]->mark))
            return rulebooks[i];
    return NULL;
}

const struct flp_importer *flp_importer_for(struct flp_input *in)
{
    for (size_t i = 0; i < FLP_COUNT(importers); i++)
        if (importers[i]->recognizes(in))
            return importers[i];
    for (size_t i = 0; i < FLP_COUNT(importers); i++)
        if (importers[i]->file_names && flp_pattern_fits(importers[i]->file_names, in->path))
            return importers[i];
    return NULL;
}

static bool has_suffix_in(const char *path, const char *suffixes)
{
    const size_t path_length = strlen(path);
    for (const char *at = suffixes; *at; at += strspn(at, " ")) {
        const size_t length = strcspn(at, " ");
        if (length <= path_length && strncmp(path + path_length - length, at, length) == 0)
            return true;
        at += length;
    }
    return false;
}

const struct flp_exporter *flp_exporter_for(const char *path)
{
    const struct flp_exporter *exporter;
    for (size_t i = 0; (exporter = flp_exporter_at(i)); i++)
        if (has_suffix_in(path, exporter->suffixes))
            break;
    return exporter;
}

const struct flp_carrier *flp_carrier_for(struct flp_input *in)
{
    for (size_t i = 0; i < FLP_COUNT(carriers); i++)
        if (carriers[i]->recognizes(in))
            return carriers[i];
    return NULL;
}
