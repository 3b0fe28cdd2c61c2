#include "formats/chakra/give_back.h"

#include "formats/chakra/chakra.h"
#include "formats/chakra/decoder.h"
#include "model/job.h"

#include <inttypes.h>
#include <stdlib.h>

/* A node's record, or a rank's header. */
struct original {
    uint64_t place; /* in its file; 0 for the header */
    size_t offset, size;
    uint32_t rank;
    uint32_t node; /* in the job; FLP_NO_NODE for the header */
};

struct giver {
    struct et_maker base;
    const struct flp_export *export;
    struct flp_job job;
    FLP_ARRAY(struct original) originals;
    struct flp_buffer bytes;
    size_t nodes_kept;
    uint32_t last_kept;
    struct et_decoder decoder;
    FLP_ARRAY(uint64_t) ctrl_deps, data_deps;
};

static bool is_opaque(const struct flp_event *event)
{
    return event->kind == FLP_EVENT_ATTRIBUTE && event->detail == FLP_VALUE_BYTES && event->data;
}

static bool keep(struct giver *giver, struct original original, struct flp_cursor bytes)
{
    original.offset = giver->bytes.size;
    original.size = (size_t)(bytes.end - bytes.at);
    flp_put_bytes(&giver->bytes, (struct flp_bytes){ bytes.at, original.size });
    struct original *slot = flp_array_push(&giver->originals);
    if (slot)
        *slot = original;
    return slot && flp_buffer_reserve(&giver->bytes, 1);
}

/* Fails only for want of memory. */
static bool take_opaque(struct giver *giver, const struct flp_event *event)
{
    const struct flp_catalog *catalog = giver->export->catalog;
    const char *key = catalog->names.at[event->subject].name;
    struct flp_cursor bytes = flp_cursor_over((struct flp_bytes){ event->data, event->value });
    struct original original = { .rank = catalog->tracks.at[event->track].rank,
                                 .node = FLP_NO_NODE };
    if (strcmp(key, ET_HEADER_KEY) == 0)
        return keep(giver, original, bytes);
    original.node = (uint32_t)giver->job.nodes.count - 1;
    if (strcmp(key, ET_RECORD_KEY) != 0 || original.node == giver->last_kept)
        return true;
    original.place = flp_add_saturating(flp_take_varint(&bytes), 1);
    giver->last_kept = original.node;
    giver->nodes_kept++;
    return keep(giver, original, bytes);
}

/* The job is brought up to each record, so that its latest node is the one that it belongs to. */
static enum flp_status take_events(struct flp_consumer *self, const struct flp_event *events,
                                   size_t count, struct flp_error *err)
{
    struct giver *giver = (struct giver *)self;
    struct flp_consumer *job = &giver->job.consumer;
    enum flp_status status = FLP_OK;
    for (size_t first = 0, end = 0; status == FLP_OK && first < count; first = ++end) {
        while (end < count && !is_opaque(&events[end]))
            end++;
        status = job->events(job, events + first, end - first, err);
        if (status == FLP_OK && end < count && !take_opaque(giver, &events[end]))
            status = flp_fail_memory(err);
    }
    return status;
}

static bool list_deps(struct giver *giver, uint32_t node, struct et_node *out)
{
    const struct flp_job *job = &giver->job;
    giver->ctrl_deps.count = giver->data_deps.count = 0;
    for (uint32_t at = job->nodes.at[node].first_link; at < flp_job_links_end(job, node); at++) {
        const struct flp_link *link = &job->links.at[at];
        uint64_t *slot = link->kind == FLP_LINK_CONTROL ? flp_array_push(&giver->ctrl_deps)
                                                        : flp_array_push(&giver->data_deps);
        if (!slot)
            return false;
        *slot = link->id;
    }
    out->ctrl_deps = (struct et_ids){ giver->ctrl_deps.at, giver->ctrl_deps.count };
    out->data_deps = (struct et_ids){ giver->data_deps.at, giver->data_deps.count };
    return true;
}

static enum flp_status write_node(struct giver *giver, const struct original *original,
                                  struct flp_bytes record, struct et_output *output,
                                  struct flp_error *err)
{
    const uint64_t id = giver->job.nodes.at[original->node].id;
    const enum flp_status status = flp_et_decode(&giver->decoder, record);
    if (status == FLP_ERR_FORMAT)
        return flp_fail(err, status,
                        "the stored record of node %" PRIu64 " of rank %" PRIu32 " is malformed",
                        id, original->rank);
    struct et_node *node = &giver->decoder.node;
    node->id = id;
    if (status != FLP_OK || !flp_et_decode_rest(&giver->decoder, record) ||
        !list_deps(giver, original->node, node))
        return flp_fail_memory(err);
    return flp_et_write_node(output, node, err);
}

static int by_rank_and_place(const void *left, const void *right)
{
    const struct original *a = left, *b = right;
    return a->rank != b->rank ? FLP_COMPARE(a->rank, b->rank) : FLP_COMPARE(a->place, b->place);
}

static enum flp_status write_original(struct giver *giver, size_t index, struct et_output *output,
                                      struct flp_error *err)
{
    const struct original *original = &giver->originals.at[index];
    const struct flp_bytes bytes = { giver->bytes.data + original->offset, original->size };
    const bool is_header = original->node == FLP_NO_NODE;
    if (index > 0 && by_rank_and_place(original - 1, original) == 0)
        return flp_fail(err, FLP_ERR_FORMAT,
                        "rank %" PRIu32 " is in the input twice; convert one run at a time",
                        original->rank);
    enum flp_status status = FLP_OK;
    if (index == 0 || original[-1].rank != original->rank)
        status = flp_et_begin_rank(output, original->rank,
                                   is_header ? bytes : (struct flp_bytes){ 0 }, err);
    return status == FLP_OK && !is_header ? write_node(giver, original, bytes, output, err)
                                          : status;
}

static enum flp_status write_all(struct et_maker *self, struct et_output *output,
                                 struct flp_error *err)
{
    struct giver *giver = (struct giver *)self;
    if (giver->nodes_kept != giver->job.nodes.count)
        return flp_fail(err, FLP_ERR_FORMAT,
                        "the input mixes nodes from Chakra with %zu others; convert them apart",
                        giver->job.nodes.count - giver->nodes_kept);
    output->with_groups = flp_catalog_metadata(giver->export->catalog, ET_GROUPS_FILE_KEY) != NULL;
    flp_array_sort(&giver->originals, by_rank_and_place);
    enum flp_status status = FLP_OK;
    for (size_t i = 0; status == FLP_OK && i < giver->originals.count; i++)
        status = write_original(giver, i, output, err);
    return status;
}

static void free_giver(struct et_maker *self)
{
    struct giver *giver = (struct giver *)self;
    flp_job_free(&giver->job);
    flp_buffer_free(&giver->bytes);
    flp_et_decoder_free(&giver->decoder);
    free(giver->originals.at);
    free(giver->ctrl_deps.at);
    free(giver->data_deps.at);
    free(giver);
}

struct et_maker *flp_et_give_back_new(const struct flp_export *export)
{
    struct giver *giver = malloc(sizeof *giver);
    if (!giver)
        return NULL;
    *giver = (struct giver){ .base = { { .events = take_events }, write_all, free_giver },
                             .export = export,
                             .last_kept = FLP_NO_NODE };
    flp_job_init(&giver->job, export->catalog);
    return &giver->base;
}
