/* The exporters. They differ in their output, and share the ways of making nodes. */
#include "formats/chakra/chakra.h"
#include "formats/chakra/export.h"
#include "formats/chakra/give_back.h"
#include "model/job.h"

#include <stdlib.h>

struct writer {
    struct flp_writer base;
    struct et_output output;
    struct et_maker *maker; /* NULL until the first event, by when the trace's origin is known */
};

static enum flp_status choose_maker(struct writer *writer, struct flp_error *err)
{
    const struct flp_export *export = writer->output.export;
    if (flp_catalog_metadata(export->catalog, ET_LAYOUT_KEY))
        writer->maker = flp_et_give_back_new(export);
    else if (flp_catalog_is_execution(export->catalog))
        writer->maker = flp_et_export_job_new(export->catalog);
    else
        writer->maker = flp_et_export_pipeline_new(export->catalog);
    return writer->maker ? FLP_OK : flp_fail_memory(err);
}

static enum flp_status on_events(struct flp_consumer *self, const struct flp_event *events,
                                 size_t count, struct flp_error *err)
{
    struct writer *writer = (struct writer *)self;
    const enum flp_status status = writer->maker ? FLP_OK : choose_maker(writer, err);
    return status == FLP_OK
               ? writer->maker->consumer.events(&writer->maker->consumer, events, count, err)
               : status;
}

static enum flp_status finish(struct flp_writer *self, struct flp_error *err)
{
    struct writer *writer = (struct writer *)self;
    const enum flp_status status =
        writer->maker ? writer->maker->write(writer->maker, &writer->output, err) : FLP_OK;
    return status == FLP_OK ? flp_et_output_finish(&writer->output, err) : status;
}

static void free_writer(struct flp_writer *self)
{
    struct writer *writer = (struct writer *)self;
    if (writer->maker)
        writer->maker->free(writer->maker);
    flp_et_output_free(&writer->output);
    free(writer);
}

static struct flp_writer *open_writer(const struct flp_export *export, bool as_json)
{
    struct writer *writer = malloc(sizeof *writer);
    if (!writer)
        return NULL;
    *writer = (struct writer){ .base = { { .events = on_events }, finish, free_writer },
                               .output = { .export = export, .as_json = as_json } };
    return &writer->base;
}

static struct flp_writer *open_binary(const struct flp_export *export)
{
    return open_writer(export, false);
}

static struct flp_writer *open_json(const struct flp_export *export)
{
    return open_writer(export, true);
}

const struct flp_exporter flp_chakra_exporter = {
    .name = "chakra",
    .suffixes = ".et .et.gz",
    .purpose = "an execution trace for simulators, in a file per rank: OUT.<rank>.et",
    .endings = "@(?(.+([0-9])).et?(.gz)|" ET_GROUPS_ENDING ")",
    .open = open_binary,
};

const struct flp_exporter flp_chakra_json_exporter = {
    .name = "chakra-json",
    .suffixes = ".et.json .chakra.json",
    .purpose = "the same as one JSON document, with all ranks",
    .is_text = true,
    .open = open_json,
};
