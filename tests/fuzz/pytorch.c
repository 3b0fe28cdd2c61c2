/* PyTorch's traces, parted by form feeds, as the files of one run. Whatever they hold, the graph
 * must be sound. */
#include "formats/pytorch/reader.h"
#include "fuzz/analyses.h"
#include "model/points.h"

#include <stdlib.h>

static void parse(struct flp_bytes input, struct flp_catalog *catalog, struct flp_consumer *out)
{
    struct flp_import import = { .catalog = catalog, .out = out };
    enum flp_status status = FLP_OK;
    for (struct flp_cursor rest = flp_cursor_over(input);
         !flp_cursor_at_end(&rest) && (status == FLP_OK || status == FLP_ERR_DAMAGED);
         flp_take_byte(&rest)) {
        const uint8_t *feed = memchr(rest.at, '\f', (size_t)(rest.end - rest.at));
        const struct flp_bytes file =
            flp_take_bytes(&rest, (size_t)((feed ? feed : rest.end) - rest.at));
        struct flp_input in;
        if (flp_input_over(&in, file, "input", NULL) != FLP_OK)
            abort();
        (void)flp_pytorch_importer.recognizes(&in);
        status = flp_import_file(&import, &in, &flp_pytorch_importer, NULL);
        flp_input_close(&in);
    }
    if (status == FLP_OK || status == FLP_ERR_DAMAGED)
        (void)flp_import_finish(&import, NULL);
    flp_import_free(&import);
}

static bool is_ready(const struct flp_job *job, const bool *reached, uint32_t point)
{
    const uint32_t node = flp_point_node(point), before = flp_point_before(job, point);
    bool ready = before == FLP_NO_NODE || reached[before];
    for (uint32_t at = job->nodes.at[node].first_link; at < flp_job_links_end(job, node); at++) {
        if (job->links.at[at].node == FLP_NO_NODE)
            abort();
        const uint32_t linked = flp_point_linked(job, point, &job->links.at[at]);
        ready &= linked == FLP_NO_NODE || reached[linked];
    }
    return ready;
}

/* No link dangles, no id repeats, and every point can be reached. */
static void check(const struct flp_job *job)
{
    const uint32_t count = 2 * (uint32_t)job->nodes.count;
    bool *reached = calloc(count + 1, sizeof *reached);
    uint32_t left = count;
    for (uint32_t before = 0; reached && left != before;) {
        before = left;
        for (uint32_t point = 0; point < count; point++)
            if (!reached[point] && (reached[point] = is_ready(job, reached, point)))
                left--;
    }
    for (size_t i = 0; i < job->nodes.count; i++)
        left += (job->nodes.at[i].flags & FLP_NODE_DUPLICATE) != 0;
    if (left)
        abort();
    free(reached);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct flp_catalog catalog;
    if (flp_catalog_init(&catalog, NULL) != FLP_OK)
        abort();
    struct flp_job job;
    flp_job_init(&job, &catalog);
    job.consumer.ignores_attributes = false;
    parse((struct flp_bytes){ data, size }, &catalog, &job.consumer);
    if (flp_job_finish(&job, NULL) != FLP_OK)
        abort();
    check(&job);
    flp_job_free(&job);
    flp_catalog_free(&catalog);
    return fuzz_through_analyses(parse, data, size);
}
